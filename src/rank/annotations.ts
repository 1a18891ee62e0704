// Time by named range, over the steps after warm-up.

import { HostRole } from "../dialects/dialect.js";
import { doubled } from "../model/columns.js";
import { HostKind } from "../model/events.js";
import { lowerBound, NONE } from "../model/table.js";
import type { Facts } from "./facts.js";
import { rowsInRole } from "./host-roles.js";
import { hostCount } from "./host-rows.js";
import { jointFactsOf } from "./process.js";
import { inclusiveWorkOf, steadyFlagsOf } from "./work.js";

export interface AnnotationTotal {
  name: string;
  count: number;
  hostNs: number;
  /** Of all that is launched within it, nested ranges included. */
  workNs: number;
}

/** The thread that calls `backward()` and waits, and the outermost events of autograd's own threads. */
export function autogradThreadsOf(facts: Facts): { mainThread: number; roots: number[] } {
  const { host, backward } = facts.profile;
  return {
    mainThread: host.thread[backward.length > 0 ? backward.from[0] : host.kind.indexOf(HostKind.Step)],
    roots: rowsInRole(facts, HostRole.Backward).filter((row) => host.parent[row] === NONE),
  };
}

/** A host row's amount, with what autograd's own threads add while its thread waits for them. */
export function withAutograd(facts: Facts, amounts: Float64Array): (row: number) => number {
  const { thread, startNs, durationNs } = facts.profile.host;
  const { mainThread, roots } = facts.whole.of(autogradThreadsOf);
  const startsNs = roots.map((row) => startNs[row]);
  const sums = [0];
  for (const row of roots) sums.push(sums[sums.length - 1] + amounts[row]);
  const before = (timeNs: number): number => sums[lowerBound(startsNs, timeNs)];
  return (row) =>
    amounts[row] + (thread[row] === mainThread ? before(startNs[row] + durationNs[row]) - before(startNs[row]) : 0);
}

/** The ranges that count, and by name how many they are and how long they take. */
function countedRangesOf(facts: Facts): {
  rows: Uint32Array;
  names: number[];
  count: Float64Array;
  hostNs: Float64Array;
} {
  const { host, strings, threads } = facts.profile;
  const { kind, name, thread, startNs, durationNs } = host;
  const steady = facts.of(steadyFlagsOf).host;
  const [count, hostNs] = [0, 1].map(() => new Float64Array(strings.size));
  const names: number[] = [];
  const places = new Uint32Array(strings.size);
  const rows = new Uint32Array(hostCount(facts, HostKind.Annotation));
  let length = 0;
  // A range within another of its name is already counted. By thread, and by the name's place.
  const openUntilNs = threads.map((): Float64Array => new Float64Array(4));
  for (let row = 0; row < kind.length; row++) {
    if (kind[row] !== HostKind.Annotation || steady[row] === 0) continue;
    const id = name[row];
    places[id] ||= names.push(id);
    while (openUntilNs[thread[row]].length <= places[id]) openUntilNs[thread[row]] = doubled(openUntilNs[thread[row]]);
    const open = openUntilNs[thread[row]];
    // One more, so that 0 stands for none.
    const endNs = startNs[row] + durationNs[row] + 1;
    if (endNs <= open[places[id]]) continue;
    open[places[id]] = endNs;
    count[id]++;
    hostNs[id] += durationNs[row];
    rows[length++] = row;
  }
  return { rows: rows.subarray(0, length), names, count, hostNs };
}

export function annotationTotalsOf(facts: Facts): AnnotationTotal[] {
  const { host, strings } = facts.profile;
  if (hostCount(facts, HostKind.Annotation) === 0) return [];
  // GPUs that share their steps share these too.
  const { rows, names, count, hostNs } = ((!facts.selection && jointFactsOf(facts)) || facts).of(countedRangesOf);
  const work = facts.of(inclusiveWorkOf);
  const workNs = withAutograd(facts, work);
  const waitsForAutograd = facts.whole.of(autogradThreadsOf).roots.length > 0;
  const sumsNs = new Float64Array(count.length);
  for (let at = 0; at < rows.length; at++) {
    if (work[rows[at]] > 0 || waitsForAutograd) sumsNs[host.name[rows[at]]] += workNs(rows[at]);
  }
  return names
    .map((id) => ({ name: strings.get(id), count: count[id], hostNs: hostNs[id], workNs: sumsNs[id] }))
    .sort((a, b) => Math.max(b.workNs, b.hostNs) - Math.max(a.workNs, a.hostNs));
}
