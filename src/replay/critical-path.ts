// The chain of events that sets the length of the steps: only work on it can win time back.

import type { Cause, CauseTimes } from "../model/causes.js";
import { causes, meanTimes } from "../model/causes.js";
import { maskOf, rowsLabelled } from "../model/columns.js";
import { HostKind } from "../model/events.js";
import type { TimeWindow } from "../model/finding.js";
import { lowerBound, NONE } from "../model/table.js";
import { busyOf } from "../rank/busy.js";
import { mainStreamOf } from "../rank/device-steps.js";
import type { Facts } from "../rank/facts.js";
import { dispatchTimeOf, hostCausesOf } from "../rank/idle-causes.js";
import { coveredNs, type Intervals, intersect, subtract, totalNs, unionOfWindows } from "../rank/intervals.js";
import { kernelClassesOf } from "../rank/kernel-class.js";
import { classCauses } from "../rank/ledger.js";
import { lossesOf } from "../rank/lost-records.js";
import { stepsOf } from "../rank/steps.js";
import { ThreadRole, threadRolesOf } from "../rank/thread-roles.js";
import { sum } from "../stats/descriptive.js";
import type { StepGraph } from "./build.js";
import { EdgeKind } from "./graph.js";
import { processRunOf } from "./process.js";
import { pacingSideOf, stepGraphOf } from "./run-graph.js";

export interface CriticalPath {
  /** Ascending. Host rows leave out frames and step marks. */
  hostRows: number[];
  deviceRows: number[];
  /** The path's time in the mean step. They add up to it. */
  causesNs: CauseTimes;
}

/** The node at which the device finishes the last step; `NONE` if it has no work. */
function lastDeviceEnd(facts: Facts, { nodes, steps, deviceRows, deviceEnds, deviceSlots }: StepGraph): number {
  const { stream } = facts.profile.device;
  const mainStream = facts.of(mainStreamOf);
  let last = NONE;
  // Of two that end together, the first counts.
  for (let index = deviceEnds.length - 1; index >= 0; index--) {
    const end = deviceEnds[index];
    if (last !== NONE && nodes.timeNs[end] < nodes.timeNs[last]) continue;
    const slot = deviceSlots[index];
    if (slot === steps.length || (slot !== NONE && stream[deviceRows[index]] === mainStream)) last = end;
  }
  return last;
}

/** Visits the edges that held the last step's end back, latest first, each with its time within the steps. */
function walkBack(facts: Facts, graph: StepGraph, visit: (edge: number, startNs: number, endNs: number) => void): void {
  const { nodes, edges, steps, bounds } = graph;
  const lastOnDevice = facts.of(pacingSideOf) === "device" ? lastDeviceEnd(facts, graph) : NONE;
  const fromNs = lastOnDevice === NONE ? steps[0].startNs : steps[0].device.startNs;
  let node = lastOnDevice === NONE ? bounds[bounds.length - 1] : lastOnDevice;
  let endNs = nodes.timeNs[node];
  const readyNs = (edge: number): number => nodes.timeNs[edges.from[edge]] + edges.lengthNs[edge];
  while (node > 0 && nodes.edgeEnd[node] > nodes.edgeEnd[node - 1]) {
    let edge = nodes.edgeEnd[node - 1];
    for (let other = edge + 1; other < nodes.edgeEnd[node]; other++) {
      // On a tie, the edge whose own start is later is the one that was waited for.
      const lead = readyNs(other) - readyNs(edge) || edges.lengthNs[edge] - edges.lengthNs[other];
      if (lead > 0) edge = other;
    }
    node = edges.from[edge];
    const startNs = Math.min(endNs, Math.max(fromNs, nodes.timeNs[node]));
    visit(edge, startNs, endNs);
    endNs = startNs;
  }
}

/** The host rows that lie mostly on the path, given its time on each thread. One wholly on it stands for those within it. */
function hostRowsOn({ profile: { host } }: Facts, byThread: Intervals[], { steps }: StepGraph): number[] {
  const { startNs, durationNs, thread, kind } = host;
  const rows: number[] = [];
  const whollyUntilNs = new Float64Array(byThread.length).fill(Number.NEGATIVE_INFINITY);
  // By thread, the first stretch of the path that is not over yet.
  const next = new Uint32Array(byThread.length);
  const end = lowerBound(startNs, steps[steps.length - 1].endNs);
  for (let row = lowerBound(startNs, steps[0].startNs); row < end; row++) {
    const own = thread[row];
    if (own >= byThread.length || kind[row] === HostKind.Python || kind[row] === HostKind.Step) continue;
    const path = byThread[own];
    const endNs = startNs[row] + durationNs[row];
    if (!path || endNs <= whollyUntilNs[own]) continue;
    while (next[own] < path.length && path.endNs[next[own]] < startNs[row]) next[own]++;
    const meets = next[own] < path.length && path.startNs[next[own]] < endNs;
    const onPathNs = meets ? coveredNs(path, startNs[row], endNs, next[own]) : 0;
    if (2 * onPathNs > durationNs[row]) rows.push(row);
    if (onPathNs === durationNs[row]) whollyUntilNs[own] = endNs;
  }
  return rows;
}

