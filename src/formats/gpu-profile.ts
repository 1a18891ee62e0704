// One process can drive several GPUs. Each is a rank, cut from the profile of them all.
import { collectiveSchema, deviceSchema, memorySchema } from "../model/events.js";
import type { Gpu, Profile, RankSource } from "../model/profile.js";
import { createTable, lowerBound, NONE, type NumberArray, rowsWhere, type Schema, type Table } from "../model/table.js";

function pick<S extends Schema>(schema: S, table: Table<S>, rows: number[]): Table<S> {
  const picked = createTable(schema, rows.length);
  for (const name in schema) {
    const [from, to] = [table[name] as NumberArray, picked[name] as NumberArray];
    for (let at = 0; at < rows.length; at++) to[at] = from[rows[at]];
  }
  return picked;
}

/** `process` must be finished. The GPU gets its own work and memory, and all of the host's events. */
export function gpuProfile(process: Profile, source: RankSource, gpu: Gpu): Profile {
  const { device, streams, collectives, memory } = process;
  process.hostFacts ??= new Map();
  const isOwn = (row: number): boolean => streams[device.stream[row]].device === gpu.number;
  const rows = rowsWhere(device.length, isOwn);
  const calls = pick(
    collectiveSchema,
    collectives,
    rowsWhere(collectives.length, (row) => collectives.device[row] === NONE || isOwn(collectives.device[row])),
  );
  calls.device.set(calls.device.map((row) => (row === NONE ? NONE : lowerBound(rows, row))));
  const allocations = rowsWhere(memory.length, (row) => !memory.onDevice[row] || memory.device[row] === gpu.number);
  return {
    ...process,
    source,
    gpus: undefined,
    process: { profile: process, deviceRows: Uint32Array.from(rows) },
    meta: { ...process.meta, ...gpu.meta },
    device: pick(deviceSchema, device, rows),
    collectives: calls,
    memory: pick(memorySchema, memory, allocations),
    notices: [...process.notices],
  };
}
