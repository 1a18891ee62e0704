// The ledger gives every moment of every step one cause and one owner. All that says where time goes reads it.

import { HostRole } from "../dialects/dialect.js";
import { type Cause, type CauseTimes, causes, groupOf, meanTimes } from "../model/causes.js";
import { maskOf } from "../model/columns.js";
import { DeviceKind, HostKind, MOVES } from "../model/events.js";
import { lowerBoundNear, NONE, type Table, TableBuilder } from "../model/table.js";
import { busyOf } from "./busy.js";
import { earlierRowsOf } from "./earlier-work.js";
import type { Facts } from "./facts.js";
import { roleColumn } from "./host-roles.js";
import { idleCausesOf } from "./idle-causes.js";
import {
  Collector,
  type Intervals,
  intersect,
  subtract,
  type TimedEvents,
  totalNs,
  unionOfWindows,
} from "./intervals.js";
import { kernelClassesOf } from "./kernel-class.js";
import { lossesOf } from "./lost-records.js";
import { type Owner, ownersOf } from "./owners.js";
import { type Step, stepsOf } from "./steps.js";
import { steadyTimeOf } from "./work.js";

const ledgerSchema = {
  startNs: "f64",
  durationNs: "f64",
  /** An index into `Steps.all`. */
  step: "u32",
  /** An index into `causes`. */
  cause: "u8",
  /** The owner: the device row that runs or is waited for, or else the host row that is at work. Both may be `NONE`. */
  device: "row",
  host: "row",
} as const;

/** The entries of one cause are in order of time. */
export type Ledger = Table<typeof ledgerSchema>;

/** By `KernelClass`. */
export const classCauses: Cause[] = [
  "otherKernels",
  "attention",
  "convolution",
  "matmul",
  "elementwise",
  "vector",
  "tensorMove",
  "communication",
  "copies",
];

class LedgerWriter {
  readonly entries: TableBuilder<typeof ledgerSchema>;
  private readonly startsNs: Float64Array;
  private readonly endsNs: Float64Array;
  private step = 0;

  constructor(steps: Step[], expectedEntries: number) {
    this.entries = new TableBuilder(ledgerSchema, expectedEntries);
    this.startsNs = new Float64Array(steps.map(({ window }) => window.startNs));
    this.endsNs = new Float64Array(steps.map(({ window }) => window.endNs));
  }

  /** Enters a time, cut to the steps that it lies in. */
  post(fromNs: number, toNs: number, cause: number, device: number, host: number): void {
    const { startsNs, endsNs, entries } = this;
    if (!(fromNs >= startsNs[this.step] && fromNs < endsNs[this.step]))
      this.step = Math.min(endsNs.length - 1, lowerBoundNear(endsNs, fromNs, this.step));
    for (let { step } = this; step < startsNs.length && startsNs[step] < toNs; step++) {
      const startNs = Math.max(fromNs, startsNs[step]);
      const durationNs = Math.min(toNs, endsNs[step]) - startNs;
      if (durationNs <= 0) continue;
      const row = entries.add();
      const { columns } = entries;
      columns.startNs[row] = startNs;
      columns.durationNs[row] = durationNs;
      columns.step[row] = step;
      columns.cause[row] = cause;
      columns.device[row] = device;
      columns.host[row] = host;
    }
  }

  /** Shares some time among the events of a mask that fill it; where two run at once, the one that started first has it. */
  share(
    time: Intervals,
    side: "host" | "device",
    { startNs, durationNs, length }: TimedEvents,
    labels: Uint8Array,
    mask: number,
    causeOf: (row: number) => number,
  ): void {
    for (let row = 0, first = 0, countedNs = -Infinity; row < length && first < time.length; row++) {
      const endNs = startNs[row] + durationNs[row];
      if (((mask >> labels[row]) & 1) === 0 || endNs <= countedNs) continue;
      const cause = causeOf(row);
      const fromNs = Math.max(countedNs, startNs[row]);
      countedNs = endNs;
      while (first < time.length && time.endNs[first] <= fromNs) first++;
      for (let at = first; at < time.length && time.startNs[at] < endNs; at++) {
        this.post(
          Math.max(fromNs, time.startNs[at]),
          Math.min(endNs, time.endNs[at]),
          cause,
          side === "device" ? row : NONE,
          side === "host" ? row : NONE,
        );
      }
    }
  }
}

