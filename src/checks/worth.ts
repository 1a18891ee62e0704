// Whether a problem is worth the user's time.
import { type Edit, type Shrink, withGain } from "../rank/edit.js";
import type { Facts } from "../rank/facts.js";
import type { TimedEvents } from "../rank/intervals.js";
import { replayOf } from "../replay/replay.js";
import { sum } from "../stats/descriptive.js";
import { perStep, type Side, shareOfStep } from "./evidence.js";

/** Advice that cannot win back this share of the step is not given. */
export const MIN_SHARE = 0.01;

/** Whether a time, summed over the steps after warm-up, is enough of them to speak of. */
export function matters(facts: Facts, totalNs: number): boolean {
  return shareOfStep(facts, perStep(facts, totalNs)) >= MIN_SHARE;
}

/** Each row loses `lostNs(row)`, or all that it has. */
export function shrinkBy({ durationNs }: TimedEvents, rows: number[], lostNs: (row: number) => number): Shrink {
  return { rows, keep: rows.map((row) => Math.min(1, Math.max(0, 1 - lostNs(row) / (durationNs[row] || 1)))) };
}

function removedNs({ durationNs }: TimedEvents, { rows, keep }: Shrink): number {
  let totalNs = 0;
  for (let at = 0; at < rows.length; at++) {
    totalNs += durationNs[rows[at]] * (1 - (typeof keep === "number" ? keep : keep[at]));
  }
  return totalNs;
}

/**
 * For a fix whose best case is known but not its real gain: whether even that best case would shorten the step.
 * Faster kernels win nothing while the device waits for the host.
 */
export function couldWinBack(facts: Facts, bestCase: Edit): boolean {
  const removedOn = (side: Side): number =>
    sum((bestCase[side] ?? []).map((shrink) => removedNs(facts.profile[side], shrink)));
  if (!matters(facts, removedOn("host") + removedOn("device"))) return false;
  const savingNs = facts.of(replayOf).savingNs(bestCase);
  return savingNs === null || shareOfStep(facts, savingNs) >= MIN_SHARE;
}

/** Where no pair of recordings checks a factor, the fix is taken to gain this much less or more than it says. */
export const GUESSED_GAINS = { cautious: 0.6, hopeful: 1.25 };

/** An edit whose factors are a guess, with the forms that give its range. */
export function guessed(edit: Edit): { edit: Edit; cautious: Edit; hopeful: Edit } {
  return { edit, cautious: withGain(edit, GUESSED_GAINS.cautious), hopeful: withGain(edit, GUESSED_GAINS.hopeful) };
}
