// From a launch to the start of its work: how long that takes, and how much work waits meanwhile.

import { HostRole } from "../dialects/dialect.js";
import type { Point } from "../model/blocks.js";
import { gatherDoubles, lookUp } from "../model/columns.js";
import { inTimeOrder } from "../model/order.js";
import { NONE } from "../model/table.js";
import type { Facts } from "./facts.js";
import { roleColumn } from "./host-roles.js";
import { PeakSeries } from "./peak-series.js";
import { stepsOf } from "./steps.js";
import { steadyFlagsOf } from "./work.js";

export const SLOW_CALL_NS = 50_000;
export const LONG_DELAY_NS = 100_000;
/** About this many launches fill CUDA's queue, and the next one blocks. */
export const FULL_QUEUE = 1024;

export interface Queue {
  stream: number;
  launchCount: number;
  /** Launches that have not started yet, as each new launch finds it, itself included. */
  meanDepth: number;
  maxDepth: number;
  fullCount: number;
  depths: Point[];
}

/** Of the steps after warm-up. A graph launch counts once, with its first kernel on each stream. */
export interface Launches {
  callsNs: Float64Array;
  /** From the end of the call to the start on the device; 0 if that came first. */
  delaysNs: Float64Array;
  /** From the start of an operator to its first launch. */
  leadsNs: Float64Array;
  /** Launches that take longer than the work they start. */
  outlastingCount: number;
  /** In the whole file: device events whose launch was not recorded. */
  unattributedCount: number;
  /** Busiest first. */
  queues: Queue[];
}

/** `rows` are a stream's, in order of start. */
function queueOf(facts: Facts, stream: number, rows: number[]): Queue {
  const { host, device } = facts.profile;
  const launches = lookUp(device.launch, new Int32Array(rows));
  const launchedNs = inTimeOrder(gatherDoubles(host.startNs, new Uint32Array(launches.buffer)));
  const { steady } = facts.of(stepsOf);
  const series = new PeakSeries({ startNs: steady[0].startNs, endNs: steady[steady.length - 1].endNs });
  let [started, depthSum, maxDepth, fullCount] = [0, 0, 0, 0];
  for (let index = 0; index < rows.length; index++) {
    // Only earlier launches can have started, whatever the two clocks say.
    while (started < index && device.startNs[rows[started]] <= launchedNs[index]) started++;
    const depth = index + 1 - started;
    depthSum += depth;
    if (depth > maxDepth) maxDepth = depth;
    if (depth >= FULL_QUEUE) fullCount++;
    series.add(launchedNs[index], depth);
  }
  const meanDepth = depthSum / rows.length;
  return { stream, launchCount: rows.length, meanDepth, maxDepth, fullCount, depths: series.points() };
}

function unattributedIn(launches: Int32Array): number {
  let count = 0;
  for (let row = launches.indexOf(NONE); row >= 0; row = launches.indexOf(NONE, row + 1)) count++;
  return count;
}

export function launchesOf(facts: Facts): Launches {
  const { host, device, streams } = facts.profile;
  const steady = facts.of(steadyFlagsOf).device;
  const [callsNs, delaysNs, leadsNs] = [0, 1, 2].map(() => new Float64Array(device.length));
  const byStream: number[][] = streams.map(() => []);
  const lastLaunch = new Int32Array(streams.length).fill(NONE);
  const hasLaunched = new Uint8Array(host.length);
  const roles = roleColumn(facts);
  let [count, leadCount, outlastingCount] = [0, 0, 0];
  for (let row = 0; row < device.length; row++) {
    const launch = device.launch[row];
    const stream = device.stream[row];
    if (launch === NONE || !steady[row] || launch === lastLaunch[stream]) continue;
    lastLaunch[stream] = launch;
    byStream[stream].push(row);
    const callNs = host.durationNs[launch];
    callsNs[count] = callNs;
    delaysNs[count++] = Math.max(0, device.startNs[row] - host.startNs[launch] - callNs);
    if (device.durationNs[row] < callNs && roles[launch] !== HostRole.GraphLaunch) outlastingCount++;
    const operator = device.operator[row];
    if (operator === NONE || hasLaunched[operator]) continue;
    hasLaunched[operator] = 1;
    leadsNs[leadCount++] = Math.max(0, host.startNs[launch] - host.startNs[operator]);
  }
  return {
    callsNs: callsNs.subarray(0, count),
    delaysNs: delaysNs.subarray(0, count),
    leadsNs: leadsNs.subarray(0, leadCount),
    outlastingCount,
    unattributedCount: unattributedIn(device.launch),
    queues: byStream
      .flatMap((rows, stream) => (rows.length > 0 ? [queueOf(facts, stream, rows)] : []))
      .sort((a, b) => b.launchCount - a.launchCount),
  };
}
