// Prices every edit, a check's or a what-if's: the steps as measured, less the steps when their dependency graph is run again with the edit.

import { isLinkedOf } from "../rank/device-steps.js";
import { withEarlierWork } from "../rank/earlier-work.js";
import { type Edit, jointEdit } from "../rank/edit.js";
import type { Facts } from "../rank/facts.js";
import { coveredNs, unionOfRows } from "../rank/intervals.js";
import { lossesOf } from "../rank/lost-records.js";
import { lengthNs, stepsOf } from "../rank/steps.js";
import { sum } from "../stats/descriptive.js";
import { editOfProcess, type ProcessRun, processRunOf } from "./process.js";
import { durationsAfter, measuredDurationsOf, pacingSideOf } from "./run-graph.js";

export interface Replay {
  /** Nanoseconds won per steady step by all the edits together; null where the profile has no events to replay. */
  savingNs(...edits: Edit[]): number | null;
  /** Each step after warm-up: as measured, and after the edits. */
  steps(...edits: Edit[]): { number: number; measuredNs: number; replayedNs: number }[];
}

/** What the steps win in all. Where one side gets much faster than the other, the other sets the pace. */
function replayed(facts: Facts, edits: Edit[]): { wonNs: number; durationsNs: Float64Array } {
  const edit = jointEdit([withEarlierWork(facts, jointEdit(edits))]);
  const { steady } = facts.of(stepsOf);
  const [measured, edited] = [facts.of(measuredDurationsOf), durationsAfter(facts, edit)];
  const side = facts.of(pacingSideOf);
  const beforeNs = sum(measured[side]);
  const background = unionOfRows(facts.profile.device, Int32Array.from(edit.overlap).sort());
  const limitsNs = [
    sum(edited.device) - Math.max(0, sum(measured.device) - beforeNs),
    edited.backloggedNs,
    coveredNs(background, steady[0].device.startNs, steady[steady.length - 1].device.endNs),
  ];
  // A server's host may spend part of a pass behind work from before the recording, which is no part of the pass.
  const lost = facts.whole.of(lossesOf).time;
  const unrecordedNs = steady[0].batch ? sum(steady.map(({ startNs, endNs }) => coveredNs(lost, startNs, endNs))) : 0;
  if (side === "host" || facts.of(isLinkedOf))
    limitsNs.push(sum(edited.host) - Math.max(unrecordedNs, sum(measured.host) - beforeNs));
  return { wonNs: Math.max(0, beforeNs - Math.max(...limitsNs)), durationsNs: edited[side] };
}

function replayInProcess(facts: Facts, run: ProcessRun): Replay {
  const replay = run.facts.of(replayOf);
  const known = new WeakMap<Edit, Edit>();
  function widened(edit: Edit): Edit {
    if (!known.has(edit)) known.set(edit, editOfProcess(facts, run, edit));
    return known.get(edit) as Edit;
  }
  return {
    savingNs: (...edits) => replay.savingNs(...edits.map(widened)),
    steps: (...edits) => replay.steps(...edits.map(widened)),
  };
}

export function replayOf(facts: Facts): Replay {
  const run = facts.of(processRunOf);
  if (run) return replayInProcess(facts, run);
  const { host, device, kernelsKnown } = facts.profile;
  const replayable = kernelsKnown && host.length + device.length > 0 && !facts.whole.of(lossesOf).total;
  const { steady, meanNs } = facts.of(stepsOf);
  // Checks ask about an edit before the advisor prices it, and many are priced after one and the same.
  const known = new WeakMap<Edit, number>();
  const togetherNs = (...edits: Edit[]): number =>
    Math.min(meanNs, Math.round(replayed(facts, edits).wonNs / steady.length));
  function aloneNs(edit: Edit): number {
    if (!known.has(edit)) {
      const ownNs = togetherNs(edit);
      const furtherNs = ownNs && edit.after ? togetherNs(edit, edit.after) - aloneNs(edit.after) : ownNs;
      known.set(edit, Math.max(0, Math.min(ownNs, furtherNs)));
    }
    return known.get(edit) as number;
  }
  return {
    savingNs(...edits) {
      const onDevice = edits.some((edit) => edit.device?.length || edit.overlap?.length);
      if (!replayable || (device.length > 0 && !facts.of(isLinkedOf) && !onDevice)) return null;
      return edits.length === 1 ? aloneNs(edits[0]) : togetherNs(...edits);
    },
    steps(...edits) {
      if (!replayable) return [];
      const side = facts.of(pacingSideOf);
      const { wonNs, durationsNs } = replayed(facts, edits);
      // What the other side holds back is spread evenly.
      const heldNs = (sum(facts.of(measuredDurationsOf)[side]) - wonNs - sum(durationsNs)) / steady.length;
      return steady.map(({ number, durationNs, device }, index) => ({
        number,
        measuredNs: side === "host" ? durationNs : lengthNs(device),
        replayedNs: Math.round(durationsNs[index] + heldNs),
      }));
    },
  };
}
