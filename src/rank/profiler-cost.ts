// What the profiler adds to the host's time, as far as the trace itself shows.

import { gatherDoubles } from "../model/columns.js";
import { type HostEvents, HostKind } from "../model/events.js";
import { lowerBound } from "../model/table.js";
import type { Facts } from "./facts.js";
import { hostCount, hostRowsOfKind } from "./host-rows.js";
import { Collector, type Intervals } from "./intervals.js";

/** So many frames in a row average out the clock's steps. */
const RUN_LENGTH = 16;
/** The densest runs are those of calls that do next to nothing. */
const DENSE_QUANTILE = 0.02;
/** Where even those are slower than this, they do real work. */
const MOST_FRAME_COST_NS = 1000;

interface Tracer {
  /** What it adds for each frame. */
  frameNs: number;
  /** When each frame begins. */
  startsNs: Float64Array;
}

function tracerOf(facts: Facts): Tracer {
  const startsNs = gatherDoubles(facts.profile.host.startNs, new Uint32Array(hostRowsOfKind(facts, HostKind.Python)));
  const count = startsNs.length;
  const runsNs = new Float64Array(Math.max(0, Math.floor((count - 1) / RUN_LENGTH)))
    .map((_, run) => startsNs[(run + 1) * RUN_LENGTH] - startsNs[run * RUN_LENGTH])
    .sort();
  const frameNs = (runsNs[Math.floor(DENSE_QUANTILE * runsNs.length)] ?? 0) / RUN_LENGTH;
  return { frameNs: Math.min(MOST_FRAME_COST_NS, frameNs), startsNs };
}

/** How much of a time is the Python tracer's own, and would not be there without the profiler. */
export function tracerNs(facts: Facts, fromNs: number, toNs: number): number {
  const { frameNs, startsNs } = facts.ofHost(tracerOf);
  return Math.min(toNs - fromNs, frameNs * (lowerBound(startsNs, toNs) - lowerBound(startsNs, fromNs)));
}

/** An operator that takes longer than this to call its first inner one does real work first. */
const LONGEST_ENTRY_NS = 8192;
const ENTRY_BIN_NS = 16;
/** Fewer entries than this say nothing of the profiler. */
const LEAST_ENTRIES = 50;

/** How often each time lies between the start of an operator and that of its first inner one. */
function entryCounts({ kind, parent, startNs, length }: HostEvents): Uint32Array {
  const counts = new Uint32Array(LONGEST_ENTRY_NS / ENTRY_BIN_NS);
  for (let row = 1; row < length; row++) {
    if (parent[row] !== row - 1 || kind[row] !== HostKind.Operator || kind[row - 1] !== HostKind.Operator) continue;
    const entryNs = startNs[row] - startNs[row - 1];
    if (entryNs < LONGEST_ENTRY_NS) counts[(entryNs / ENTRY_BIN_NS) | 0]++;
  }
  return counts;
}

/**
 * The least that the profiler adds to each operator. Most operators with an inner one call it at once, so the shorter
 * half of those times is little but the opening of a record. `npm run bench -- profiler-cost` checks it.
 */
export function operatorCostOf(facts: Facts): number {
  if (hostCount(facts, HostKind.Operator) < LEAST_ENTRIES) return 0;
  const counts = entryCounts(facts.profile.host);
  const half = counts.reduce((all, count) => all + count) / 2;
  if (2 * half < LEAST_ENTRIES) return 0;
  let totalNs = 0;
  for (let bin = 0, left = half; left > 0; left -= counts[bin++]) {
    totalNs += Math.min(left, counts[bin]) * bin * ENTRY_BIN_NS;
  }
  return Math.round(totalNs / half);
}

/** Events that begin within this time of each other share one interval, so that a replay handles few. */
const BURST_NS = 50_000;

/** The cost of each burst of events lies at its start. What does not fit there is put off. */
function bursts(host: HostEvents, threadCount: number, frameNs: number, operatorNs: number): Intervals {
  const { kind, thread, startNs, durationNs, length } = host;
  const time = new Collector();
  // Threads pay side by side, so a burst costs what its dearest thread pays.
  const paidNs = new Float64Array(threadCount);
  const paidFromNs = new Float64Array(threadCount).fill(-Infinity);
  let [fromNs, burstNs, endNs] = [-Infinity, 0, -Infinity];
  for (let row = 0; row < length; row++) {
    let costNs = 0;
    if (kind[row] === HostKind.Python) costNs = frameNs;
    else if (kind[row] === HostKind.Operator) costNs = operatorNs;
    // A runtime call is taken to cost as much as an operator, unless it is over sooner.
    else if (kind[row] === HostKind.Runtime) costNs = Math.min(operatorNs, durationNs[row]);
    if (costNs === 0) continue;
    if (startNs[row] >= fromNs + BURST_NS) {
      endNs = Math.max(fromNs, endNs) + burstNs;
      time.add(fromNs, endNs);
      fromNs = startNs[row];
      burstNs = 0;
    }
    const own = thread[row];
    paidNs[own] = costNs + (paidFromNs[own] === fromNs ? paidNs[own] : 0);
    paidFromNs[own] = fromNs;
    burstNs = Math.max(burstNs, paidNs[own]);
  }
  time.add(fromNs, Math.max(fromNs, endNs) + burstNs);
  return time.build();
}

function costOf(facts: Facts, operatorNs: number): Intervals {
  const { host, threads } = facts.profile;
  const { frameNs } = facts.ofHost(tracerOf);
  return frameNs + operatorNs > 0 ? bursts(host, threads.length, frameNs, operatorNs) : new Collector().build();
}

/** The Python tracer's own time on the host. */
export function tracerTimeOf(facts: Facts): Intervals {
  return costOf(facts, 0);
}

/** That, and the profiler's time for operators and runtime calls. */
export function profilerTimeOf(facts: Facts): Intervals {
  return costOf(facts, facts.ofHost(operatorCostOf));
}
