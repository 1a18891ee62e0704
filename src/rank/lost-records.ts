// Where the device's work was not recorded. Such time is not idle, and counts in nothing.

import { HostRole } from "../dialects/dialect.js";
import { deviceDialectOf } from "../dialects/index.js";
import { HostKind, isKernel, KERNELS } from "../model/events.js";
import type { TimeWindow } from "../model/finding.js";
import { lowerBound, NONE } from "../model/table.js";
import { max } from "../stats/descriptive.js";
import { isLinkedOf } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { roleColumn, rowsInRole } from "./host-roles.js";
import { hostRowsOfKind, hostThreadsOf } from "./host-rows.js";
import { type Intervals, spanOf, unionOf, unionOfWindows } from "./intervals.js";
import { processFactsOf } from "./process.js";
import { stepMarksOf } from "./step-marks.js";

/** A launch or two may fail, or have nothing to do. */
const LEAST_LAUNCHES = 3;
/** Clocks, and a driver that starts a queued kernel, are off by less than this. */
const SLACK_NS = 1_000_000;

export interface Losses {
  /** When the device may have worked unseen. */
  time: Intervals;
  /** When kernels were launched, and when those were of which there is no record. Ascending. */
  launchesNs: number[];
  lostLaunchesNs: number[];
  /** The job launched kernels, and none is recorded. */
  total: boolean;
}

/** From the first event to the last, on either side. */
export function traceSpanOf(facts: Facts): TimeWindow {
  const { host, device } = facts.profile;
  if (host.length + device.length === 0) return { startNs: 0, endNs: 0 };
  return {
    startNs: Math.min(host.startNs[0] ?? Infinity, device.startNs[0] ?? Infinity),
    endNs: Math.max(max(hostThreadsOf(facts).threadEndsNs), spanOf(device)?.endNs ?? -Infinity),
  };
}

/** The launches that should each have a record: not those into a graph, nor a driver's call within the runtime's. */
function realLaunches(facts: Facts): number[] {
  const { parent } = facts.profile.host;
  const roles = roleColumn(facts);
  const { Launch, GraphLaunch, CaptureBegin, CaptureEnd } = HostRole;
  let capturing = false;
  return rowsInRole(facts, Launch, GraphLaunch, CaptureBegin, CaptureEnd).filter((row) => {
    if (roles[row] === Launch || roles[row] === GraphLaunch)
      return !capturing && (parent[row] === NONE || roles[parent[row]] !== roles[row]);
    capturing = roles[row] === CaptureBegin;
    return false;
  });
}

/** The runs of launches without a record, each with the time of the next launch that has one. */
function unrecordedRuns(facts: Facts, launches: number[]): { rows: number[]; untilNs: number }[] {
  const { host, device, source, gpus } = facts.profile;
  const recorded = new Uint8Array(host.length);
  const unlaunchedNs: number[] = [];
  for (let row = 0; row < device.length; row++) {
    const launch = device.launch[row];
    if (launch === NONE) unlaunchedNs.push(device.startNs[row]);
    else recorded[launch] = recorded[host.parent[launch] === NONE ? launch : host.parent[launch]] = 1;
  }
  const marks = facts.of(stepMarksOf);
  const markStartsNs = marks.map((mark) => mark.startNs);
  const runs: { rows: number[]; untilNs: number }[] = [];
  for (let from = 0, to = 0; from < launches.length; from = ++to) {
    while (to < launches.length && !recorded[launches[to]]) to++;
    if (to - from < LEAST_LAUNCHES) continue;
    const fromNs = host.startNs[launches[from]];
    const untilNs = host.startNs[launches[to]] ?? facts.of(traceSpanOf).endNs;
    // The kernels may be there, and merely not be tied to their launches.
    if (2 * (lowerBound(unlaunchedNs, untilNs) - lowerBound(unlaunchedNs, fromNs)) >= to - from) continue;
    // In a file of several devices the launches may be another's, unless a whole step goes by.
    if (source.part !== undefined && !gpus && !(marks[lowerBound(markStartsNs, fromNs)]?.endNs <= untilNs)) continue;
    runs.push({ rows: launches.slice(from, to), untilNs });
  }
  return runs;
}

