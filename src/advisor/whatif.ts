// Answers a user's own question with the replay that prices the findings.

import { groupRows, perStep, steadyRows } from "../checks/evidence.js";
import { FileError } from "../model/errors.js";
import type { Profile } from "../model/profile.js";
import type { Digest } from "../model/report.js";
import { ALL_EDITS, editKey } from "../model/skeleton.js";
import { type Affected, type Change, type PricedChange, WHATIF_VERSION, type WhatIfResult } from "../model/whatif.js";
import type { Edit } from "../rank/edit.js";
import { Facts } from "../rank/facts.js";
import { lossesOf } from "../rank/lost-records.js";
import { stepsOf } from "../rank/steps.js";
import { replayOf } from "../replay/replay.js";
import { findTarget, type Target } from "../replay/targets.js";
import { bareDigest } from "./digest.js";
import { lossNotices } from "./loss-notices.js";

const LISTED_NAMES = 20;

function editOf({ host, device }: Target, speedup: number | undefined): Edit {
  const keep = speedup === undefined ? 0 : 1 / speedup;
  return {
    host: [{ rows: host, keep }],
    device: device.length > 0 ? [{ rows: device, keep }] : [],
    // A call that is gone waits for nothing.
    unblock: keep === 0 ? host : [],
  };
}

function affectedBy(facts: Facts, target: Target): Affected[] {
  const affected = (["host", "device"] as const).flatMap((side) => {
    const events = facts.profile[side];
    const groups = groupRows(events, steadyRows(facts, side, target[side]), (row) => events.name[row]);
    return groups.map(({ key, count, totalNs }) => ({
      name: facts.profile.strings.get(key),
      side,
      count,
      timeNs: Math.round(perStep(facts, totalNs)),
    }));
  });
  return affected;
}

export function listedNames(all: Affected[]): Pick<PricedChange, "affected" | "omitted"> {
  const affected = all.toSorted((a, b) => b.timeNs - a.timeNs).slice(0, LISTED_NAMES);
  return { affected, omitted: all.length - affected.length };
}

/** One rank's part in a question about its job: a digest whose skeleton holds the changes, and what each applies to. */
export function digestChanges(profile: Profile, changes: Change[]): { digest: Digest; affected: Affected[][] } {
  const facts = new Facts(profile);
  const targets = changes.map(({ target }) => findTarget(facts, target));
  const edits = targets.map((target, position) => editOf(target, changes[position].speedup));
  const stored = new Map(edits.map((edit, position) => [editKey(position), [edit]])).set(editKey(ALL_EDITS), edits);
  return { digest: bareDigest(facts, stored), affected: targets.map((target) => affectedBy(facts, target)) };
}

/** The changes apply to all GPUs of the rank's process, or with `ownGpuOnly` to the host and the rank's own. */
export function priceChanges(profile: Profile, changes: Change[], ownGpuOnly = false): WhatIfResult {
  const { source, meta, notices, kernelsKnown, process } = profile;
  if (!kernelsKnown) throw new FileError(source.path, "holds summaries alone; a replay needs the kernels or the trace");
  const facts = new Facts(process?.profile ?? profile);
  const ownRows = ownGpuOnly && process && new Set(process.deviceRows);
  if (facts.of(lossesOf).total)
    throw new FileError(source.path, "holds launches but no kernels, so there is nothing to replay");
  const replay = facts.of(replayOf);
  const savingOf = (...edits: Edit[]): number => {
    const savingNs = replay.savingNs(...edits);
    if (savingNs !== null) return savingNs;
    throw new FileError(
      source.path,
      "does not tie its kernels to their launches, so only changes to kernels can be replayed",
    );
  };
  const edits: Edit[] = [];
  const priced = changes.map(({ target: word, speedup }) => {
    const target = findTarget(facts, word);
    if (ownRows) target.device = target.device.filter((row) => ownRows.has(row));
    if (target.host.length + target.device.length === 0) {
      throw new FileError(
        source.path,
        `has nothing that matches "${word}". The advisor's report lists its kernels and operators`,
      );
    }
    const edit = editOf(target, speedup);
    edits.push(edit);
    return {
      target: word,
      ...(speedup && { speedup }),
      savingNs: savingOf(edit),
      ...listedNames(affectedBy(facts, target)),
    };
  });
  const steps = facts.of(stepsOf);
  return {
    kind: "whatif",
    schemaVersion: WHATIF_VERSION,
    file: source.path,
    rank: meta.rank ?? source.rank ?? 0,
    stepSource: steps.source,
    stepNs: steps.meanNs,
    savingNs: savingOf(...edits),
    changes: priced,
    steps: replay.steps(...edits),
    notices: [...notices, ...lossNotices(facts)],
  };
}
