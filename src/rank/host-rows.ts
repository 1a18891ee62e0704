// Host events by name and by kind. Rows are in order of start.

import { maskOf, rowsLabelled } from "../model/columns.js";
import { type HostEvents, HostKind } from "../model/events.js";
import { timeOrder } from "../model/order.js";
import type { Facts } from "./facts.js";

interface HostIndex {
  /** Each name that some host event has. */
  names: number[];
  /** The first row with a name, and for each row the next with the same name; 0 ends the chain, so rows are + 1. */
  first: Uint32Array;
  next: Uint32Array;
  /** By name, and by thread: the mask of the kinds that it has. */
  kinds: Uint8Array;
  threadKinds: Uint8Array;
  /** By thread, when its last event ends. */
  threadEndsNs: Float64Array;
  /** By `HostKind`. */
  counts: Uint32Array;
}

function fillIndex({ name, kind, thread, startNs, durationNs }: HostEvents, index: HostIndex): void {
  const { names, first, next, kinds, threadKinds, threadEndsNs, counts } = index;
  for (let row = next.length - 1; row >= 0; row--) {
    const id = name[row];
    const own = thread[row];
    if (first[id] === 0) names.push(id);
    next[row] = first[id];
    first[id] = row + 1;
    kinds[id] |= 1 << kind[row];
    threadKinds[own] |= 1 << kind[row];
    threadEndsNs[own] = Math.max(threadEndsNs[own], startNs[row] + durationNs[row]);
    counts[kind[row]]++;
  }
}

function hostIndexOf({ profile: { host, strings, threads } }: Facts): HostIndex {
  const index = {
    names: [],
    first: new Uint32Array(strings.size),
    next: new Uint32Array(host.length),
    kinds: new Uint8Array(strings.size),
    threadKinds: new Uint8Array(threads.length),
    threadEndsNs: new Float64Array(threads.length).fill(-Infinity),
    counts: new Uint32Array(Object.keys(HostKind).length),
  };
  fillIndex(host, index);
  return index;
}

export function hostThreadsOf(facts: Facts): Pick<HostIndex, "threadKinds" | "threadEndsNs"> {
  return facts.ofHost(hostIndexOf);
}

function label({ name, kind }: HostEvents, byName: Uint8Array, mask: number, labels: Uint8Array): void {
  for (let row = 0; row < labels.length; row++) if ((mask >> kind[row]) & 1) labels[row] = byName[name[row]];
}

/** By host row, the label that its name gets if its kind is in a mask. Other rows keep what `labels` has, by default 0. */
export function labelsByName(
  facts: Facts,
  mask: number,
  labelOf: (name: string) => number | boolean,
  labels: Uint8Array = new Uint8Array(facts.profile.host.length),
): Uint8Array {
  const { host, strings } = facts.profile;
  const { names, kinds } = facts.ofHost(hostIndexOf);
  const byName = new Uint8Array(kinds.length);
  let any = 0;
  for (const name of names) {
    if (kinds[name] & mask) byName[name] = Number(labelOf(strings.get(name)));
    any |= byName[name];
  }
  if (any) label(host, byName, mask, labels);
  return labels;
}

function inOrder(rows: number[]): number[] {
  const order = timeOrder(new Float64Array(rows));
  return rows.map((_, at) => rows[order[at]]);
}

/** The host rows whose name matches, optionally of one `HostKind`. Visits no other row. */
export function hostRowsNamed(facts: Facts, pattern: Pick<RegExp, "test">, kind?: number): number[] {
  const { host, strings } = facts.profile;
  const { names, first, next, kinds } = facts.ofHost(hostIndexOf);
  const rows: number[] = [];
  for (const name of names) {
    if ((kind !== undefined && !(kinds[name] & (1 << kind))) || !pattern.test(strings.get(name))) continue;
    for (let at = first[name]; at !== 0; at = next[at - 1]) {
      if (kind === undefined || host.kind[at - 1] === kind) rows.push(at - 1);
    }
  }
  return rows.length === 0 ? rows : inOrder(rows);
}

/** How many host events are of one `HostKind`. */
export function hostCount(facts: Facts, kind: number): number {
  return facts.ofHost(hostIndexOf).counts[kind];
}

/** The host rows of one `HostKind`. */
export function hostRowsOfKind(facts: Facts, kind: number): number[] {
  return hostCount(facts, kind) === 0 ? [] : rowsLabelled(facts.profile.host.kind, maskOf(kind));
}

/** Each pause of the garbage collector. */
export function gcRowsOf(facts: Facts): number[] {
  return hostRowsOfKind(facts, HostKind.Gc);
}
