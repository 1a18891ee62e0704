// Why the device is idle. A gap is judged by the event that ends it, and by what the host does meanwhile.

import { HostRole } from "../dialects/dialect.js";
import { deviceDialectOf } from "../dialects/index.js";
import type { Cause } from "../model/causes.js";
import { KERNELS, MOVES } from "../model/events.js";
import { lowerBound, lowerBoundNear, NONE } from "../model/table.js";
import { busyKindsOf, busyOf } from "./busy.js";
import { isLinkedOf, launchersOf, launchTimes } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { firstUseRowsOf } from "./first-use.js";
import { blockingRolesOf, rowsInRole } from "./host-roles.js";
import { gcRowsOf } from "./host-rows.js";
import { Collector, coveredNs, type Intervals, intersect, subtract, unionOf, unionOfRows, unite } from "./intervals.js";
import { hostCollectiveTimeOf } from "./own-pauses.js";
import { processFactsOf } from "./process.js";

/** Queued kernels follow each other within this; a longer gap means that the next one waits for something. */
const BACK_TO_BACK_NS = 30_000;
/** A longer time between two launches is not the cost of dispatching an operator. */
const LONGEST_DISPATCH_NS = 2_000_000;

export interface IdleCause {
  cause: Cause;
  /** When it holds; null for always. */
  time: Intervals | null;
  /** Whose rows own it. */
  side: "host" | "device";
  ownerAt(startNs: number, endNs: number): number;
}

/** The idle time in which the next event has been launched already, or is not known to have a launch. */
function deviceGaps(facts: Facts): Record<"backToBack" | "dependency" | "latency" | "unattributed", Collector> {
  const { startNs: startsNs, durationNs, kind, length } = facts.profile.device;
  const { host } = facts.profile;
  const launchers = facts.whole.of(launchersOf);
  const busyKinds = busyKindsOf(facts.profile);
  const [backToBack, dependency, latency, unattributed] = [0, 1, 2, 3].map(() => new Collector(length));
  let busyUntilNs = -Number.MAX_VALUE;
  for (let row = 0; row < length; row++) {
    if (((busyKinds >> kind[row]) & 1) === 0) continue;
    const startNs = startsNs[row];
    if (startNs > busyUntilNs) {
      const launcher = launchers[row];
      const launchedNs = launcher === NONE ? startsNs[0] : host.startNs[launcher];
      const isQueued = launcher !== NONE && launchedNs + host.durationNs[launcher] <= busyUntilNs;
      const queued = startNs - busyUntilNs < BACK_TO_BACK_NS ? backToBack : dependency;
      (launcher === NONE ? unattributed : isQueued ? queued : latency).add(Math.max(busyUntilNs, launchedNs), startNs);
    }
    busyUntilNs = Math.max(busyUntilNs, startNs + durationNs[row]);
  }
  return { backToBack, dependency, latency, unattributed };
}

function during({ profile: { host } }: Facts, cause: Cause, rows: number[]): IdleCause & { time: Intervals } {
  let reachNs = -Infinity;
  // The first row that reaches past a time is the outermost one at work then.
  const reachesNs = rows.map((row) => {
    reachNs = Math.max(reachNs, host.startNs[row] + host.durationNs[row]);
    return reachNs;
  });
  const ownerAt = (startNs: number): number => rows[lowerBound(reachesNs, startNs + 0.5)];
  return { cause, time: unionOfRows(host, rows), side: "host", ownerAt };
}

/** What the host does that has a cause of its own. Where two meet, the first counts. */
export function hostCausesOf(facts: Facts): (IdleCause & { time: Intervals })[] {
  const inRole = (cause: Cause, ...roles: number[]) => during(facts, cause, rowsInRole(facts, ...roles));
  return [
    during(facts, "gc", facts.of(gcRowsOf)),
    inRole("dataLoader", HostRole.DataLoader),
    inRole("compile", HostRole.Compile),
    during(facts, "firstUse", facts.whole.of(firstUseRowsOf)),
    inRole("allocation", HostRole.Allocation, HostRole.Release, HostRole.DrainingRelease),
    { ...inRole("hostCollective", HostRole.HostCollective), time: facts.of(hostCollectiveTimeOf) },
  ];
}

/** When any GPU of a process has work running or queued. */
function workingTimeOf(process: Facts): Intervals {
  const { backToBack, dependency } = deviceGaps(process);
  return unite(process.of(busyOf).all, unite(backToBack.build(), dependency.build()));
}

