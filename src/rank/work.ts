// The work of the steps after warm-up, and the host events that it is charged to.
// It is the device's time; in a profile without device events, the time that operators spend in themselves.

import { deviceDialectOf } from "../dialects/index.js";
import { pytorchNames } from "../dialects/pytorch.js";
import { maskOf, rowsLabelled } from "../model/columns.js";
import { type HostEvents, HostKind } from "../model/events.js";
import type { TimeWindow } from "../model/finding.js";
import { lowerBound, lowerBoundNear, NONE, rowsWhere } from "../model/table.js";
import { busyKindsOf } from "./busy.js";
import { issuerOf, issuersOf, launchersOf } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { labelsByName } from "./host-rows.js";
import { type Intervals, unionOfWindows } from "./intervals.js";
import { callersColumn } from "./source.js";
import { stepsOf } from "./steps.js";

function startingIn(startNs: Float64Array, windows: TimeWindow[]): Uint8Array {
  const flags = new Uint8Array(startNs.length);
  for (let at = 0, to = 0; at < windows.length; at++) {
    const from = lowerBoundNear(startNs, windows[at].startNs, to);
    to = lowerBoundNear(startNs, windows[at].endNs, from);
    flags.fill(1, from, to);
  }
  return flags;
}

/** 1 for each row that starts in a step after warm-up. For passes over a whole table. */
export function steadyFlagsOf(facts: Facts): Record<"host" | "device", Uint8Array> {
  const { host, device } = facts.profile;
  const { steady } = facts.of(stepsOf);
  const flags = {
    host: startingIn(host.startNs, steady),
    device: startingIn(
      device.startNs,
      steady.map((step) => step.device),
    ),
  };
  // Work that is not counted as busy sets no step's bounds, and can lie outside those of the step that asked for it.
  const issuers = facts.whole.of(issuersOf);
  for (const row of rowsLabelled(device.kind, ~busyKindsOf(facts.profile))) {
    if (issuers[row] !== NONE) flags.device[row] = flags.host[issuers[row]];
  }
  return flags;
}

/** The time of the steps after warm-up, as the ledger has it. */
export function steadyTimeOf(facts: Facts): Intervals {
  return unionOfWindows(facts.of(stepsOf).steady.map((step) => step.window));
}

/** The innermost event around a host row that is of its own kind, or `NONE`. */
export function outerOfKind({ kind, parent }: HostEvents, row: number): number {
  let outer = parent[row];
  while (outer !== NONE && kind[outer] !== kind[row]) outer = parent[outer];
  return outer;
}

/** For each row of one `HostKind`, its duration less that of those of its kind in it; 0 for other rows. */
export function selfTimesIn(host: HostEvents, wanted: number): Float64Array {
  const { kind, parent, durationNs, length } = host;
  const selfNs = new Float64Array(length);
  for (let row = 0; row < length; row++) {
    if (kind[row] !== wanted) continue;
    selfNs[row] = durationNs[row];
    const outer = parent[row] === NONE || kind[parent[row]] === wanted ? parent[row] : outerOfKind(host, row);
    if (outer !== NONE) selfNs[outer] = Math.max(0, selfNs[outer] - durationNs[row]);
  }
  return selfNs;
}

/** Of the operators. */
export function selfTimesOf(facts: Facts): Float64Array {
  return facts.ofHost(findSelfTimes);
}

function findSelfTimes({ profile }: Facts): Float64Array {
  return selfTimesIn(profile.host, HostKind.Operator);
}

export interface Work {
  side: "host" | "device";
  /** The host rows that are charged, and by the same index how much. A row may come several times. */
  rows: Int32Array;
  timesNs: Float64Array;
  /** Device time whose launch was not recorded. */
  unattributedNs: number;
  /** With the unattributed time. A sum, so streams that run side by side count twice. */
  totalNs: number;
}

