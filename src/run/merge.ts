// Merges digests into a report. They may arrive in any order, and only a few are ever held whole.

import { runChecks } from "../advisor/run-checks.js";
import { checks } from "../checks/index.js";
import { worded } from "../checks/wording.js";
import type { Settings } from "../config/settings.js";
import { type Job, jobOf } from "../job/job.js";
import { type FindingSummary, type Member, memberOf, sharing } from "../job/member.js";
import { rosterOf } from "../job/roster.js";
import { summaryOf } from "../job/summary.js";
import { largestBy } from "../model/collections.js";
import { FileError, type Notice, noticeOf } from "../model/errors.js";
import { type Advice, bySaving, inTotal, skipped } from "../model/finding.js";
import type { RankSource } from "../model/profile.js";
import { type Digest, type RankSummary, REPORT_VERSION, type Report } from "../model/report.js";
import { rangeLike } from "../model/saving.js";
import { stepKindsOf } from "../model/step-kinds.js";
import { type Language, text } from "../model/text.js";
import {
  groupedFindings,
  mergedFinding,
  mergedOutcomes,
  type RankFinding,
  storedJobChecks,
  totalSavingNs,
} from "./findings.js";
import { foldNotices } from "./notices.js";
import type { Failure, TaskResult } from "./task.js";

export interface MergeOptions {
  language: Language;
  /** Only these ranks. */
  ranks?: number[];
  /** Compare the ranks in this step only. */
  step?: number;
}

/** A job up to this size shows every rank in detail; a larger one, `DETAILED_RANKS` of them. */
const SMALL_JOB = 8;
const DETAILED_RANKS = 3;
const MAX_DETAIL_BYTES = 16e6;
/** Past this many in all, only the detailed ranks list their steps. */
const MAX_STEP_ROWS = 10_000;
/** Digests that are held whole, so that a middling job reads no rank twice. */
export const HELD_DIGESTS = 32;

const NEWER_THAN_DIGESTS = text(
  "It is newer than these digests. Make them again from the profiles.",
  "该检查比这些摘要更新。请用性能数据重新生成摘要。",
);

export class Merge {
  private readonly members: Member[] = [];
  private readonly failures: { index: number; failure: Failure }[] = [];
  private readonly held = new Map<number, Digest>();
  /** For each finding, the evidence that is most likely to be shown. */
  private readonly likely = new Map<string, { finding: FindingSummary; advice: Advice }>();
  private readonly share = sharing();

  /** `recall` gets a digest again, by the index of its source. */
  constructor(
    private readonly path: string,
    private readonly sources: Pick<RankSource, "rank">[],
    private readonly recall: (index: number) => Promise<Digest>,
  ) {}

  add(index: number, result: TaskResult): void {
    if ("failure" in result) {
      this.failures.push({ index, failure: result.failure });
      return;
    }
    const member = memberOf(index, result.digest, this.share);
    this.members.push(member);
    if (index < HELD_DIGESTS) this.held.set(index, result.digest);
    member.findings.forEach((finding, position) => {
      const best = this.likely.get(finding.key);
      if (!best || finding.weight > best.finding.weight)
        this.likely.set(finding.key, { finding, advice: result.digest.advice[position] });
    });
  }

  private async digestOf({ index }: Member): Promise<Digest> {
    const digest = this.held.get(index) ?? (await this.recall(index));
    this.held.set(index, digest);
    return digest;
  }

  private async adviceOf({ member, finding, position }: RankFinding): Promise<Advice> {
    const likely = this.likely.get(finding.key);
    return likely?.finding === finding ? likely.advice : (await this.digestOf(member)).advice[position];
  }

