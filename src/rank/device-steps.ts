// The device runs behind the host, at times by whole steps, so its work belongs to the step that launched it.

import { deviceDialectOf } from "../dialects/index.js";
import { either, gatherDoubles } from "../model/columns.js";
import { DeviceKind } from "../model/events.js";
import type { TimeWindow } from "../model/finding.js";
import { inTimeOrder } from "../model/order.js";
import type { Profile } from "../model/profile.js";
import { lowerBound, NONE } from "../model/table.js";
import { busyKindsOf } from "./busy.js";
import type { Facts } from "./facts.js";
import type { StepMark } from "./step-marks.js";

/** The host row that asked for a device row: its operator, else its launch; `NONE` if neither was recorded. */
export function issuerOf({ device }: Profile, row: number): number {
  return device.operator[row] === NONE ? device.launch[row] : device.operator[row];
}

/** The last host event known to come before a device row. */
export function launcherOf({ device }: Profile, row: number): number {
  return device.launch[row] === NONE ? device.operator[row] : device.launch[row];
}

/** `issuerOf` and `launcherOf` of each device row. */
export function issuersOf({ profile: { device } }: Facts): Int32Array {
  return either(device.operator, device.launch);
}

export function launchersOf({ profile: { device } }: Facts): Int32Array {
  return either(device.launch, device.operator);
}

/** When those of some kinds of device rows that have a launcher are launched, in order of time. */
export function launchTimes(facts: Facts, mask: number): Float64Array {
  const { device, host } = facts.profile;
  const launchers = facts.whole.of(launchersOf);
  const rows = new Uint32Array(device.length);
  let count = 0;
  for (let row = 0; row < rows.length; row++) {
    if (launchers[row] !== NONE && (mask >> device.kind[row]) & 1) rows[count++] = launchers[row];
  }
  return inTimeOrder(gatherDoubles(host.startNs, rows.subarray(0, count)));
}

/** The streams by their compute time, most first. */
export function streamsByWorkOf({ profile: { device, streams } }: Facts): number[] {
  const busyNs = new Float64Array(streams.length);
  for (let row = 0; row < device.length; row++) {
    if (device.kind[row] === DeviceKind.Compute) busyNs[device.stream[row]] += device.durationNs[row];
  }
  return [...streams.keys()].sort((a, b) => busyNs[b] - busyNs[a]);
}

export function mainStreamOf(facts: Facts): number {
  return facts.whole.of(streamsByWorkOf)[0] ?? 0;
}

/** When each device row was asked for. Work that was queued before the recording began gets minus infinity. */
export function issueTimesOf(facts: Facts): Float64Array {
  const { profile } = facts;
  const { device, host, streams } = profile;
  const { launchesAreComplete, launchesFromQueue } = deviceDialectOf(profile);
  const timesNs = new Float64Array(device.length);
  const latestNs = new Float64Array(streams.length).fill(Number.NEGATIVE_INFINITY);
  const complete = launchesAreComplete && device.launch.some((launch) => launch !== NONE);
  const issuers = facts.whole.of(launchesFromQueue ? issuersOf : launchersOf);
  for (let row = 0; row < device.length; row++) {
    const issuer = issuers[row];
    if (issuer !== NONE) latestNs[device.stream[row]] = host.startNs[issuer];
    timesNs[row] = issuer === NONE && !complete ? device.startNs[row] : latestNs[device.stream[row]];
  }
  return timesNs;
}

/** Whether nothing unrecorded lies between two steps. */
export function adjoin(step: StepMark, next: StepMark | undefined): next is StepMark {
  return next !== undefined && next.startNs - step.endNs <= (step.endNs - step.startNs) / 2;
}

