import {
  collectiveSchema,
  deviceSchema,
  frequencySchema,
  HostKind,
  hostSchema,
  kernelDetailSchema,
  memorySchema,
  transferSchema,
  waitSchema,
} from "../../model/events.js";
import type { Profile } from "../../model/profile.js";
import type { StringId } from "../../model/strings.js";
import { TableBuilder } from "../../model/table.js";
import { Field, type TraceEvent } from "./fields.js";
import { MAX_EVENTS, TraceFault } from "./limits.js";
import { idSchema } from "./links.js";

/** Beyond this, a double no longer holds each nanosecond: about 104 days. */
export const MAX_OFFSET_US = Number.MAX_SAFE_INTEGER / 1000;
const MAX_DURATION_NS = 30 * 86_400e9;

/** As the id of an event of no known category: whether it shows that the job used a device. */
export const Stranger = { Other: 0, OfDevice: 1 } as const;

/** The tables that a trace's events are gathered in, and what both vendors' events have in common. */
export class TraceTables {
  readonly host: TableBuilder<typeof hostSchema>;
  readonly device: TableBuilder<typeof deviceSchema>;
  readonly kernelDetails = new TableBuilder(kernelDetailSchema);
  readonly waits = new TableBuilder(waitSchema);
  readonly collectives = new TableBuilder(collectiveSchema);
  readonly transfers = new TableBuilder(transferSchema);
  readonly memory = new TableBuilder(memorySchema);
  readonly frequencies = new TableBuilder(frequencySchema);
  /** Host calls, and the device rows that name them, by correlation or connection id. */
  readonly calls = new TableBuilder(idSchema);
  readonly launched = new TableBuilder(idSchema);
  /** For each wait, the correlation ids of its call and of its event's record. */
  readonly waitCalls = new TableBuilder(idSchema);
  readonly waitRecords = new TableBuilder(idSchema);
  readonly enqueues = new TableBuilder(idSchema);
  readonly dequeues = new TableBuilder(idSchema);
  /** The two ends of the flows from an operator to its kernels, and to its backward operator. */
  readonly operatorEnds = new TableBuilder(idSchema);
  readonly kernelEnds = new TableBuilder(idSchema);
  readonly forwardEnds = new TableBuilder(idSchema);
  readonly backwardEnds = new TableBuilder(idSchema);
  /** Host rows of no known category. They stay if their process turns out to be a framework's. */
  readonly strangers = new TableBuilder(idSchema);
  readonly headers = new Map<string, string>();
  readonly processNames = new Map<number, string>();
  /** Whether any event was one that only Ascend writes. */
  fromAscend = false;

  /** The process and thread of each entry of `Profile.threads`. */
  readonly threadKeys: { process: number; thread: number }[] = [];
  /** Likewise for `Profile.streams`. */
  readonly streamKeys: { device: number; stream: number }[] = [];
  /** The times of the event that `admit` last accepted. */
  startNs = 0;
  durationNs = 0;
  readonly leftOut = { incomplete: 0, impossible: 0, far: 0 };
  /** The time of an event that was too far from `originUs`. */
  farUs = 0;
  admitted = 0;

  private readonly threads = new Map<number, Map<number, number>>();
  private readonly streams = new Map<number, Map<number, number>>();
  private latestThread = -1;

  constructor(
    readonly profile: Profile,
    expectedBytes: number,
    /** By default, the first event's time. */
    public originUs: number | null,
  ) {
    // Room that is never written costs no memory, while growing a full table would hold it twice.
    this.host = new TableBuilder(hostSchema, Math.min(2 ** 25, Math.ceil(expectedBytes / 180)));
    this.device = new TableBuilder(deviceSchema, Math.min(2 ** 22, Math.ceil(expectedBytes / 2000)));
  }

  /** Takes the event's times, or counts it as left out. */
  admit(event: TraceEvent, lasts: boolean): boolean {
    const startUs = event.whole(Field.Start);
    const durationUs = lasts ? event.whole(Field.Duration) : 0;
    if (Number.isNaN(startUs + durationUs)) {
      this.leftOut.incomplete++;
      return false;
    }
    this.durationNs = lasts ? durationUs * 1000 + event.thousandths(Field.Duration) : 0;
    if (this.durationNs < 0 || this.durationNs > MAX_DURATION_NS) {
      this.leftOut.impossible++;
      return false;
    }
    this.originUs ??= startUs;
    const offsetUs = startUs - this.originUs;
    if (Math.abs(offsetUs) > MAX_OFFSET_US) {
      this.leftOut.far++;
      if (startUs > 0 && startUs <= Number.MAX_SAFE_INTEGER) this.farUs = startUs;
      return false;
    }
    this.startNs = offsetUs * 1000 + event.thousandths(Field.Start);
    if (++this.admitted > MAX_EVENTS) throw new TraceFault("holds more than the limit of 100 million events");
    return true;
  }

