// The calls in which the host waits for the device, and which of them are the user's to drop.

import { HostRole } from "../../dialects/dialect.js";
import { maskOf, rowsLabelled } from "../../model/columns.js";
import { DeviceKind } from "../../model/events.js";
import { lowerBound, NONE } from "../../model/table.js";
import { launcherOf, launchTimes } from "../../rank/device-steps.js";
import type { Facts } from "../../rank/facts.js";
import { blockingRolesOf, roleColumn, rowsInRole } from "../../rank/host-roles.js";
import { pageableRowsOf } from "../../rank/pageable.js";
import { passesOf } from "../../rank/passes.js";
import { libraryTestOf, userCallOf } from "../../rank/source.js";
import { stepsOf } from "../../rank/steps.js";
import { workloadOf } from "../../rank/workload.js";
import { recordedWith } from "../recording.js";
import { syncsAfterLaunches } from "./sync-stream.js";

/** An operator that stands in for an unrecorded call and returns sooner than this had its tensor on the host. */
export const LEAST_FETCH_NS = 200_000;
/** A graph can still be captured of a part of the step with this share of its launches and no read among them. */
const GRAPHED_SHARE = 0.8;

function callsOf(facts: Facts, rows: number[]): number[] {
  return rows.filter((row) => row !== NONE).map((row) => userCallOf(facts, row));
}

/** The calls behind the copies whose name fits. */
function copyCalls(facts: Facts, fits: (name: string) => boolean, among?: number[]): number[] {
  const { profile } = facts;
  const { device, strings } = profile;
  const named = strings.memo(fits);
  const copies = among ?? rowsLabelled(device.kind, maskOf(DeviceKind.Copy));
  const launchers = copies.filter((row) => named(device.name[row])).map((row) => launcherOf(profile, row));
  return callsOf(facts, launchers);
}

/** All calls that wait for the device, but for blocking launches and large pageable uploads, which have their own checks. */
export function blockingCalls(facts: Facts, leastFetchNs: number): number[] {
  const { host } = facts.profile;
  const roles = roleColumn(facts);
  const forced = new Set(facts.of(syncsAfterLaunches)?.rows);
  const waiting = facts.of(blockingRolesOf).filter((role) => role !== HostRole.DrainingRelease);
  const named = rowsInRole(facts, ...waiting).filter((row) =>
    roles[row] === HostRole.Fetch ? host.durationNs[row] >= leastFetchNs : !forced.has(row),
  );
  // The profiler synchronises when it stops.
  if (facts.of(stepsOf).source !== "marked" && roles[named.at(-1) ?? NONE] === HostRole.Drain) named.pop();
  const toPageable = (name: string): boolean => name.includes("-> Pageable");
  const calls = new Set([...callsOf(facts, named), ...copyCalls(facts, toPageable)]);
  for (const call of copyCalls(facts, (name) => !toPageable(name), facts.of(pageableRowsOf))) calls.delete(call);
  // A call that the runtime makes on behalf of another is not a second wait.
  return [...calls].filter((row) => !calls.has(host.parent[row])).sort((a, b) => a - b);
}

/** The blocking calls that bring a value to the host, whoever makes them. */
export function readsOf(facts: Facts): number[] {
  const { host, strings } = facts.profile;
  // ROCm can misname a copy's direction, so the operator counts too.
  const isScalar = strings.memo((name) => /^aten::(item|is_nonzero|_local_scalar_dense)$/.test(name));
  const downloads = new Set(copyCalls(facts, (name) => name.includes("DtoH")));
  return blockingCalls(facts, LEAST_FETCH_NS).filter((row) => downloads.has(row) || isScalar(host.name[row]));
}

/** When the host launches each kernel that computes, in order. */
function launchTimesOf(facts: Facts): Float64Array {
  return launchTimes(facts, maskOf(DeviceKind.Compute));
}

/** Whether reads cut most steps into parts, none of which is nearly the whole step. A graph cannot hold a read. */
export function readsBackMidStep(facts: Facts): boolean {
  const launchesNs = facts.of(launchTimesOf);
  const readsNs = facts.of(readsOf).map((row) => facts.profile.host.startNs[row]);
  const { steady } = facts.of(stepsOf);
  const cut = steady.filter(({ startNs, endNs }) => {
    const within = readsNs.slice(lowerBound(readsNs, startNs), lowerBound(readsNs, endNs));
    if (within.length === 0) return false;
    const before = [startNs, ...within, endNs].map((timeNs) => lowerBound(launchesNs, timeNs));
    const least = GRAPHED_SHARE * (before[before.length - 1] - before[0]);
    return before.slice(1).every((count, at) => count - before[at] < least);
  });
  return 2 * cut.length > steady.length;
}

/**
 * Tells the calls that the user cannot drop: those of a library or an engine, and the last wait of a request, which is
 * for its result. A request's first wait, before it has launched anything, is for the result of the one before.
 */
export function neededTestOf(facts: Facts): (call: number) => boolean {
  const { host } = facts.profile;
  const { task, loops, engine } = facts.of(workloadOf);
  const steps = facts.of(stepsOf).all;
  // Without stacks, nothing tells the reads of a library's loop over tokens from the user's.
  const generates =
    !recordedWith(facts, "stacks") && facts.whole.of(passesOf).marks.some(({ batch }) => batch?.kind === "decode");
  if (engine || generates) return () => true;
  const inLibrary = facts.of(libraryTestOf);
  if (loops && task !== "inference") return inLibrary;
  const launchesNs = facts.of(launchTimesOf);
  const endsNs = steps.map((step) => step.endNs);
  const stepOf = (call: number): number => Math.min(steps.length - 1, lowerBound(endsNs, host.startNs[call] + 0.5));
  const calls = blockingCalls(facts, LEAST_FETCH_NS);
  const edges = new Set<number>();
  // The first wait after a step's last launch takes the time; any others find the device idle.
  const hasResult = new Set<number>();
  for (const call of calls) {
    const index = stepOf(call);
    const { startNs, endNs } = steps[index];
    const [first, now, last] = [startNs, host.startNs[call], endNs].map((timeNs) => lowerBound(launchesNs, timeNs));
    if (now === last && !hasResult.has(index)) {
      hasResult.add(index);
      edges.add(call);
    } else if (!loops && call === calls[0] && now === first) edges.add(call);
  }
  return (call) => edges.has(call) || inLibrary(call);
}