/** Sorts device rows into steps: 1 for the first, 0 for work from before it, `NONE` for rows that count in none. */
export function stepSlots(facts: Facts, marks: StepMark[]): Int32Array {
  const { kind, length } = facts.profile.device;
  const [issuedNs, issuers] = [facts.whole.of(issueTimesOf), facts.whole.of(issuersOf)];
  const busyKinds = busyKindsOf(facts.profile);
  // By slot: when it begins, and from when on a launch is in no step.
  const startsNs = new Float64Array(marks.length + 2).fill(-Infinity, 0, 1).fill(Infinity, -1);
  const untilNs = new Float64Array(marks.length + 1).fill(Infinity);
  for (let at = 0; at < marks.length; at++) {
    startsNs[at + 1] = marks[at].startNs;
    if (!adjoin(marks[at], marks[at + 1])) untilNs[at + 1] = marks[at].endNs;
  }
  const slots = new Int32Array(length).fill(NONE);
  for (let row = 0, slot = 0; row < length; row++) {
    if (((busyKinds >> kind[row]) & 1) === 0) continue;
    // Most rows are in the step of the row before.
    const timeNs = issuedNs[row] + 0.5;
    if (startsNs[slot] >= timeNs || startsNs[slot + 1] < timeNs) slot = Math.max(0, lowerBound(startsNs, timeNs) - 1);
    if (issuedNs[row] < untilNs[slot] || issuers[row] === NONE) slots[row] = slot;
  }
  return slots;
}

/** Some device events, as columns. */
interface PlacedWork {
  slots: Int32Array;
  stream: Uint32Array;
  startNs: Float64Array;
  endNs: Float64Array;
}

function widenSlots(
  { slots, stream, startNs, endNs }: PlacedWork,
  mainStream: number,
  [firstNs, lastNs, mainLastNs]: Float64Array[],
): void {
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at];
    if (slot === NONE) continue;
    firstNs[slot] = Math.min(firstNs[slot], startNs[at]);
    lastNs[slot] = Math.max(lastNs[slot], endNs[at]);
    if (stream[at] === mainStream) mainLastNs[slot] = Math.max(mainLastNs[slot], endNs[at]);
  }
}

/**
 * Cuts the device's timeline into steps: each from its first event to the next step's first, as Ascend cuts it.
 * A step without device work begins when it does on the host, which is at `hostStartsNs`.
 */
export function cutIntoSteps(
  facts: Facts,
  marks: StepMark[],
  work: PlacedWork,
  hostStartsNs: ArrayLike<number>,
): Record<"startNs" | "endNs", Float64Array> {
  const bounds = [Infinity, -Infinity, -Infinity].map((ns) => new Float64Array(marks.length + 1).fill(ns));
  widenSlots(work, facts.whole.of(mainStreamOf), bounds);
  const [firstNs, lastNs, mainLastNs] = bounds;
  const [startNs, endNs] = [new Float64Array(marks.length), new Float64Array(marks.length)];
  // A side stream can begin a step while the main one is still at work on the one before.
  for (let index = 0, freeNs = mainLastNs[0]; index < marks.length; index++) {
    startNs[index] = Math.max(freeNs, Number.isFinite(firstNs[index + 1]) ? firstNs[index + 1] : hostStartsNs[index]);
    endNs[index] = Math.max(startNs[index], lastNs[index + 1]);
    freeNs = Math.max(startNs[index], mainLastNs[index + 1]);
    if (index > 0 && (startNs[index] < endNs[index - 1] || adjoin(marks[index - 1], marks[index])))
      endNs[index - 1] = startNs[index];
  }
  return { startNs, endNs };
}

function endsOf(startNs: Float64Array, durationNs: Float64Array): Float64Array {
  const endNs = startNs.slice();
  for (let row = 0; row < endNs.length; row++) endNs[row] += durationNs[row];
  return endNs;
}

/** When the device works on each step. */
export function deviceWindows(facts: Facts, marks: StepMark[]): TimeWindow[] {
  const { startNs, durationNs, stream } = facts.profile.device;
  const work = { slots: stepSlots(facts, marks), stream, startNs, endNs: endsOf(startNs, durationNs) };
  const windows = cutIntoSteps(
    facts,
    marks,
    work,
    marks.map((mark) => mark.startNs),
  );
  return marks.map((_, index) => ({ startNs: windows.startNs[index], endNs: windows.endNs[index] }));
}

/** Whether any device event is tied to the host event behind it. */
export function isLinkedOf({ profile: { device } }: Facts): boolean {
  return device.launch.some((row) => row !== NONE) || device.operator.some((row) => row !== NONE);
}
