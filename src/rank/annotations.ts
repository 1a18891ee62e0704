// Time by named range, over the steps after warm-up.

import { HostRole } from "../dialects/dialect.js";
import { doubled } from "../model/columns.js";
import { HostKind } from "../model/events.js";
import { lowerBound, NONE } from "../model/table.js";
import type { Facts } from "./facts.js";
import { rowsInRole } from "./host-roles.js";
import { hostCount } from "./host-rows.js";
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

export function annotationTotalsOf(facts: Facts): AnnotationTotal[] {
  const { host, strings } = facts.profile;
  const steady = facts.of(steadyFlagsOf).host;
  if (hostCount(facts, HostKind.Annotation) === 0) return [];
  const work = facts.of(inclusiveWorkOf);
  const workNs = withAutograd(facts, work);
  const waitsForAutograd = facts.whole.of(autogradThreadsOf).roots.length > 0;
  const { kind, name, thread, startNs, durationNs } = host;
  const [count, hostNs, sumsNs] = [0, 1, 2].map(() => new Float64Array(strings.size));
  const names: number[] = [];
  const places = new Uint32Array(strings.size);
  // A range within another of its name is already counted. By thread, and by the name's place.
  const openUntilNs = facts.profile.threads.map((): Float64Array => new Float64Array(4));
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
    if (work[row] > 0 || waitsForAutograd) sumsNs[id] += workNs(row);
  }
  const totals = names.map((id) => ({
    name: strings.get(id),
    count: count[id],
    hostNs: hostNs[id],
    workNs: sumsNs[id],
  }));
  return totals.sort((a, b) => Math.max(b.workNs, b.hostNs) - Math.max(a.workNs, a.hostNs));
}
