// Answers a user's own question about a whole job, with the replay that prices its findings.

import { listedNames } from "../advisor/whatif.js";
import { defaultSettings } from "../config/settings.js";
import { leftOut } from "../formats/left-out.js";
import type { FoundRanks } from "../formats/profile.js";
import { evenOut, scaledTransfers, storedEdit } from "../job/edits.js";
import { type Job, jobOf } from "../job/job.js";
import { type Member, memberOf, sharing } from "../job/member.js";
import type { JobEdit } from "../job/replay.js";
import { rosterOf } from "../job/roster.js";
import { formatRanks } from "../model/cluster.js";
import { groupBy } from "../model/collections.js";
import { FileError, type Notice, noticeOf, type OnProgress } from "../model/errors.js";
import { ALL_EDITS, editKey } from "../model/skeleton.js";
import { text } from "../model/text.js";
import {
  type Affected,
  type Change,
  EVEN_OUT,
  type PricedChange,
  WHATIF_VERSION,
  type WhatIfResult,
} from "../model/whatif.js";
import { mean, median, sum } from "../stats/descriptive.js";
import { foldNotices } from "./notices.js";
import { runTasks } from "./pool.js";
import type { TaskResult } from "./task.js";

export interface Question {
  changes: Change[];
  /** The ranks that the changes apply to; all by default. */
  ranks?: number[];
  evenOut?: boolean;
}

/** Gathers the ranks, in any order, and replays them together. */
class JobWhatIf {
  private readonly members: Member[] = [];
  /** By the index of a source: what each change applies to there. */
  private readonly affected: Affected[][][] = [];
  private readonly failures: Notice[] = [];
  private readonly share = sharing();

  constructor(
    private readonly path: string,
    private readonly question: Question,
  ) {}

  add(index: number, result: TaskResult): void {
    if ("failure" in result) this.failures.push(leftOut(new FileError(result.failure.file, result.failure.reason)));
    else {
      this.members.push(memberOf(index, result.digest, this.share));
      this.affected[index] = result.affected ?? [];
    }
  }

  /** What a change applies to on the mean rank of those that it is made on. */
  private affectedBy(position: number, chosen: Member[]): Affected[] {
    const all = chosen.flatMap(({ index }) => this.affected[index][position] ?? []);
    return [...groupBy(all, ({ side, name }) => side + name).values()].map((same) => ({
      ...same[0],
      count: Math.round(sum(same.map(({ count }) => count)) / chosen.length),
      timeNs: Math.round(sum(same.map(({ timeNs }) => timeNs)) / chosen.length),
    }));
  }

  private chosenIn({ ranks }: Job): Member[] {
    const asked = this.question.ranks;
    if (!asked) return ranks;
    return asked.map((rank) => {
      const member = ranks.find((one) => one.rank === rank);
      if (!member)
        throw new FileError(
          this.path,
          `has no rank ${rank}; its ranks are ${formatRanks(ranks.map((one) => one.rank))}`,
        );
      if (member.summary.overall.kernelCount === null)
        throw new FileError(member.summary.file, "holds summaries alone; a replay needs the kernels or the trace");
      return member;
    });
  }

  /** Null where the profiles are not ranks that share calls. */
  finish(notices: Notice[]): WhatIfResult | null {
    const { path, question, failures } = this;
    if (this.members.length === 0) return null;
    const job = jobOf(
      rosterOf(
        this.members.sort((a, b) => a.index - b.index),
        path,
      ),
    );
    if (job.matching.matches.length === 0 || job.steps.length === 0) return null;
    const chosen = this.chosenIn(job);
    const isChosen = new Set(chosen);
    const summarised = new Set(chosen.filter(({ skeleton }) => skeleton.coarse));
    const stored = (of: number | string): JobEdit =>
      storedEdit((member) => (isChosen.has(member) ? editKey(of) : undefined));
    // A rank with summaries alone has no kernels to change, but it has its calls.
    const onSummarised = question.changes.map(({ target, speedup = Infinity }) =>
      scaledTransfers((member) =>
        summarised.has(member) && target.toLowerCase() === "communication" ? 1 / speedup : 1,
      ),
    );

    const changes = question.changes.map(({ target, speedup }, position): PricedChange => {
      const affected = this.affectedBy(position, chosen);
      if (affected.length === 0)
        throw new FileError(
          path,
          `has nothing that matches "${target}". The advisor's report lists its kernels and operators`,
        );
      const savingNs = job.replay.savingNs(stored(position), onSummarised[position]) ?? 0;
      return { target, ...(speedup && { speedup }), savingNs, ...listedNames(affected) };
    });
    const evening = question.evenOut ? evenOut(job) : [];
    if (question.evenOut)
      changes.push({ target: EVEN_OUT, savingNs: job.replay.savingNs(...evening) ?? 0, affected: [], omitted: 0 });
    const steps = job.replay.stepSavings(stored(ALL_EDITS), ...onSummarised, ...evening).map(({ step, savingNs }) => {
      const measuredNs = Math.round(
        median([...step.indexes].map(([{ summary }, index]) => summary.steps[index].durationNs)),
      );
      return { number: step.number, measuredNs, replayedNs: Math.round(measuredNs - savingNs) };
    });
    const unchanged = [...(question.changes.length > 0 ? summarised : [])].map(
      ({ summary }): Notice =>
        noticeOf(
          "other",
          summary.file,
          text(
            "It holds summaries alone, so only a change to communication applies to it.",
            "它只含汇总数据，因此只有针对通信的改动对它生效。",
          ),
        ),
    );
    return {
      kind: "whatif",
      schemaVersion: WHATIF_VERSION,
      file: path,
      rank: chosen[0].rank,
      job: { rankCount: job.ranks.length, changedRanks: chosen.map(({ rank }) => rank), evenedOut: !!question.evenOut },
      stepSource: chosen[0].summary.stepSource,
      stepNs: job.stepNs,
      savingNs: Math.max(
        0,
        Math.min(job.stepNs, Math.round(mean(steps.map((step) => step.measuredNs - step.replayedNs)))),
      ),
      changes,
      steps,
      notices: foldNotices(
        [...job.notices, ...failures, ...notices, ...unchanged, ...job.all.flatMap((member) => member.notices)],
        path,
      ),
    };
  }
}

/** Null where the profiles are not ranks that share calls. */
export async function priceForJob(
  path: string,
  { sources, notices, profiles }: FoundRanks,
  question: Question,
  { rulePaths = [], onProgress }: { rulePaths?: string[]; onProgress?: OnProgress },
): Promise<WhatIfResult | null> {
  const whatIf = new JobWhatIf(path, question);
  const settings = { ...defaultSettings(), rulePaths };
  await runTasks(
    sources.map((source) => ({ source, settings, changes: question.changes })),
    (index, result) => whatIf.add(index, result),
    { profiles, onDone: (count) => onProgress?.(count / sources.length) },
  );
  return whatIf.finish(notices);
}
