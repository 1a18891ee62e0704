import { middleBy } from "../model/collections.js";
import { compact } from "../model/columns.js";
import type { TimeWindow } from "../model/finding.js";
import type { RecordedStep } from "../model/profile.js";
import { lowerBound, NONE } from "../model/table.js";
import { sum } from "../stats/descriptive.js";
import { busyOf } from "./busy.js";
import { adjoin, deviceWindows, isLinkedOf } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { coveredNs, longestWindows, subtract, totalNs, unionOfWindows } from "./intervals.js";
import { inferIterations } from "./iterations.js";
import { lossesOf, traceSpanOf } from "./lost-records.js";
import { passesOf } from "./passes.js";
import { jointFactsOf } from "./process.js";
import { nameKinds } from "./step-kinds.js";
import type { StepMark } from "./step-marks.js";
import { stepMarksOf } from "./step-marks.js";
import { sortByWork } from "./step-work.js";
import { warmupCount } from "./warm-up.js";

/** `startNs` and `endNs` are the step on the host. */
export interface Step extends StepMark {
  /** When the device works on it. The same as on the host where there are no device events. */
  device: TimeWindow;
  /** On the side that sets the pace. */
  durationNs: number;
  /** The time of that length that the ledger accounts for. No two steps' windows overlap. */
  window: TimeWindow;
  /** The same for steps that run the same kernels, however long they take. */
  work: number;
  /** Null for warm-up. */
  kind: string | null;
  warmup: boolean;
}

export interface Steps {
  source: "marked" | "inferred" | "none";
  /** The device, where it falls ever further behind the host: then the host's marks understate the step. */
  pace: "host" | "device";
  /** Without those whose work was not recorded. With no steps, the whole trace is the one step. */
  all: Step[];
  /** Those after warm-up, or those that were selected; never empty. */
  steady: Step[];
  meanNs: number;
  /** The time that is left out because the device's work in it was not recorded. */
  unrecordedNs: number;
}

/** A step, or a trace, that lacks this share of its time or of its launches is not whole. */
const LOST_SHARE = 0.05;

export function lengthNs({ startNs, endNs }: TimeWindow): number {
  return endNs - startNs;
}

function over(steps: Omit<Steps, "steady" | "meanNs">, steady: Step[]): Steps {
  return { ...steps, steady, meanNs: Math.round(sum(steady.map((step) => step.durationNs)) / steady.length) };
}

function finish(
  facts: Facts,
  source: Steps["source"],
  marks: StepMark[],
  windows: TimeWindow[],
  unrecordedNs = 0,
): Steps {
  const hostNs = sum(
    marks.map((mark, i) => (adjoin(mark, marks[i + 1]) ? marks[i + 1].startNs : mark.endNs) - mark.startNs),
  );
  // A server launches a pass while the one before still runs, so only the device tells how long each takes.
  const arePasses = marks[0].batch !== undefined;
  const pace = sum(windows.map(lengthNs)) > hostNs || (arePasses && facts.of(isLinkedOf)) ? "device" : "host";
  // The host's steps are moved by as much as the device trails them, so that each holds its own work.
  const lagNs = Math.max(0, windows[windows.length - 1].endNs - marks[marks.length - 1].endNs);
  const all = marks.map(({ number, startNs, endNs, batch }, i): Step => {
    const window = pace === "device" ? windows[i] : { startNs: startNs + lagNs, endNs: endNs + lagNs };
    return {
      number,
      startNs,
      endNs,
      batch,
      device: windows[i],
      durationNs: compact(lengthNs(window)),
      window,
      work: 0,
      kind: null,
      warmup: false,
    };
  });
  const { works, samples } = sortByWork(facts, all);
  for (const [index, step] of all.entries()) step.work = works[index];
  // A prefill is what requests wait for, however slow its first use makes it.
  const mayWarmUp = arePasses ? all.filter(({ batch }) => batch?.kind === "decode") : all;
  for (const step of mayWarmUp.slice(0, warmupCount(facts, mayWarmUp, samples))) step.warmup = true;
  const steady = all.filter(({ warmup }) => !warmup);
  if (arePasses) for (const step of steady) step.kind = step.batch?.kind ?? null;
  else nameKinds(steady);
  return over({ source, pace, all, unrecordedNs }, steady);
}