  /** `wanted` ranks keep their timeline and insights, in that order and as far as they fit. */
  private async summaries({ all }: Job, wanted: (number | null)[]): Promise<RankSummary[]> {
    const small = all.length <= SMALL_JOB;
    const chosen = [...new Set([...wanted, ...all.slice(0, small ? SMALL_JOB : 1).map(({ rank }) => rank)])]
      .flatMap((rank) => all.find((member) => member.rank === rank) ?? [])
      .slice(0, small ? SMALL_JOB : DETAILED_RANKS);
    const detailed = new Map<Member, RankSummary>();
    let bytes = 0;
    for (const member of chosen) {
      const { insights, timeline } = (await this.digestOf(member)).summary;
      bytes += all.length > 1 ? JSON.stringify([insights, timeline]).length : 0;
      if (detailed.size > 0 && bytes > MAX_DETAIL_BYTES) break;
      detailed.set(member, { ...member.summary, insights, timeline });
    }
    const withSteps = all.reduce((rows, { summary }) => rows + summary.steps.length, 0) <= MAX_STEP_ROWS;
    return all.map((member) => detailed.get(member) ?? (withSteps ? member.summary : { ...member.summary, steps: [] }));
  }

  private failureNotices(): Notice[] {
    return this.failures.map(({ index, failure: { file, reason } }) => {
      const { rank } = this.sources[index];
      const said = text(
        `${rank === null ? "Left out" : `Rank ${rank} is left out`}: ${reason}`,
        `已略去${rank === null ? "" : ` rank ${rank}`}：${reason}`,
      );
      return noticeOf("left-out", file, said);
    });
  }

  /** Throws if no rank could be read. */
  async finish(
    settings: Settings,
    notices: Notice[],
    { language, ranks, step }: MergeOptions,
  ): Promise<{ report: Report; job: Job }> {
    this.failures.sort((a, b) => a.index - b.index);
    const members = this.members.filter(({ rank }) => ranks?.includes(rank) ?? true).sort((a, b) => a.index - b.index);
    if (members.length === 0) {
      const { file, reason } = this.failures[0]?.failure ?? {
        file: this.path,
        reason: "holds none of the ranks asked for",
      };
      throw new FileError(file, reason);
    }
    if (
      step !== undefined &&
      !members.some(
        ({ summary }) => summary.stepSource === "marked" && summary.steps.some(({ number }) => number === step),
      )
    ) {
      throw new FileError(this.path, `has no step ${step}`);
    }
    const job = jobOf(rosterOf(members, this.path, ranks), step);
    const { standing, isOutdated } = storedJobChecks(job);
    const perRank: Advice[] = [];
    for (const same of groupedFindings(job).filter(([{ finding }]) => !isOutdated(finding.check))) {
      const merged = mergedFinding(job, same, await this.adviceOf(same[0]));
      if (merged) perRank.push(merged);
    }
    const across = await runChecks(
      checks.filter(({ id }) => !standing.has(id)),
      { job, settings },
    );
    const advice = [...across.advice, ...perRank].sort(bySaving);
    const cluster = job.ranks.length > 1 ? summaryOf(job, across.advice) : null;
    const outcomes = [
      ...mergedOutcomes(job, perRank).filter(({ check }) => !across.outcomes.some((own) => own.check === check)),
      ...across.outcomes,
    ];
    for (const check of checks) {
      if (!outcomes.some((outcome) => outcome.check === check.id)) outcomes.push(skipped(check, NEWER_THAN_DIGESTS));
    }
    const wanted = [
      cluster?.straggler ?? advice[0]?.rank,
      cluster?.typicalRank ?? null,
      ...advice.map(({ rank }) => rank),
    ];
    const savingNs = totalSavingNs(job, inTotal(advice), across.ofJob);
    const report: Report = {
      kind: "advisor",
      schemaVersion: REPORT_VERSION,
      language,
      stepNs: job.stepNs,
      savingNs,
      savingRangeNs: rangeLike(inTotal(advice), savingNs, job.stepNs),
      stepKinds: stepKindsOf(largestBy(job.all, ({ summary }) => -Math.abs(summary.stepNs - job.stepNs)).summary.steps),
      ranks: await this.summaries(job, wanted),
      findings: advice.map((found) => {
        const { wording, code } = worded(found);
        return { ...found, wording, code, title: wording.title[language], fix: wording.fix[language] };
      }),
      checks: outcomes.map((outcome) => ({
        ...outcome,
        ...(outcome.wording.reason && { reason: outcome.wording.reason[language] }),
      })),
      notices: foldNotices(
        [
          ...job.notices,
          ...this.failureNotices(),
          ...notices,
          ...across.notices,
          ...job.all.flatMap((member) => member.notices),
        ],
        this.path,
      ),
      cluster,
      comparison: null,
    };
    return { report, job };
  }
}
