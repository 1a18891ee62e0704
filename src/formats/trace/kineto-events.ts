import { DeviceKind, WaitKind } from "../../model/events.js";
import type { StringId } from "../../model/strings.js";
import { NONE } from "../../model/table.js";
import { dtypeBytes, parseList } from "../../model/tensors.js";
import { Field, type TraceEvent } from "./fields.js";
import { causesById } from "./links.js";
import type { TraceTables } from "./tables.js";

const waitKinds: Record<string, number | undefined> = {
  "Stream Sync": WaitKind.Stream,
  "Context Sync": WaitKind.Device,
  "Event Sync": WaitKind.Event,
  "Stream Wait Event": WaitKind.StreamForEvent,
};

const mtiaCopies = new Map([
  ["HOST_TO_DEVICE", "Memcpy HtoD (Host -> Device)"],
  ["DEVICE_TO_HOST", "Memcpy DtoH (Device -> Host)"],
]);

/** A count or rank, or `NONE` where it is absent, negative or Ascend's "no value", 2^32 - 1. */
export function rowOrNone(value: number): number {
  return value >= 0 && value < 2 ** 31 ? value : NONE;
}

/** No job has more ranks; this bounds what a damaged list can ask for. */
const MAX_GROUP_SIZE = 2 ** 20;

/** PyTorch cuts a long list short, as in `[0, 8, 16, ..., 504]`. It is known if even steps lead to its last rank. */
function ranksIn(list: string, groupSize: number): number[] {
  if (!list.includes("...")) return parseList(list).map(Number).filter(Number.isInteger);
  const [head, [last]] = list.split("...").map((side) => (side.match(/\d+/g) ?? []).map(Number));
  const rankAt = (index: number): number => head[0] + index * (head[1] - head[0]);
  const even = head.every((rank, index) => rank === rankAt(index)) && last === rankAt(groupSize - 1);
  return even && groupSize <= MAX_GROUP_SIZE ? Array.from({ length: groupSize }, (_, index) => rankAt(index)) : [];
}

/** Gathers the events that only Kineto writes: device work, waits, allocations and collectives. */
export class KinetoEvents {
  private readonly blocksOf: (grid: StringId) => number;

  constructor(private readonly tables: TraceTables) {
    const { strings } = tables.profile;
    this.blocksOf = strings.memo((grid) =>
      grid ? parseList(grid).reduce((blocks, size) => blocks * Number(size), 1) : 0,
    );
  }

  private deviceOf(event: TraceEvent): number {
    return this.tables.keyOf(event, event.has(Field.Device) ? Field.Device : Field.Process);
  }

  private addWork(event: TraceEvent, kind: number, name: StringId): number {
    const { tables } = this;
    const stream = tables.keyOf(event, event.has(Field.Stream) ? Field.Stream : Field.Thread);
    return tables.addDevice(kind, name, tables.streamOf(this.deviceOf(event), stream), event.whole(Field.Correlation));
  }

  kernel(event: TraceEvent): void {
    const name = event.text(Field.Name);
    const row = this.addWork(event, DeviceKind.Compute, name);
    const { columns } = this.tables.device;
    columns.blocks[row] = this.blocksOf(event.text(Field.Grid));
    columns.occupancy[row] = event.whole(Field.Occupancy) / 100 || 0;
    if (event.has(Field.Collective)) this.collective(event, row, NONE);
  }

  copyOrSet(event: TraceEvent, kind: number): void {
    const row = this.addWork(event, kind, event.text(Field.Name));
    this.tables.device.columns.bytes[row] = event.whole(Field.Bytes) || 0;
  }

  /** MTIA files all that its streams do under one category. A transfer has a direction. */
  mtiaWork(event: TraceEvent): void {
    const { strings } = this.tables.profile;
    if (event.has(Field.Direction)) {
      const name = strings.intern(mtiaCopies.get(strings.get(event.text(Field.Direction))) ?? "Memcpy");
      const row = this.addWork(event, DeviceKind.Copy, name);
      this.tables.device.columns.bytes[row] = event.whole(Field.Bytes) || 0;
    } else if (!/^event_(record|wait)$/.test(strings.get(event.text(Field.Name)))) this.kernel(event);
  }

  wait(event: TraceEvent): void {
    const { tables } = this;
    const kind = waitKinds[tables.profile.strings.get(event.text(Field.SyncKind) || event.text(Field.Name))];
    if (typeof kind !== "number") return;
    const streamOf = (field: number): number =>
      rowOrNone(event.whole(field)) === NONE ? NONE : tables.streamOf(this.deviceOf(event), event.whole(field));
    const row = tables.waits.push({
      kind,
      startNs: tables.startNs,
      durationNs: tables.durationNs,
      stream: streamOf(Field.Stream),
      eventStream: streamOf(Field.EventStream),
    });
    tables.addId(tables.waitCalls, event.whole(Field.Correlation), row);
    tables.addId(tables.waitRecords, event.whole(Field.EventRecord), row);
  }

  allocation(event: TraceEvent): void {
    const { memory, startNs } = this.tables;
    const row = memory.add();
    const { columns } = memory;
    columns.timeNs[row] = startNs;
    columns.thread[row] = this.tables.threadOf(event);
    columns.bytes[row] = event.whole(Field.Bytes) || 0;
    columns.allocatedBytes[row] = event.whole(Field.TotalAllocated);
    columns.reservedBytes[row] = event.whole(Field.TotalReserved);
    columns.device[row] = event.whole(Field.MemoryDevice);
    columns.onDevice[row] = event.whole(Field.DeviceType) > 0 ? 1 : 0;
  }

  collective(event: TraceEvent, device: number, host: number): void {
    const { strings, meta } = this.tables.profile;
    const operation = event.text(Field.Collective);
    // These are recorded like collectives, but move nothing.
    if (/^(wait|init)$/.test(strings.get(operation))) return;
    const dtype = event.text(Field.Dtype);
    const group = event.text(Field.Group);
    const inputElements = event.whole(Field.InElements) || 0;
    const outputElements = event.whole(Field.OutElements) || 0;
    const groupSize = Math.max(0, event.whole(Field.GroupSize) || 0);
    const target = rowOrNone(event.whole(Field.TargetRank));
    this.tables.collectives.push({
      device,
      host,
      operation,
      group,
      dtype,
      groupSize,
      inputElements,
      outputElements,
      bytes: Math.max(inputElements, outputElements) * dtypeBytes(strings.get(dtype)),
      sequence: rowOrNone(event.whole(Field.Sequence)),
      peer: target === NONE ? rowOrNone(event.whole(Field.SourceRank)) : target,
      inputSplits: event.text(Field.InSplits),
      outputSplits: event.text(Field.OutSplits),
    });

    const id = strings.get(group);
    if (id === "" || meta.groups?.some((known) => known.id === id)) return;
    const ranks = ranksIn(strings.get(event.text(Field.GroupRanks)), groupSize);
    meta.groups ??= [];
    meta.groups.push({ id, description: strings.get(event.text(Field.GroupDescription)), ranks });
  }

  /** Call once the tables are built and sorted, and kernels know their launches. */
  link(): void {
    const { waits } = this.tables.profile;
    if (waits.length > 0) {
      const calls = this.tables.calls.build();
      const callOf = causesById(calls);
      for (const [builder, column] of [
        [this.tables.waitCalls, waits.call],
        [this.tables.waitRecords, waits.eventRecord],
      ] as const) {
        const { id, timeNs, target, length } = builder.build();
        for (let row = 0; row < length; row++) column[target[row]] = calls.target[callOf(id[row], timeNs[row])] ?? NONE;
      }
    }
  }
}