/** Summaries give lengths alone, so the steps are laid end to end. */
function laidOut(recorded: RecordedStep[]): StepMark[] {
  let endNs = 0;
  return recorded.map((step, index) => {
    const startNs = endNs;
    endNs += step.computeNs + step.exposedCommunicationNs + step.idleNs;
    return { number: step.number ?? index, startNs, endNs };
  });
}

/** Leaves out marks that repeat another thread's, and the stub that opens when a loop ends while the profiler records. */
function wholeSteps(marks: StepMark[]): StepMark[] {
  const kept: StepMark[] = [];
  for (const mark of marks) {
    const previous = kept.at(-1);
    if (!previous || (mark.startNs + mark.endNs) / 2 >= previous.endNs)
      kept.push(previous && previous.endNs > mark.startNs ? { ...mark, startNs: previous.endNs } : mark);
  }
  const shortestNs = kept
    .slice(0, -1)
    .reduce((least, mark) => Math.min(least, lengthNs(mark)), Number.POSITIVE_INFINITY);
  return kept.length > 1 && lengthNs(kept[kept.length - 1]) < shortestNs / 20 ? kept.slice(0, -1) : kept;
}

/** The whole trace as one step; if much of it is lost, its longest recorded part. */
export function wholeTrace(facts: Facts): Steps {
  const { time, total } = facts.of(lossesOf);
  const span = facts.of(traceSpanOf);
  const isWhole = total || totalNs(time) < LOST_SHARE * lengthNs(span);
  const [kept = span] = isWhole ? [] : longestWindows(subtract(unionOfWindows([span]), time), 1);
  const busy = facts.of(busyOf).span ?? kept;
  const within = (timeNs: number): number => Math.min(kept.endNs, Math.max(kept.startNs, timeNs));
  const device = { startNs: within(busy.startNs), endNs: within(busy.endNs) };
  return finish(facts, "none", [{ number: 0, ...kept }], [device], lengthNs(span) - (total ? 0 : lengthNs(kept)));
}

function countIn(timesNs: number[], { startNs, endNs }: TimeWindow): number {
  return lowerBound(timesNs, endNs) - lowerBound(timesNs, startNs);
}

/** The steps whose work was recorded, and when the device works on each. */
function recordedOf(facts: Facts, marks: StepMark[]): { marks: StepMark[]; windows: TimeWindow[] } {
  const { time, launchesNs, lostLaunchesNs } = facts.of(lossesOf);
  const isRecorded = (window: TimeWindow): boolean =>
    coveredNs(time, window.startNs, window.endNs) <= LOST_SHARE * lengthNs(window);
  const windowsOf = (some: StepMark[]): TimeWindow[] =>
    facts.profile.device.length > 0 ? deviceWindows(facts, some) : some;
  const launched = marks.filter(
    (mark) => isRecorded(mark) && countIn(lostLaunchesNs, mark) <= LOST_SHARE * countIn(launchesNs, mark),
  );
  const windows = windowsOf(launched);
  const ran = launched.filter((_, index) => isRecorded(windows[index]));
  return { marks: ran, windows: ran.length === launched.length ? windows : windowsOf(ran) };
}