/** When the host waits for another GPU of its process. */
function blockedElsewhereOf(facts: Facts): Intervals {
  const blocked = unionOfRows(facts.profile.host, rowsInRole(facts, ...facts.of(blockingRolesOf)));
  return intersect(subtract(blocked, facts.of(busyOf).all), (processFactsOf(facts) ?? facts).of(workingTimeOf));
}

/**
 * A gap is a wait for the process's other GPUs for as long as they work, up to the last sign of waiting: the start of an
 * event that had been queued, or the end of the host's wait for them. What the host does before that is hidden.
 */
function otherGpuTime(facts: Facts, process: Facts): Intervals {
  const { device, host } = facts.profile;
  const launchers = facts.whole.of(launchersOf);
  const [working, blocked] = [process.of(workingTimeOf), facts.of(blockedElsewhereOf)];
  const { all: busy } = facts.of(busyOf);
  const waits = new Collector();
  for (let gap = 0, row = 0; gap <= busy.length; gap++) {
    const fromNs = gap > 0 ? busy.endNs[gap - 1] : -Number.MAX_VALUE;
    const untilNs = gap < busy.length ? busy.startNs[gap] : Number.MAX_VALUE;
    if (untilNs - fromNs < BACK_TO_BACK_NS) continue;
    row = lowerBoundNear(device.startNs, untilNs, row);
    const launcher = launchers[row] ?? NONE;
    const launchedNs = launcher === NONE ? untilNs : host.startNs[launcher] + host.durationNs[launcher];
    if (untilNs - launchedNs >= BACK_TO_BACK_NS) waits.add(fromNs, untilNs);
    else waits.add(fromNs, blocked.endNs[lowerBound(blocked.startNs, untilNs) - 1] ?? fromNs);
  }
  return intersect(waits.build(), working);
}

/** When the host goes from one launch to the next, with no other known cause in between. */
export function dispatchTimeOf(facts: Facts): Intervals {
  const process = processFactsOf(facts);
  if (process) return subtract(process.of(dispatchTimeOf), facts.of(blockedElsewhereOf));
  const timesNs = launchTimes(facts, KERNELS | MOVES);
  const busy = facts.of(busyOf).all;
  const dense = new Collector();
  for (let index = 1; index < timesNs.length; index++) {
    // The host may spend most of a long gap waiting for the device, so only the idle part counts.
    const gapNs = timesNs[index] - timesNs[index - 1];
    if (
      gapNs <= LONGEST_DISPATCH_NS ||
      gapNs - coveredNs(busy, timesNs[index - 1], timesNs[index]) <= LONGEST_DISPATCH_NS
    )
      dense.add(timesNs[index - 1], timesNs[index]);
  }
  return facts.of(hostCausesOf).reduce((rest, { time }) => subtract(rest, time), dense.build());
}

/** In order: each takes the idle time that those before it leave. What all leave is the host's own. */
export function idleCausesOf(facts: Facts): IdleCause[] {
  const { profile } = facts;
  const { device } = profile;
  if (device.length === 0) return facts.of(hostCausesOf);

  let near = 0;
  const startingAt = (timeNs: number): number => {
    near = lowerBoundNear(device.startNs, timeNs, near);
    return Math.min(device.length - 1, near);
  };
  const awaiting = (cause: Cause, time: Intervals | null): IdleCause => ({
    cause,
    time,
    side: "device",
    ownerAt: (_, endNs) => startingAt(endNs),
  });
  const copying: IdleCause = {
    cause: "freeCopies",
    time: unionOf(device, device.kind, ~busyKindsOf(profile)),
    side: "device",
    ownerAt: startingAt,
  };
  if (!facts.of(isLinkedOf)) return [copying, awaiting("idle", null)];
  // Where another thread makes the calls, it is the operator that waits.
  const blocking = new Set([
    ...facts.of(blockingRolesOf),
    ...(deviceDialectOf(profile).launchesFromQueue ? [HostRole.Fetch] : []),
  ]);
  const { backToBack, dependency, unattributed, latency } = deviceGaps(facts);
  const process = processFactsOf(facts);
  return [
    copying,
    ...(process ? [awaiting("otherGpu", otherGpuTime(facts, process))] : []),
    awaiting("backToBack", backToBack.build()),
    awaiting("dependency", dependency.build()),
    awaiting("unattributed", unattributed.build()),
    ...facts.of(hostCausesOf),
    awaiting("dispatch", unite(latency.build(), facts.of(dispatchTimeOf))),
    during(facts, "blocked", rowsInRole(facts, ...blocking)),
  ];
}