/** Null where the profile has no events to replay. */
export function criticalPathOf(facts: Facts): CriticalPath | null {
  const run = facts.of(processRunOf);
  const path = run ? run.facts.of(pathThrough) : pathThrough(facts);
  if (!path) return null;
  const classes = facts.whole.of(kernelClassesOf);
  const places = classCauses.map((cause) => causes.indexOf(cause));
  const sumsNs = path.otherNs.slice();
  const deviceRows: number[] = [];
  for (const row of path.deviceRows) {
    const own = run ? lowerBound(run.ownRows, row) : row;
    const isOwn = !run || run.ownRows[own] === row;
    if (isOwn) deviceRows.push(own);
    sumsNs[isOwn ? places[classes[own]] : causes.indexOf("otherGpu")] += path.deviceNs[row];
  }
  return { hostRows: path.hostRows, deviceRows, causesNs: meanTimes(sumsNs, facts.of(stepsOf).steady.length) };
}

/** The path of a whole process, which all its GPUs share. */
interface WholePath extends Pick<CriticalPath, "hostRows" | "deviceRows"> {
  /** By device row, its time on the path; and by cause, the rest. */
  deviceNs: Float64Array;
  otherNs: Float64Array;
}

function pathThrough(facts: Facts): WholePath | null {
  const { host, device, kernelsKnown } = facts.profile;
  if (!kernelsKnown || host.length + device.length === 0 || facts.whole.of(lossesOf).total) return null;
  const graph = facts.of(stepGraphOf);
  const { steps } = graph;
  const { kind, owner } = graph.edges;
  const within = unionOfWindows(facts.of(pacingSideOf) === "device" ? steps.map((step) => step.device) : steps);
  const sumsNs = new Float64Array(causes.length);
  const [launching, queueing] = [causes.indexOf("dispatch"), causes.indexOf("backToBack")];
  const onPath = new Uint8Array(device.length);
  const deviceNs = new Float64Array(device.length);
  const windows: TimeWindow[][] = [];
  walkBack(facts, graph, (edge, startNs, endNs) => {
    if (kind[edge] === EdgeKind.Host) {
      windows[owner[edge]] ??= [];
      const later = windows[owner[edge]].at(-1);
      if (later?.startNs === endNs) later.startNs = startNs;
      else windows[owner[edge]].push({ startNs, endNs });
      return;
    }
    const timeNs = coveredNs(within, startNs, endNs);
    if (kind[edge] === EdgeKind.Device) {
      onPath[owner[edge]] = 1;
      deviceNs[owner[edge]] += timeNs;
    } else sumsNs[kind[edge] === EdgeKind.Launch ? launching : queueing] += timeNs;
  });

  const byThread = windows.map(unionOfWindows);
  const { roles } = facts.whole.of(threadRolesOf);
  const onHost: { cause: Cause; time: Intervals }[] = [
    ...facts.whole.of(hostCausesOf).filter(({ cause }) => cause !== "hostCollective"),
    device.length > 0
      ? { cause: "dispatch", time: facts.whole.of(dispatchTimeOf) }
      : { cause: "compute", time: facts.whole.of(busyOf).compute },
  ];
  byThread.forEach((path, thread) => {
    let rest = intersect(path, within);
    const communicates = roles[thread] === ThreadRole.Communicator;
    for (const { cause, time } of communicates ? [] : onHost) {
      sumsNs[causes.indexOf(cause)] += totalNs(intersect(rest, time));
      rest = subtract(rest, time);
    }
    sumsNs[causes.indexOf(communicates ? "communication" : "host")] += totalNs(rest);
  });
  // The path ends where the trace does not say what an event waited for.
  const pathNs = sum(sumsNs) + sum(deviceNs);
  sumsNs[causes.indexOf("unattributed")] += Math.max(0, sum(steps.map((step) => step.durationNs)) - pathNs);
  return {
    hostRows: hostRowsOn(facts, byThread, graph),
    deviceRows: rowsLabelled(onPath, maskOf(1)),
    deviceNs,
    otherNs: sumsNs,
  };
}
