import { HostKind, isKernel } from "../../model/events.js";
import { NONE, rowsWhere } from "../../model/table.js";
import { withAutograd } from "../../rank/annotations.js";
import type { Facts } from "../../rank/facts.js";
import { ownedTimes } from "../../rank/family-times.js";
import { codeOf } from "../../rank/host-code.js";
import { hostRowsOfKind } from "../../rank/host-rows.js";
import { askerOf } from "../../rank/memory-use.js";
import { callerOf } from "../../rank/source.js";
import { outerOfKind, selfTimesIn, summedUp, workOwnersOf } from "../../rank/work.js";
import { type Cell, type Columns, integer, string, type Table, through } from "../table.js";
import { codeColumns, rangesAroundOf } from "./code-columns.js";
import { cells, eventColumns, inputColumns, listAsJson, START, texts, unlessNone } from "./event-columns.js";
import { hostStepColumns } from "./step-columns.js";

/** Sums an amount over the device rows that are launched within a host row. */
function launched(facts: Facts, amountOf: (deviceRow: number) => number): Cell {
  const { host, device } = facts.profile;
  if (device.length === 0) return () => null;
  return withAutograd(facts, summedUp(facts, new Float64Array(host.length), amountOf));
}

function deviceSpans(facts: Facts): Cell {
  const { host, device } = facts.profile;
  const [firstNs, lastNs] = [Infinity, -Infinity].map((none) => new Float64Array(host.length).fill(none));
  function widen(row: number, fromNs: number, toNs: number): void {
    if (row === NONE) return;
    firstNs[row] = Math.min(firstNs[row], fromNs);
    lastNs[row] = Math.max(lastNs[row], toNs);
  }
  const owners = workOwnersOf(facts);
  for (const [row, startNs] of device.startNs.entries()) widen(owners[row], startNs, startNs + device.durationNs[row]);
  const around = facts.of(rangesAroundOf);
  for (let row = host.length - 1; row > 0; row--) {
    const caller = callerOf(facts, row);
    widen(caller === NONE ? around[row] : caller, firstNs[row], lastNs[row]);
  }
  return (row) => (lastNs[row] >= firstNs[row] ? lastNs[row] - firstNs[row] : null);
}

function hostTable(kind: number, about: string, name: string, own: Columns<Facts> = {}): Table<Facts> {
  const columns: Columns<Facts> = {
    ...eventColumns("host", name),
    self_ns: integer("Its duration less that of this table's events within it", ({ profile }) =>
      cells(selfTimesIn(profile.host, kind)),
    ),
    device_ns: integer("The summed duration of the kernels and copies launched within it, at any depth", (facts) =>
      launched(facts, (row) => facts.profile.device.durationNs[row]),
    ),
    exposed_ns: integer("The part of that time that no other work hides", (facts) =>
      launched(facts, (row) => facts.of(ownedTimes)[row]),
    ),
    device_span_ns: integer("From the start of the first of them to the end of the last", deviceSpans),
    kernel_count: integer("How many kernels are launched within it", (facts) =>
      launched(facts, (row) => Number(isKernel(facts.profile.device.kind[row]))),
    ),
    ...hostStepColumns(({ profile }) => profile.host.startNs),
    thread: string(
      "The thread that it runs on",
      ({ profile }) =>
        (row) =>
          profile.threads[profile.host.thread[row]]?.name,
    ),
    parent_id: integer("The id of this table's event around it", ({ profile }) => (row) => {
      const outer = outerOfKind(profile.host, row);
      return outer === NONE ? null : outer;
    }),
    ...codeColumns,
    ...own,
  };
  return { about, rows: (facts) => hostRowsOfKind(facts, kind), columns };
}

export const operators = hostTable(
  HostKind.Operator,
  "Each call of a framework's operator, nested ones included",
  "Such as aten::mm",
  {
    ...inputColumns,
    scalars: string("The scalar arguments as JSON", ({ profile }) => texts(profile, profile.host.scalars, listAsJson)),
  },
);

export const ranges = hostTable(
  HostKind.Annotation,
  "Each named range: record_function, NVTX, ROCTx or MSTX",
  "As the program named it",
);

export const frames = hostTable(
  HostKind.Python,
  "Each call of a Python function, where the profiler traced them",
  "As the profiler names it",
  {
    source: string("The function's own file and line", (facts) => (row) => codeOf(facts, row).location),
    function: string("The function's name", (facts) => (row) => codeOf(facts, row).name),
    origin: string(
      "Whose code it is: own, library, framework or python",
      (facts) => (row) => codeOf(facts, row).origin,
    ),
  },
);

export const runtime = hostTable(
  HostKind.Runtime,
  "Each call of the CUDA, HIP or CANN runtime",
  "Such as cudaLaunchKernel",
);

/** By row of the memory's events, the host row of the operator that runs at that time. */
function askersOf({ profile }: Facts): Int32Array {
  const asker = askerOf(profile);
  return Int32Array.from(profile.memory.timeNs, (_, event) => asker(event));
}

export const allocations: Table<Facts> = {
  about: "Each allocation and release by the framework's allocator",
  rows: ({ profile: { memory } }) => rowsWhere(memory.length, (row) => memory.bytes[row] !== 0),
  columns: {
    time_ns: integer(START, ({ profile }) => cells(profile.memory.timeNs)),
    bytes: integer("Its size; negative for a release", ({ profile }) => cells(profile.memory.bytes)),
    allocated_bytes: integer("What is allocated after it", ({ profile }) => cells(profile.memory.allocatedBytes)),
    reserved_bytes: integer("What the allocator holds after it", ({ profile }) => cells(profile.memory.reservedBytes)),
    side: string(
      "device or host",
      ({ profile }) =>
        (row) =>
          profile.memory.onDevice[row] ? "device" : "host",
    ),
    ...hostStepColumns(({ profile }) => profile.memory.timeNs),
    operator: string("The operator that asks for it", (facts) => {
      const { profile } = facts;
      const [stated, running] = [texts(profile, profile.memory.operatorName), texts(profile, profile.host.name)];
      const askers = facts.of(askersOf);
      return (row) => stated(row) || running(askers[row]);
    }),
    operator_id: integer("That operator's id", (facts) => unlessNone(facts.of(askersOf))),
    ...through({ ...inputColumns, ...codeColumns }, (facts) => (row) => facts.of(askersOf)[row]),
  },
};
