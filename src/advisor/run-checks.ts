import { type AnyCheck, type Context, type JobContext, type Problem, variantsOf } from "../checks/check.js";
import { NOT_ASKED_FOR } from "../checks/needs.js";
import { wordingOf } from "../checks/wording.js";
import { foreignToFramework, workloadFor } from "../checks/workload.js";
import { announcePhase } from "../io/phases.js";
import type { JobEdit } from "../job/replay.js";
import { type Notice, noticeOf, UsageError } from "../model/errors.js";
import {
  type Advice,
  bySaving,
  findingKey,
  inTotal,
  ONLY_VARIANT,
  type Outcome,
  priorityOf,
  type Skip,
  skipped,
} from "../model/finding.js";
import { ALL_EDITS, editKey } from "../model/skeleton.js";
import { text } from "../model/text.js";
import type { Edit } from "../rank/edit.js";
import type { Facts } from "../rank/facts.js";
import { lossesOf } from "../rank/lost-records.js";
import { notARunOf } from "../rank/not-a-run.js";
import { unprofiled } from "../rank/root-causes.js";
import { stepsOf } from "../rank/steps.js";
import { replayOf } from "../replay/replay.js";
import { sum } from "../stats/descriptive.js";
import { sureness } from "./sureness.js";

export interface Verdicts {
  advice: Advice[];
  outcomes: Outcome[];
  notices: Notice[];
  /** Of a rank: all edits replayed together. */
  savingNs: number | null;
  /** Of a rank: what its skeleton stores, by `editKey`. */
  edits: Map<string, Edit[]>;
  /** Of a job: the edits behind its savings, and the sum of the savings that have none. */
  ofJob: { edits: JobEdit[]; otherNs: number };
}

/** A fault in one check or analysis must not cost the user the rest. A fault in their own files still stops the run. */
export function failureNotice(id: string, file: string, error: unknown): Notice {
  if (error instanceof UsageError) throw error;
  const said = text(
    `${id} is left out, since it met a fault in whyslow: ${error}`,
    `${id} 遇到了 whyslow 自身的错误，已略去：${error}`,
  );
  return noticeOf("internal-error", file, said);
}

const FAILED = text("It met a fault in whyslow; see the notices.", "该检查遇到了 whyslow 自身的错误，详见提示。");

const UNRECORDED = text(
  "None of the device's work was recorded; see the notices.",
  "设备侧的任务完全没有被记录，详见提示。",
);

const NOT_A_RUN = text(
  "The trace holds no run of the model; see the notices.",
  "该 trace 不包含模型的运行，详见提示。",
);

function whySkipped(check: AnyCheck, context: Context | JobContext): Skip | null {
  if (!context.settings.sections.includes(check.section)) return NOT_ASKED_FOR;
  const foreign = foreignToFramework(check, context);
  if (foreign) return foreign;
  if ("facts" in context && context.facts.of(notARunOf)) return NOT_A_RUN;
  if ("facts" in context && context.facts.of(lossesOf).total) return UNRECORDED;
  for (const need of check.needs) {
    const reason = need(context as Context & JobContext);
    if (reason) return reason;
  }
  return null;
}

/** Together, edits can also win what none of them is credited with, such as a hidden DataLoader. That is not promised. */
function totalSavingNs(facts: Facts, advice: Advice[], edits: Edit[]): number | null {
  if (edits.length === 0) return null;
  const sumNs = sum(advice.map(({ savingNs }) => savingNs ?? 0));
  return edits.length === 1 ? sumNs : Math.min(sumNs, facts.of(replayOf).savingNs(...edits) ?? 0);
}

function stepOf(context: Context | JobContext): { stepNs: number; hasSteps: boolean } {
  if ("job" in context) {
    const { stepNs, all } = context.job;
    return { stepNs, hasSteps: all.some(({ summary }) => summary.stepSource !== "none") };
  }
  const { meanNs, source } = context.facts.of(stepsOf);
  return { stepNs: meanNs, hasSteps: source !== "none" };
}

interface Priced {
  problem: Problem;
  key: string;
  /** Null where the problem wins back too little. */
  advice: Advice | null;
}

/**
 * An edit that wins its own rank nothing is stored too: that rank's calls hold its waits for the others, and hide what
 * it gains once they make the same fix.
 */
function storedEdits(found: Priced[]): Map<string, Edit[]> {
  const edits = new Map<string, Edit[]>();
  const all = found.flatMap(({ problem: { edit, tradeOff }, key }) => {
    if (!edit) return [];
    edits.set(editKey(key), [edit]);
    if (edit.after) edits.set(editKey(key, "after"), [edit.after]).set(editKey(key, "both"), [edit, edit.after]);
    return tradeOff ? [] : edit;
  });
  return all.length > 0 ? edits.set(editKey(ALL_EDITS), all) : edits;
}

