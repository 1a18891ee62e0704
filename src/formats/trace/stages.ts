// A server that is profiled by stage writes one rank's prefills and decodes to two files. They make one profile.
import {
  collectiveSchema,
  deviceSchema,
  hostSchema,
  linkSchema,
  memorySchema,
  waitSchema,
} from "../../model/events.js";
import type { Profile } from "../../model/profile.js";
import { createTable, NONE, type NumberArray, type Schema, type Table } from "../../model/table.js";
import { moveOrigin } from "../origin.js";

type Renumber = (value: number) => number;

function spanOf({ host, device }: Profile): [number, number] {
  let [firstNs, lastNs] = [Infinity, -Infinity];
  for (const { startNs, durationNs, length } of [host, device]) {
    for (let row = 0; row < length; row++) {
      firstNs = Math.min(firstNs, startNs[row]);
      lastNs = Math.max(lastNs, startNs[row] + durationNs[row]);
    }
  }
  return [firstNs, lastNs];
}

/** The place of each of `added` in `known`, which gains those that it lacks. */
function placesIn<Item>(known: Item[], added: Item[]): Renumber {
  const keys = known.map((item) => JSON.stringify(item));
  const places = added.map((item) => (keys.indexOf(JSON.stringify(item)) + 1 || known.push(item)) - 1);
  return (place) => places[place] ?? NONE;
}

/** Adds the draft `later` to `first`. */
function append(first: Profile, later: Profile): Profile {
  moveOrigin(later, first.originNs);
  const [[firstNs, lastNs], [laterFirstNs, laterLastNs]] = [first, later].map(spanOf);
  // One process cannot have run both at once, so the clocks are off: the second stage is put after the first.
  if (laterFirstNs < lastNs && firstNs < laterLastNs)
    moveOrigin(later, later.originNs - BigInt(Math.ceil(lastNs - laterFirstNs)));
  const string = later.strings.memo((value) => first.strings.intern(value));
  function joined<S extends Schema>(
    schema: S,
    a: Table<S>,
    b: Table<S>,
    rows: { [K in keyof S]?: Renumber },
  ): Table<S> {
    const table = createTable(schema, a.length + b.length);
    for (const name in schema) {
      const [column, renumber] = [table[name] as NumberArray, schema[name] === "string" ? string : rows[name]];
      column.set((a[name] as NumberArray).subarray(0, a.length));
      const added = (b[name] as NumberArray).subarray(0, b.length);
      column.set(renumber ? added.map(renumber) : added, a.length);
    }
    return table;
  }
  const after =
    ({ length }: { length: number }): Renumber =>
    (row) =>
      row === NONE ? NONE : row + length;
  const [host, device] = [after(first.host), after(first.device)];
  const [thread, stream] = [placesIn(first.threads, later.threads), placesIn(first.streams, later.streams)];
  return {
    ...first,
    gpus: first.gpus ?? later.gpus,
    meta: { ...later.meta, ...first.meta },
    host: joined(hostSchema, first.host, later.host, { thread, parent: host }),
    device: joined(deviceSchema, first.device, later.device, { stream, launch: host, operator: host }),
    waits: joined(waitSchema, first.waits, later.waits, { call: host, eventRecord: host, stream, eventStream: stream }),
    backward: joined(linkSchema, first.backward, later.backward, { from: host, to: host }),
    collectives: joined(collectiveSchema, first.collectives, later.collectives, { host, device }),
    memory: joined(memorySchema, first.memory, later.memory, { thread }),
    notices: [...first.notices, ...later.notices],
  };
}

export function joinStages(drafts: Profile[]): Profile {
  return drafts.reduce(append);
}