  /** A process, thread or stream id as a number; one that is a word, or below -1, is -2 less its string's id. */
  keyOf(event: TraceEvent, field: number): number {
    const value = event.whole(field);
    return value >= -1 ? value : -2 - (value < 0 ? this.profile.strings.intern(String(value)) : event.text(field));
  }

  private nameOf(key: number): string {
    return key < -1 ? this.profile.strings.get(-2 - key) : String(key);
  }

  threadOf(event: TraceEvent): number {
    return this.threadAt(this.keyOf(event, Field.Process), this.keyOf(event, Field.Thread));
  }

  threadAt(process: number, thread: number): number {
    if (this.latestThread >= 0) {
      const latest = this.threadKeys[this.latestThread];
      if (latest.thread === thread && latest.process === process) return this.latestThread;
    }
    this.latestThread = indexOfPair(this.threads, process, thread, this.threadKeys.length);
    if (this.latestThread === this.threadKeys.length) {
      this.threadKeys.push({ process, thread });
      this.profile.threads.push({ name: `thread ${this.nameOf(thread)}` });
    }
    return this.latestThread;
  }

  streamOf(device: number, stream: number): number {
    const { streams } = this.profile;
    const index = indexOfPair(this.streams, device, stream, streams.length);
    if (index === streams.length) {
      this.streamKeys.push({ device, stream });
      streams.push({ name: stream < -1 ? this.nameOf(stream) : `stream ${stream}`, device: Math.max(0, device) });
    }
    return index;
  }

  addHost(event: TraceEvent, kind: number, name: StringId): number {
    const row = this.host.add();
    const { columns } = this.host;
    columns.startNs[row] = this.startNs;
    columns.durationNs[row] = this.durationNs;
    columns.name[row] = name;
    columns.kind[row] = kind;
    columns.thread[row] = this.threadOf(event);
    if (kind === HostKind.Python || kind === HostKind.Runtime) return row;
    if (event.has(Field.Shapes)) {
      columns.shapes[row] = event.text(Field.Shapes);
      columns.dtypes[row] = event.text(Field.Dtypes);
    }
    if (event.has(Field.Scalars)) columns.scalars[row] = event.text(Field.Scalars);
    if (event.has(Field.AutogradNode)) columns.autogradNode[row] = event.whole(Field.AutogradNode) + 1;
    if (event.has(Field.Stack)) columns.stack[row] = event.text(Field.Stack);
    return row;
  }

  addDevice(kind: number, name: StringId, stream: number, launchId: number): number {
    const row = this.device.add();
    const { columns } = this.device;
    columns.startNs[row] = this.startNs;
    columns.durationNs[row] = this.durationNs;
    columns.name[row] = name;
    columns.kind[row] = kind;
    columns.stream[row] = stream;
    this.addId(this.launched, launchId, row);
    return row;
  }

  addId(table: TableBuilder<typeof idSchema>, id: number, target: number): void {
    if (!(id >= 0)) return;
    const row = table.add();
    const { columns } = table;
    columns.id[row] = id;
    columns.timeNs[row] = this.startNs;
    columns.target[row] = target;
  }

  /** Hands the finished tables to the profile. */
  build(): void {
    Object.assign(this.profile, {
      host: this.host.build(),
      device: this.device.build(),
      kernelDetails: this.kernelDetails.build(),
      waits: this.waits.build(),
      collectives: this.collectives.build(),
      transfers: this.transfers.build(),
      memory: this.memory.build(),
      frequencies: this.frequencies.build(),
    });
  }
}

/** The index kept for a pair of keys; a new pair gets `next`. */
function indexOfPair(known: Map<number, Map<number, number>>, outer: number, inner: number, next: number): number {
  let indices = known.get(outer);
  if (!indices) {
    indices = new Map();
    known.set(outer, indices);
  }
  const index = indices.get(inner);
  if (index === undefined) indices.set(inner, next);
  return index ?? next;
}