function priceNs({ edit, jobEdit, savingNs }: Problem, context: Context | JobContext): number | null {
  if (typeof savingNs === "number") return Math.round(savingNs);
  if ("job" in context) return jobEdit ? context.job.replay.savingNs(jobEdit) : null;
  return edit ? context.facts.of(replayOf).savingNs(edit) : null;
}

/** None for a fix that the profiler does not flatter. */
function unprofiledPriceNs({ edit, sparesOperators }: Problem, context: Context | JobContext): number[] {
  if (!edit || !sparesOperators || "job" in context) return [];
  const savingNs = context.facts.of(replayOf).savingNs(unprofiled(context.facts, edit));
  return savingNs === null ? [] : [savingNs];
}

function priced(check: AnyCheck, problem: Problem, context: Context | JobContext, ownRank: number | null): Priced {
  const { variant = ONLY_VARIANT, subject, links, minSavingShare = 0, priority = "low", rank = ownRank } = problem;
  if (!variantsOf(check).includes(variant)) throw new Error(`the variant "${variant}" is not declared`);
  const step = stepOf(context);
  const key = findingKey({ check: check.id, variant, subject });
  if (problem.hidden) return { problem, key, advice: null };
  const wholeNs = priceNs(problem, context);
  const pricedNs = wholeNs && Math.min(wholeNs, step.stepNs);
  const leastNs = minSavingShare * step.stepNs;
  const unprofiledNs = pricedNs !== null && pricedNs >= leastNs ? unprofiledPriceNs(problem, context) : [];
  const tooSmall = pricedNs !== null && Math.min(pricedNs, ...unprofiledNs) < leastNs;
  if (tooSmall && !problem.staysUnpriced) return { problem, key, advice: null };
  const savingNs = tooSmall ? null : pricedNs;
  const evidence = {
    ...problem.evidence,
    figures: { ...problem.evidence.figures },
    ...step,
    workload: workloadFor(context),
  };
  const { title, fix, code } = wordingOf(check, variant, evidence);
  const advice: Advice = {
    check: check.id,
    variant,
    subject,
    section: check.section,
    priority: savingNs === null ? priority : priorityOf(savingNs, step.stepNs),
    savingNs,
    ...sureness(
      { ...problem, formsNs: [...(problem.formsNs ?? []), ...unprofiledNs] },
      savingNs,
      step.stepNs,
      "facts" in context ? context.facts : undefined,
    ),
    ...(problem.tradeOff && { tradeOff: problem.tradeOff }),
    rank,
    ranks: problem.ranks ?? (rank === null ? [] : [rank]),
    wording: { title, fix },
    code,
    links,
    evidence,
  };
  // A large loss on one rank will count once the other ranks are mended, unless it is a call that may be waiting for them.
  const isLarge = advice.priority === "high" && !problem.edit?.unblock?.length;
  if (problem.edit && (problem.staysUnpriced || minSavingShare === 0 || isLarge)) advice.staysUnpriced = true;
  return { problem, key, advice };
}

/** Runs those checks that are for the context, one rank or a job, and prices what they find. */
export async function runChecks(
  checks: readonly AnyCheck[],
  context: Context | JobContext,
  rank: number | null = null,
): Promise<Verdicts> {
  const isJob = "job" in context;
  const found: Priced[] = [];
  const outcomes: Outcome[] = [];
  const notices: Notice[] = [];
  for (const check of checks.filter(({ scope }) => (scope === "job") === isJob)) {
    try {
      const reason = whySkipped(check, context);
      const problems = reason ? [] : await check.run(context as Context & JobContext);
      const own = problems.map((problem) => priced(check, problem, context, rank));
      found.push(...own);
      const status = own.some(({ advice }) => advice) ? "found" : "passed";
      outcomes.push(reason ? skipped(check, reason) : { check: check.id, status, wording: { name: check.name } });
    } catch (error) {
      notices.push(
        failureNotice(check.id, isJob ? context.job.all[0].summary.file : context.profile.source.path, error),
      );
      outcomes.push(skipped(check, FAILED));
    }
    announcePhase("release");
  }
  const advice = found.flatMap((one) => one.advice ?? []).sort(bySaving);
  const withSavings = found.filter((one) => typeof one.advice?.savingNs === "number" && !one.problem.tradeOff);
  const edits = withSavings.flatMap(({ problem }) => problem.edit ?? []);
  return {
    advice,
    outcomes,
    notices,
    savingNs: isJob ? null : totalSavingNs(context.facts, inTotal(advice), edits),
    edits: storedEdits(found),
    ofJob: {
      edits: withSavings.flatMap(({ problem }) => problem.jobEdit ?? []),
      otherNs: sum(withSavings.map(({ problem, advice }) => (problem.jobEdit ? 0 : (advice?.savingNs ?? 0)))),
    },
  };
}
