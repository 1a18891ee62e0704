// Carries one thread's tables to another, and appends them as if that one had scanned on by itself.
import type { Profile } from "../../model/profile.js";
import { NONE, type NumberArray, type Schema, type TableBuilder } from "../../model/table.js";
import { MAX_EVENTS } from "./limits.js";
import { MAX_OFFSET_US, type TraceTables } from "./tables.js";

type Target = "host" | "device" | "kernelDetails" | "waits" | "threads" | "streams";

/** For each table, what its columns of indices point to. */
const references = {
  host: { thread: "threads" },
  device: { stream: "streams", detail: "kernelDetails" },
  kernelDetails: {},
  waits: { stream: "streams", eventStream: "streams" },
  collectives: { device: "device", host: "host" },
  transfers: {},
  memory: { thread: "threads" },
  frequencies: {},
  calls: { target: "host" },
  launched: { target: "device" },
  waitCalls: { target: "waits" },
  waitRecords: { target: "waits" },
  enqueues: { target: "host" },
  dequeues: { target: "host" },
  operatorEnds: { target: "threads" },
  kernelEnds: {},
  forwardEnds: { target: "threads" },
  backwardEnds: { target: "threads" },
  strangers: { target: "host" },
} satisfies Record<string, Record<string, Target>>;
const tableNames = Object.keys(references) as (keyof typeof references)[];

type Plain =
  "threadKeys" | "streamKeys" | "headers" | "processNames" | "fromAscend" | "leftOut" | "admitted" | "originUs";

export interface Gathered extends Pick<TraceTables, Plain>, Pick<Profile, "meta" | "streams" | "notices"> {
  strings: string[];
  /** In the order of `references`. */
  tables: Record<string, NumberArray>[];
}

const builderOf = (tables: TraceTables, name: keyof typeof references): TableBuilder<Schema> =>
  tables[name] as unknown as TableBuilder<Schema>;

export function gatheredIn(tables: TraceTables): Gathered {
  const { threadKeys, streamKeys, headers, processNames, fromAscend, leftOut, admitted, originUs } = tables;
  const { strings, meta, streams, notices } = tables.profile;
  return {
    ...{
      threadKeys,
      streamKeys,
      headers,
      processNames,
      fromAscend,
      leftOut,
      admitted,
      originUs,
      meta,
      streams,
      notices,
    },
    strings: Array.from({ length: strings.size }, (_, id) => strings.get(id)),
    tables: tableNames.map((name) => {
      const { length: _, ...columns } = builderOf(tables, name).build();
      return columns;
    }),
  };
}

export function buffersOf({ tables }: Gathered): ArrayBuffer[] {
  return tables.flatMap((columns) => Object.values(columns).map(({ buffer }) => buffer as ArrayBuffer));
}

/** Leaves the empty string's rows unwritten, since memory that is never written costs nothing. */
function copyStrings(from: NumberArray, to: NumberArray, ids: Int32Array): void {
  for (let row = 0; row < from.length; row++) if (from[row] !== 0) to[row] = ids[from[row]];
}

function copyIndices(from: NumberArray, to: NumberArray, moved: Int32Array | number): void {
  for (let row = 0; row < from.length; row++) {
    if (from[row] !== NONE) to[row] = typeof moved === "number" ? from[row] + moved : moved[from[row]];
  }
}

function copyTimes(from: NumberArray, to: NumberArray, shiftNs: number): void {
  for (let row = 0; row < from.length; row++) to[row] = from[row] + shiftNs;
}

function appendFacts(tables: TraceTables, part: Gathered, keyOf: (key: number) => number): void {
  const { meta, notices } = tables.profile;
  for (const [key, value] of part.headers) tables.headers.set(key, value);
  for (const [process, name] of part.processNames) tables.processNames.set(keyOf(process), name);
  tables.fromAscend ||= part.fromAscend;
  tables.admitted += part.admitted;
  tables.leftOut.incomplete += part.leftOut.incomplete;
  tables.leftOut.impossible += part.leftOut.impossible;
  const known = new Set(meta.groups?.map(({ id }) => id));
  if (part.meta.groups) meta.groups = [...(meta.groups ?? []), ...part.meta.groups.filter(({ id }) => !known.has(id))];
  notices.push(...part.notices.filter(({ message }) => !notices.some((notice) => notice.message === message)));
}

/** Returns false where the two do not fit: which times are impossible depends on the whole trace. */
export function appendGathered(tables: TraceTables, part: Gathered): boolean {
  tables.originUs ??= part.originUs;
  const shiftUs = part.originUs === null ? 0 : part.originUs - (tables.originUs ?? 0);
  const far = tables.leftOut.far + part.leftOut.far > 0 || Math.abs(shiftUs) > MAX_OFFSET_US / 2;
  if (far || tables.admitted + part.admitted > MAX_EVENTS) return false;

  const { strings, streams } = tables.profile;
  const ids = Int32Array.from(part.strings, (value) => strings.intern(value));
  const keyOf = (key: number): number => (key < -1 ? -2 - ids[-2 - key] : key);
  const moved: Record<Target, Int32Array | number> = {
    host: tables.host.length,
    device: tables.device.length,
    kernelDetails: tables.kernelDetails.length,
    waits: tables.waits.length,
    threads: Int32Array.from(part.threadKeys, ({ process, thread }) => tables.threadAt(keyOf(process), keyOf(thread))),
    streams: Int32Array.from(part.streamKeys, ({ device, stream }, at) => {
      const index = tables.streamOf(keyOf(device), keyOf(stream));
      streams[index] = part.streams[at];
      return index;
    }),
  };
  for (const [at, name] of tableNames.entries()) {
    const builder = builderOf(tables, name);
    const columns = Object.entries(part.tables[at]);
    const first = builder.extend(columns[0][1].length);
    for (const [key, from] of columns) {
      const to = builder.columns[key].subarray(first);
      const target = (references[name] as Record<string, Target | undefined>)[key];
      if (target) copyIndices(from, to, moved[target]);
      else if (builder.schema[key] === "string") copyStrings(from, to, ids);
      // A collective gets its times later, from its event.
      else if ((key === "startNs" && name !== "collectives") || key === "timeNs") copyTimes(from, to, shiftUs * 1000);
      else to.set(from);
    }
  }
  // Node holds on to a message for as long as the code that it woke runs, which is the whole analysis.
  part.tables = [];
  appendFacts(tables, part, keyOf);
  return true;
}