/** From the last recorded kernel to the end of a run. One that outlasts a synchronisation never got its true end. */
function timesOfRuns(facts: Facts, runs: { rows: number[]; untilNs: number }[]): TimeWindow[] {
  if (runs.length === 0) return [];
  const { host, device } = facts.profile;
  const kernels = unionOf(device, device.kind, KERNELS);
  const drains = rowsInRole(facts, HostRole.Drain);
  return runs.map(({ rows: [first], untilNs }) => {
    const last = lowerBound(kernels.startNs, untilNs) - 1;
    const drain = drains[lowerBound(drains, first)];
    const drainedNs = host.startNs[drain] + host.durationNs[drain];
    const endless =
      drainedNs <= untilNs && kernels.endNs[last] > drainedNs + SLACK_NS && kernels.startNs[last] < host.startNs[first];
    const startNs = Math.max(host.startNs[first], last < 0 || endless ? -Infinity : kernels.endNs[last]);
    return { startNs, endNs: untilNs };
  });
}

/** When its buffers are full, a profiler drops the launches too. The operators that made them go on. */
function silentSteps(facts: Facts): TimeWindow[] {
  const { host, device } = facts.profile;
  const rowsOf = ({ startNs, endNs }: TimeWindow): [number, number] => [
    lowerBound(host.startNs, startNs),
    lowerBound(host.startNs, endNs),
  ];
  const marks = facts.of(stepMarksOf);
  let call = 0;
  const silent = marks.filter(({ startNs, endNs }) => {
    if (call >= 0 && (call === 0 || host.startNs[call] < startNs))
      call = host.kind.indexOf(HostKind.Runtime, lowerBound(host.startNs, startNs));
    return call < 0 || host.startNs[call] >= endNs;
  });
  if (silent.length === 0 || silent.length === marks.length) return [];
  const launchers = new Set(device.operator.filter((row) => row !== NONE));
  const names = new Set([...launchers].map((row) => host.name[row]));
  const leastCount = Math.max(LEAST_LAUNCHES, launchers.size / (marks.length - silent.length) / 2);
  return silent.filter(
    (mark) => host.name.subarray(...rowsOf(mark)).filter((name) => names.has(name)).length >= leastCount,
  );
}

/** Where a stream's first event stays queued on an empty device, it waits for work from before the recording. */
function waitsForEarlierWork({ profile: { host, device, streams } }: Facts): TimeWindow[] {
  const windows: TimeWindow[] = [];
  const seen = new Uint8Array(streams.length);
  let busyUntilNs = -Infinity;
  for (let row = 0, unseen = streams.length; row < device.length && unseen > 0; row++) {
    const [launch, endNs] = [device.launch[row], device.startNs[row]];
    if (!seen[device.stream[row]]++) {
      unseen--;
      const startNs = Math.max(busyUntilNs, host.startNs[launch] + host.durationNs[launch]);
      if (endNs - startNs > SLACK_NS) windows.push({ startNs, endNs });
    }
    seen[device.stream[row]] = 1;
    busyUntilNs = Math.max(busyUntilNs, endNs + device.durationNs[row]);
  }
  return windows;
}

/** A file lists the host's operators first and the device's work last, so one that is cut lacks the later work. */
function afterTheCut(facts: Facts): TimeWindow {
  const { host, device } = facts.profile;
  const last = hostRowsOfKind(facts, HostKind.Operator).at(-1) ?? host.length - 1;
  const startNs = spanOf(device)?.endNs ?? host.startNs[last] + host.durationNs[last];
  return { startNs, endNs: facts.of(traceSpanOf).endNs };
}

export function lossesOf(facts: Facts): Losses {
  // A GPU's host launches the other GPUs' kernels too, and its first kernel may wait for theirs.
  const process = processFactsOf(facts);
  if (process) return process.of(lossesOf);
  const { profile } = facts;
  const { host, device, meta, notices, kernelsKnown } = profile;
  const isCut = kernelsKnown && notices.some(({ code }) => code === "cut-short");
  const lacksPart = isCut || notices.some(({ code }) => code === "lost-records");
  const launches = facts.ofHost(realLaunches);
  const total =
    !device.kind.some(isKernel) && (launches.length >= LEAST_LAUNCHES || (lacksPart && meta.vendor !== "cpu"));
  // Some profilers tie kernels to operators, and record no launch at all.
  const tells = !total && launches.length > 0 && deviceDialectOf(profile).launchesAreComplete && facts.of(isLinkedOf);
  const runs = tells ? unrecordedRuns(facts, launches) : [];
  const windows = [
    ...(total ? [facts.of(traceSpanOf)] : []),
    ...(isCut ? [afterTheCut(facts)] : []),
    ...(tells ? [...timesOfRuns(facts, runs), ...silentSteps(facts), ...waitsForEarlierWork(facts)] : []),
  ];
  const timesOf = (rows: number[]): number[] => rows.map((row) => host.startNs[row]);
  return {
    time: unionOfWindows(windows),
    launchesNs: runs.length > 0 ? timesOf(launches) : [],
    lostLaunchesNs: timesOf(runs.flatMap(({ rows }) => rows)),
    total,
  };
}
