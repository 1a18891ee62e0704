// One TPU core. It runs one operation at a time, so a transfer or a collective counts only while the core is held up by it.

import { noticeOf } from "../../model/errors.js";
import { HostKind } from "../../model/events.js";
import type { TimeWindow } from "../../model/finding.js";
import { sortTable, startOrder } from "../../model/order.js";
import type { Profile } from "../../model/profile.js";
import { lowerBound, rowsWhere, type Table, TableBuilder } from "../../model/table.js";
import { text } from "../../model/text.js";
import type { DraftBuilder } from "../draft-builder.js";
import type { Clock } from "./clock.js";
import type { Device } from "./devices.js";
import { type Operation, operationOf } from "./hlo.js";
import type { EventType } from "./planes.js";

/** `type` is a position in `types`. Operations can be shorter than a nanosecond, so picoseconds tell how they nest. */
const spanSchema = { startNs: "f64", durationNs: "f64", startPs: "f64", durationPs: "f64", type: "u32" } as const;
type Spans = Table<typeof spanSchema> & { types: EventType[] };

/** No thread of the host has this id. */
const WAITS_THREAD = -1;

/** The events of a line, in order. */
function spansOf(clock: Clock, { plane }: Device, lineName: string): Spans {
  const table = new TableBuilder(spanSchema);
  const types = new Map<EventType, number>();
  const line = plane.lines.find(({ name }) => name === lineName);
  if (line) {
    clock.forEach(plane, line, ({ type, offsetPs, durationPs }, startNs, durationNs) => {
      if (!types.has(type)) types.set(type, types.size);
      const row = table.add();
      table.columns.startNs[row] = startNs;
      table.columns.durationNs[row] = durationNs;
      table.columns.startPs[row] = offsetPs;
      table.columns.durationPs[row] = durationPs;
      table.columns.type[row] = types.get(type) ?? 0;
    });
  }
  const spans = table.build();
  sortTable(spanSchema, spans, startOrder(spans.startPs, spans.durationPs));
  return { ...spans, types: [...types.keys()] };
}

function windowOf({ startNs, durationNs }: Pick<Spans, "startNs" | "durationNs">, row: number): TimeWindow {
  return { startNs: startNs[row], endNs: startNs[row] + durationNs[row] };
}

function rowsNamed({ length, type, types }: Spans, name: string): number[] {
  return rowsWhere(length, (row) => types[type[row]].name === name);
}

function isWithin(outer: TimeWindow, { startNs, endNs }: TimeWindow): boolean {
  return startNs >= outer.startNs && endNs <= outer.endNs;
}

/** A loop gives way to the operations in it; any other operation stands for what is nested in it. */
function forEachCounted(spans: Spans, operations: Operation[], visit: (row: number) => void): void {
  const { startPs, durationPs, type, length } = spans;
  const liesBefore = (row: number, endPs: number): boolean => startPs[row] + durationPs[row] / 2 < endPs;
  let countedToPs = Number.NEGATIVE_INFINITY;
  for (let row = 0; row < length; row++) {
    const endPs = startPs[row] + durationPs[row];
    // An operation without length starts together with the next, and is no part of it.
    const isNested = durationPs[row] > 0 && liesBefore(row, countedToPs);
    if (isNested || (operations[type[row]].isControl && liesBefore(row + 1, endPs))) continue;
    countedToPs = Math.max(countedToPs, endPs);
    visit(row);
  }
}

/** The profiler drops events once its buffers are full. Gives the stretch between drops with the most operations. */
function recordedWindow(notes: Spans, operations: Spans): TimeWindow {
  const drops = rowsNamed(notes, "Trace Buffers Dropped").map((row) => windowOf(notes, row));
  const countOf = ({ startNs, endNs }: TimeWindow): number =>
    lowerBound(operations.startNs, endNs) - lowerBound(operations.startNs, startNs);
  return [Number.NEGATIVE_INFINITY, ...drops.map(({ endNs }) => endNs)]
    .map((startNs, at) => ({ startNs, endNs: drops[at]?.startNs ?? Number.POSITIVE_INFINITY }))
    .reduce((most, window) => (countOf(window) > countOf(most) ? window : most));
}