/** Compute hides communication, and both hide copies. */
function postWork(facts: Facts, writer: LedgerWriter): void {
  const { host, device } = facts.profile;
  const { compute, exposedCommunication, exposedMemory } = facts.of(busyOf);
  if (device.length === 0) {
    const roles = roleColumn(facts);
    const [computing, communicating] = [causes.indexOf("compute"), causes.indexOf("communication")];
    writer.share(compute, "host", host, host.kind, maskOf(HostKind.Operator), () => computing);
    writer.share(exposedCommunication, "host", host, roles, maskOf(HostRole.HostCollective), () => communicating);
    return;
  }
  const classes = facts.of(kernelClassesOf);
  const places = classCauses.map((cause) => causes.indexOf(cause));
  const [from, to] = earlierRowsOf(facts);
  const earlier = causes.indexOf("earlierWork");
  const causeOf = (row: number): number =>
    row < to && row >= from && device.kind[row] === DeviceKind.Compute ? earlier : places[classes[row]];
  writer.share(compute, "device", device, device.kind, maskOf(DeviceKind.Compute), causeOf);
  writer.share(exposedCommunication, "device", device, device.kind, maskOf(DeviceKind.Communication), causeOf);
  writer.share(exposedMemory, "device", device, device.kind, MOVES, causeOf);
}

/** Returns the time that is left. */
function postIdle(facts: Facts, writer: LedgerWriter, steps: Step[]): Intervals {
  let rest = subtract(unionOfWindows(steps.map((step) => step.window)), facts.of(busyOf).all);
  for (const { cause, time, side, ownerAt } of idleCausesOf(facts)) {
    if (time?.length === 0 || rest.length === 0) continue;
    const { startNs, endNs, length } = time ? intersect(rest, time) : rest;
    const place = causes.indexOf(cause);
    for (let at = 0; at < length; at++) {
      const owner = ownerAt(startNs[at], endNs[at]);
      writer.post(startNs[at], endNs[at], place, side === "device" ? owner : NONE, side === "host" ? owner : NONE);
    }
    if (length > 0) rest = subtract(rest, time ?? rest);
  }
  return rest;
}

/** The host's own time goes to the function or range that explains it. That of warm-up has no owner. */
function postHostTime(facts: Facts, writer: LedgerWriter, time: Intervals): Owner[] {
  const { host } = facts.profile;
  const steady = facts.of(steadyTimeOf);
  const owners = ownersOf(facts, intersect(time, steady));
  const shares = [...owners, { rows: [NONE], time: subtract(time, steady) }].map(({ rows, time }) => ({
    rows,
    time,
    at: 0,
    call: 0,
  }));
  const place = causes.indexOf("host");
  for (;;) {
    let next: (typeof shares)[number] | undefined;
    for (const share of shares) {
      if (share.time.startNs[share.at] < (next ? next.time.startNs[next.at] : Infinity)) next = share;
    }
    if (!next) return owners;
    const [startNs, endNs] = [next.time.startNs[next.at], next.time.endNs[next.at++]];
    while (host.startNs[next.rows[next.call + 1]] <= startNs) next.call++;
    writer.post(startNs, endNs, place, NONE, next.rows[next.call]);
  }
}

/** The vendor's summaries give the parts of each step, but not when they ran or what owns them. */
function postSummaries({ profile }: Facts, writer: LedgerWriter, steps: Step[]): void {
  for (const [index, { computeNs, exposedCommunicationNs, idleNs }] of profile.recordedSteps.entries()) {
    let { startNs } = steps[index].window;
    for (const [cause, ns] of [
      ["compute", computeNs],
      ["communication", exposedCommunicationNs],
      ["idle", idleNs],
    ] as const) {
      writer.post(startNs, startNs + ns, causes.indexOf(cause), NONE, NONE);
      startNs += ns;
    }
  }
}