/** A pass that was queued behind work from before the recording begins when the device gets to it. */
function passSteps(facts: Facts, found: StepMark[], source: Steps["source"]): Steps | null {
  const { time, launchesNs, lostLaunchesNs } = facts.of(lossesOf);
  const marks = found.filter((mark) => countIn(lostLaunchesNs, mark) <= LOST_SHARE * countIn(launchesNs, mark));
  const whole = facts.profile.device.length > 0 ? deviceWindows(facts, marks) : marks;
  const { all } = facts.of(busyOf);
  const busyNs = ({ startNs, endNs }: TimeWindow): number => coveredNs(all, startNs, endNs);
  const windows = whole.map((window) => longestWindows(subtract(unionOfWindows([window]), time), 1)[0]);
  const kept = [...marks.keys()].filter(
    (at) => windows[at] && busyNs(windows[at]) >= (1 - LOST_SHARE) * busyNs(whole[at]),
  );
  if (kept.length === 0) return null;
  const [keptMarks, keptWindows] = [kept.map((at) => marks[at]), kept.map((at) => windows[at])];
  const unrecordedNs = sum([...found, ...whole].map(lengthNs)) - sum([...marks, ...keptWindows].map(lengthNs));
  return finish(facts, source, keptMarks, keptWindows, unrecordedNs);
}

/** Passes are the steps, unless they are only inferred and the user has marked steps that hold several. */
function ofPasses(facts: Facts, marked: StepMark[]): Steps | null {
  const passes = facts.of(passesOf);
  if (passes.marks.length === 0 || (!passes.marked && marked.length > 1 && passes.marks.length > marked.length + 1))
    return null;
  return passSteps(facts, passes.marks, passes.marked || marked.length > 1 ? "marked" : "inferred");
}

export function stepsOf(facts: Facts): Steps {
  if (facts.selection) return over(facts.whole.of(stepsOf), facts.selection.steps);
  // One GPU may run only some of a step's layers.
  const process = jointFactsOf(facts);
  if (process) return process.of(stepsOf);
  const { kernelsKnown, recordedSteps } = facts.profile;
  if (!kernelsKnown && recordedSteps.length > 0) {
    const marks = laidOut(recordedSteps);
    return finish(facts, "marked", marks, marks);
  }
  const marked = wholeSteps(facts.of(stepMarksOf));
  // With no kernel at all, the marks still tell how long a step takes.
  if (facts.of(lossesOf).total) {
    return marked.length > 0
      ? finish(facts, "marked", marked, marked, lengthNs(facts.of(traceSpanOf)))
      : wholeTrace(facts);
  }
  const passes = ofPasses(facts, marked);
  if (passes) return passes;
  const found = marked.length > 0 ? marked : inferIterations(facts);
  if (found.length === 0) return wholeTrace(facts);
  const { marks, windows } = recordedOf(facts, found);
  if (marks.length === 0) return wholeTrace(facts);
  const unrecordedNs = sum(found.map(lengthNs)) - sum(marks.map(lengthNs));
  return finish(facts, marked.length > 0 ? "marked" : "inferred", marks, windows, unrecordedNs);
}

/** The index into `Steps.all` of the step that holds a time, or `NONE`. */
export function stepFinder(facts: Facts, side: "host" | "device"): (timeNs: number) => number {
  const windows = facts.of(stepsOf).all.map((step) => (side === "host" ? step : step.device));
  const endsNs = windows.map((window) => window.endNs);
  return (timeNs) => {
    const index = lowerBound(endsNs, timeNs + 0.5);
    return timeNs >= windows[index]?.startNs ? index : NONE;
  };
}

/** The step after warm-up whose length is the median. */
export function typicalStepOf(facts: Facts): Step {
  return middleBy(facts.of(stepsOf).steady, ({ durationNs }) => durationNs);
}

function steadyTest(windows: TimeWindow[]): (timeNs: number) => boolean {
  const endsNs = new Float64Array(windows.map((window) => window.endNs));
  return (timeNs) => timeNs >= windows[lowerBound(endsNs, timeNs + 0.5)]?.startNs;
}

/** Tests whether an event that starts at some time belongs to a step after warm-up. */
export function steadinessOf(facts: Facts): Record<"host" | "device", (startNs: number) => boolean> {
  const { steady } = facts.of(stepsOf);
  return { host: steadyTest(steady), device: steadyTest(steady.map((step) => step.device)) };
}