/** The runs of the program that takes the most time. The others prepare its inputs or read its results. */
function mainRuns(programs: Spans): TimeWindow[] {
  const totalsNs = new Float64Array(programs.types.length);
  for (let row = 0; row < programs.length; row++) totalsNs[programs.type[row]] += programs.durationNs[row];
  const main = totalsNs.reduce((best, ns, type) => (ns > totalsNs[best] ? type : best), 0);
  return rowsWhere(programs.length, (row) => programs.type[row] === main).map((row) => windowOf(programs, row));
}

/** Each step lasts until the next, so that the time between them is in one. */
function deviceSteps(marked: Spans, runs: TimeWindow[], recorded: TimeWindow): Profile["stepMarks"] {
  const endsNs = runs.map(({ endNs }) => endNs);
  // The core may mark a step for each program, however small. Rounding lets neighbours overlap by a nanosecond.
  const rows = rowsWhere(marked.length, (row) => {
    const { startNs, endNs } = windowOf(marked, row);
    return runs.length === 0 || runs[lowerBound(endsNs, startNs + 2)]?.startNs + 1 < endNs;
  });
  const all = rows.length > 0 ? rows.map((row) => windowOf(marked, row)) : runs.length > 1 ? runs : [];
  const steps = all.filter((step) => isWithin(recorded, step));
  return steps.map(({ startNs, endNs }, number) => ({ number, startNs, endNs: steps[number + 1]?.startNs ?? endNs }));
}

/** The host's marks bound the core's work only if the host waits for it. Otherwise they become plain ranges. */
function chooseSteps({ host, profile }: DraftBuilder, marked: Spans, runs: TimeWindow[], recorded: TimeWindow): void {
  const middlesNs = runs.map(({ startNs, endNs }) => (startNs + endNs) / 2);
  const hostSteps = rowsWhere(host.length, (row) => host.columns.kind[row] === HostKind.Step);
  const holdsRun = (row: number): boolean => {
    const { startNs, endNs } = windowOf(host.columns, row);
    return isWithin(recorded, { startNs, endNs }) && middlesNs[lowerBound(middlesNs, startNs)] < endNs;
  };
  if (hostSteps.length > 0 && hostSteps.every(holdsRun)) return;
  for (const row of hostSteps) host.columns.kind[row] = HostKind.Annotation;
  profile.stepMarks = deviceSteps(marked, runs, recorded);
}

/** The host's threads must have been read. */
export function readTpu(builder: DraftBuilder, clock: Clock, device: Device): void {
  const { strings, meta, notices, source } = builder.profile;
  const { plane, number } = device;
  const stream = builder.stream(0, number, "TensorCore");
  const addWait = ({ startNs, durationNs }: Spans, row: number, name: string): number => {
    const thread = builder.thread(WAITS_THREAD, "What the TPU waits for");
    return builder.addHost(startNs[row], durationNs[row], HostKind.Annotation, strings.intern(name), thread);
  };

  const spans = spansOf(clock, device, "XLA Ops");
  const operations = spans.types.map((type) => operationOf(type, plane.statsOf(type)));
  const notes = spansOf(clock, device, "XLA TraceMe");
  const recorded = recordedWindow(notes, spans);
  if (Number.isFinite(recorded.startNs) || Number.isFinite(recorded.endNs)) {
    const said = text(
      "The TPU's trace buffers ran full. Only the longest stretch without a loss was read; record fewer steps.",
      "TPU 的 trace 缓冲区已满。只读取了没有丢失的最长一段；请少采集几个 step。",
    );
    notices.push(noticeOf("lost-records", source.path, said));
  }
  forEachCounted(spans, operations, (row) => {
    if (!isWithin(recorded, windowOf(spans, row))) return;
    const { name, kind } = operations[spans.type[row]];
    if (kind === null) addWait(spans, row, name);
    else builder.addDevice(spans.startNs[row], spans.durationNs[row], kind, strings.intern(name), stream);
  });
  for (const row of rowsNamed(notes, "barrier-cores")) addWait(notes, row, "barrier-cores");
  chooseSteps(builder, spansOf(clock, device, "Steps"), mainRuns(spansOf(clock, device, "XLA Modules")), recorded);
  meta.vendor = "tpu";
  meta.deviceName = String(plane.stats.get("device_type_string") ?? "") || undefined;
}