function filledLedger(facts: Facts): { ledger: Ledger; hostOwners: Owner[] } {
  const { all } = facts.of(stepsOf);
  const { device, kernelsKnown, recordedSteps } = facts.profile;
  const writer = new LedgerWriter(all, 3 * device.length + 4 * all.length);
  let hostOwners: Owner[] = [];
  if (!kernelsKnown && recordedSteps.length > 0) postSummaries(facts, writer, all);
  else if (!facts.of(lossesOf).total) {
    postWork(facts, writer);
    hostOwners = postHostTime(facts, writer, postIdle(facts, writer, all));
  }
  return { ledger: writer.entries.build(), hostOwners };
}

/** Of all steps, warm-up included, whichever are selected. Empty where none of the device's work was recorded. */
export function ledgerOf(facts: Facts): Ledger {
  return facts.whole.of(filledLedger).ledger;
}

/** The owners of the cause `host` in the steps that count, largest first. */
export function hostOwnersOf(facts: Facts): Owner[] {
  const { hostOwners } = facts.whole.of(filledLedger);
  if (facts === facts.whole) return hostOwners;
  return hostOwners
    .map((owner) => {
      const time = intersect(owner.time, facts.of(steadyTimeOf));
      return { ...owner, time, timeNs: totalNs(time) };
    })
    .sort((a, b) => b.timeNs - a.timeNs);
}

/** By index into `Steps.all`, 1 for the steps that count. */
export function countedStepsOf(facts: Facts): Uint8Array {
  const { all, steady } = facts.of(stepsOf);
  const counted = new Uint8Array(all.length);
  for (let index = 0, next = 0; index < all.length; index++) {
    if (all[index] !== steady[next]) continue;
    counted[index] = 1;
    next++;
  }
  return counted;
}

/** The mean step by cause. They add up to it. */
export function causeTimesOf(facts: Facts): CauseTimes {
  const { step, cause, durationNs, length } = facts.of(ledgerOf);
  const counted = facts.of(countedStepsOf);
  const sumsNs = new Float64Array(causes.length);
  for (let row = 0; row < length; row++) sumsNs[cause[row]] += counted[step[row]] * durationNs[row];
  return meanTimes(sumsNs, facts.of(stepsOf).steady.length);
}

/** For each of all steps, the time of the causes that pass a test. */
export function timeByStep(facts: Facts, test: (cause: Cause) => boolean): Float64Array {
  const { step, cause, durationNs, length } = facts.of(ledgerOf);
  const passes = Uint8Array.from(causes, (one) => Number(test(one)));
  const timesNs = new Float64Array(facts.of(stepsOf).all.length);
  for (let row = 0; row < length; row++) timesNs[step[row]] += passes[cause[row]] * durationNs[row];
  return timesNs;
}

/** When, in the steps that count, time goes to one cause. */
export function timeOfCause(facts: Facts, wanted: Cause): Intervals {
  const { step, cause, startNs, durationNs } = facts.of(ledgerOf);
  const counted = facts.of(countedStepsOf);
  const place = causes.indexOf(wanted);
  const time = new Collector();
  for (let row = cause.indexOf(place); row >= 0; row = cause.indexOf(place, row + 1)) {
    if (counted[step[row]]) time.add(startNs[row], startNs[row] + durationNs[row]);
  }
  return time.build();
}

/** By device row, its time in the steps that count that nothing hides. The rows add up to the device's busy time. */
export function exposedTimesOf(facts: Facts): Float64Array {
  const { step, cause, device, durationNs, length } = facts.of(ledgerOf);
  const counted = facts.of(countedStepsOf);
  const isWork = Uint8Array.from(causes, (one) => Number(groupOf(one) !== "idle"));
  const exposedNs = new Float64Array(facts.profile.device.length);
  for (let row = 0; row < length; row++) {
    if (device[row] !== NONE && counted[step[row]] && isWork[cause[row]]) exposedNs[device[row]] += durationNs[row];
  }
  return exposedNs;
}