export function workOf(facts: Facts): Work {
  const { profile } = facts;
  const side = profile.device.length > 0 ? "device" : "host";
  const steady = facts.of(steadyFlagsOf)[side];
  const ownNs = side === "device" ? profile.device.durationNs : facts.of(selfTimesOf);
  const rows = new Int32Array(steady.length);
  const timesNs = new Float64Array(steady.length);
  const issuers = facts.whole.of(issuersOf);
  let count = 0;
  let unattributedNs = 0;
  let totalNs = 0;
  for (let row = 0; row < steady.length; row++) {
    if (!steady[row] || ownNs[row] === 0) continue;
    const charged = side === "device" ? issuers[row] : row;
    totalNs += ownNs[row];
    if (charged === NONE) unattributedNs += ownNs[row];
    else {
      rows[count] = charged;
      timesNs[count++] = ownNs[row];
    }
  }
  return { side, rows: rows.subarray(0, count), timesNs: timesNs.subarray(0, count), unattributedNs, totalNs };
}

/** By device row, the innermost host row that it is launched within. */
export function workOwnersOf(facts: Facts): Int32Array {
  // A range can lie between an operator and its launch. A launch from a queue cannot always be traced to it.
  return facts.whole.of(deviceDialectOf(facts.profile).launchesFromQueue ? issuersOf : launchersOf);
}

function addToCallers(amounts: Float64Array, callers: Int32Array): void {
  for (let row = amounts.length - 1; row > 0; row--) {
    if (amounts[row] > 0 && callers[row] !== NONE) amounts[callers[row]] += amounts[row];
  }
}

/** Adds to each host row's amount those of the device rows that it launches, and of all that it calls. */
export function summedUp(facts: Facts, amounts: Float64Array, amountOf: (deviceRow: number) => number): Float64Array {
  const owners = workOwnersOf(facts);
  for (let row = 0; row < owners.length; row++) if (owners[row] !== NONE) amounts[owners[row]] += amountOf(row);
  addToCallers(amounts, callersColumn(facts));
  return amounts;
}

/** For each host row, the work charged to it or to anything that it calls. */
export function inclusiveWorkOf(facts: Facts): Float64Array {
  const { host, device } = facts.profile;
  const steady = facts.of(steadyFlagsOf).device;
  const ownNs = device.length > 0 ? new Float64Array(host.length) : facts.of(selfTimesOf).slice();
  return summedUp(facts, ownNs, (row) => steady[row] * device.durationNs[row]);
}

/** Each of these takes eight bytes for every host event. */
export function forgetHostTimes(facts: Facts): void {
  facts.forget(selfTimesOf, findSelfTimes, inclusiveWorkOf);
}

/** The device rows that the host asks for in some time. */
export function launchedIn({ profile }: Facts, time: Intervals): number[] {
  return rowsWhere(time.length > 0 ? profile.device.length : 0, (row) => {
    const atNs = profile.host.startNs[issuerOf(profile, row)];
    return atNs >= time.startNs[lowerBound(time.endNs, atNs + 0.5)];
  });
}

/** The native operators that the program calls itself, in order of start. */
export function outermostOperatorsOf(facts: Facts): Int32Array {
  return facts.ofHost(findOutermostOperators);
}

function findOutermostOperators(facts: Facts): Int32Array {
  const { startNs, durationNs, thread, length } = facts.profile.host;
  const isNative = labelsByName(facts, maskOf(HostKind.Operator), (name) => pytorchNames.native.test(name));
  const untilNs = new Float64Array(facts.profile.threads.length).fill(-Infinity);
  const rows = new Int32Array(length);
  let count = 0;
  for (let row = 0; row < length; row++) {
    if (isNative[row] === 0 || startNs[row] < untilNs[thread[row]]) continue;
    untilNs[thread[row]] = startNs[row] + durationNs[row];
    rows[count++] = row;
  }
  return rows.slice(0, count);
}
