// The gate on profiles: a process run's value is its mean step.

import { compareRuns } from "../compare/compare.js";
import { type Alike, type Kind, likeForLike } from "../compare/like-for-like.js";
import { eachTable, type Mix, meanStepNs } from "../compare/mix.js";
import { isNoise } from "../compare/noise.js";
import { assertTimed, type RankTotals, type Run } from "../compare/runs.js";
import { isPassKind } from "../model/batch.js";
import type { Metric } from "../model/benchmarks.js";
import type { Comparison, Obstacle } from "../model/comparison.js";
import { FileError, type Notice, noticeOf, UsageError } from "../model/errors.js";
import type { GateResult } from "../model/gate.js";
import { obstacleText, scaledText } from "../model/obstacles.js";
import { text } from "../model/text.js";
import { max } from "../stats/descriptive.js";
import { type Rules, resultOf, underRules } from "./gate.js";
import { DEFAULT_RISKS } from "./judge.js";
import { judgePairs, type Pair } from "./rows.js";

/** The rows of each table that a failed gate keeps. */
const EXPLAINING_ROWS = 10;

/** The ranks of a job wait for each other, so they are one run. Each profile without a rank is a run of its own. */
function processRuns(runs: Pick<Run, "ranks">[]): RankTotals[][] {
  return runs.flatMap(({ ranks }) => {
    const job = ranks.filter(({ rankKnown }) => rankKnown);
    const alone = ranks.filter(({ rankKnown }) => !rankKnown).map((rank) => [rank]);
    return job.length > 0 ? [job, ...alone] : alone;
  });
}

/** Throws where a verdict could come from something that went unmeasured. Steps that lost records are left out already. */
export function assertWhole(run: Run): void {
  assertTimed(run);
  if (run.failures[0]) throw new FileError(run.failures[0].file, run.failures[0].reason);
  const advice = "so its time is no ground for a verdict; `whyslow compare` reads what is there";
  for (const { file, isCutShort, unrecordedNs, totals } of run.ranks) {
    if (isCutShort) throw new FileError(file, `is cut short, ${advice}`);
    if (unrecordedNs > 0 && Object.keys(totals.causesNs).length === 0)
      throw new FileError(file, `lacks all records of the device, ${advice}`);
  }
}

/** `sides` has each side's process runs, and `mixes` what counts of their ranks, in the same order. */
function timePair(benchmark: string, sides: RankTotals[][][], mixes: Mix[][]): Omit<Pair, "gated"> {
  const [base, next] = sides.map((runs, side): Metric => {
    const left = [...mixes[side]];
    const means = runs.map((ranks) => [meanStepNs(left.splice(0, ranks.length))]);
    return { benchmark, metric: "time", unit: "ns", better: "lower", runs: means };
  });
  const [[before], [after]] = mixes;
  const repeats = [before, after].every((mix) => mix.some(({ totals }) => totals.stepsNs.length > 1));
  const changeNs = meanStepNs(mixes[1]) - meanStepNs(mixes[0]);
  return { base, next, withinNoise: repeats ? isNoise(changeNs, before, after) : undefined };
}

/** A server's users feel each kind of pass by itself, however small its share of the time. */
function timePairs(alike: Alike, sides: RankTotals[][][]): Omit<Pair, "gated">[] {
  const passes =
    alike.basis === "kinds" &&
    alike.kinds.every(({ name }) => isPassKind(name)) &&
    alike.kinds.some(({ name }) => name !== "idle");
  if (!passes)
    return [timePair(alike.basis === "recordings" ? "whole trace" : "step", sides, [alike.base, alike.next])];
  return alike.kinds
    .filter(({ name, base, next }) => name !== "idle" && ![...base, ...next].includes(null))
    .map(({ name, base, next }) => {
      const mixes = [base, next].map((side) => side.map((kind): Mix => [{ totals: (kind as Kind).totals, share: 1 }]));
      return timePair(name, sides, mixes);
    });
}

/** Of a run's fullest rank. What the allocator reserves stands in where allocations were not recorded from the start. */
function memoryPairs(sides: RankTotals[][][]): Omit<Pair, "gated">[] {
  const peaks = [
    ["peakAllocatedBytes", "peak memory"],
    ["peakReservedBytes", "peak reserved memory"],
  ] as const;
  const recorded = peaks.find(([key]) => sides.flat(2).every(({ totals }) => totals[key]));
  if (!recorded) return [];
  const [key, metric] = recorded;
  const [base, next] = sides.map((side): Metric => {
    const runs = side.map((ranks) => [max(ranks.map(({ totals }) => totals[key] ?? 0))]);
    return { benchmark: "run", metric, unit: "bytes", better: "lower", runs };
  });
  return [{ base, next }];
}

/** The metrics of two sides, like against like. */
export function profilePairs(
  base: Pick<Run, "ranks">[],
  next: Pick<Run, "ranks">[],
): { alike: Alike; pairs: Omit<Pair, "gated">[] } | Obstacle {
  const sides = [base, next].map(processRuns);
  const alike = likeForLike(sides[0].flat(), sides[1].flat());
  return "code" in alike ? alike : { alike, pairs: [...timePairs(alike, sides), ...memoryPairs(sides)] };
}

/** `compare` on all the runs of each side, with only the leading rows of its tables. */
export function explanationOf(base: Run[], next: Run[]): Comparison {
  const [before, after] = [base, next].map((runs): Run => {
    const ranks = runs.flatMap((run) =>
      run.ranks.map((rank) => ({ ...rank, rankKnown: rank.rankKnown && runs.length === 1 })),
    );
    return { ...runs[0], path: sourceOf(runs), ranks };
  });
  const comparison = compareRuns(before, after);
  return {
    ...comparison,
    tables: eachTable((table) => comparison.tables[table].slice(0, EXPLAINING_ROWS)),
    notices: [],
  };
}

function noticesOf({ basis, kinds }: Alike, runs: Run[]): Notice[] {
  const notices = runs.flatMap(({ report }) => report.notices);
  const ranks = runs.flatMap((run) => run.ranks);
  if (basis === "recordings") {
    const { file } = ranks.find(({ stepSource }) => stepSource === "none") ?? ranks[0];
    const said = text(
      "has no steps in common with the other side, so whole recordings were compared",
      "与另一方没有可对应的 step，因此比较的是整段记录",
    );
    return [...notices, noticeOf("no-steps", file, said)];
  }
  for (const { name } of kinds.filter(({ base, next }) => [...base, ...next].some((kind) => kind?.measured)))
    notices.push(noticeOf("other-load", runs[runs.length - 1].path, scaledText(name)));
  for (const { path, ranks } of runs) {
    const count = ranks.reduce((most, { warmupCount }) => Math.max(most, warmupCount), 0);
    const steps = count === 1 ? "step is" : `${count} steps are`;
    if (count > 0) {
      const said = text(`the first ${steps} left out as warm-up`, `前 ${count} 个 step 作为预热已略去`);
      notices.push(noticeOf("warm-up", path, said));
    }
  }
  return notices;
}

function sourceOf(runs: Run[]): string {
  const paths = runs.map(({ path }) => path);
  return paths.length > 2 ? `${paths[0]} … ${paths.at(-1)}` : paths.join(", ");
}

/** Without a base, every row is new. */
export function gateRuns(base: Run[], next: Run[], rules: Rules): GateResult {
  if (rules.phases?.length) throw new UsageError("--phase is for es2panda's results, not for profiles");
  const runs = [...base, ...next];
  for (const run of runs) assertWhole(run);
  const paired = profilePairs(base.length > 0 ? base : next, next);
  if ("code" in paired) throw new FileError(paired.file, obstacleText(paired).en);
  const pairs = paired.pairs.map((pair) => underRules(base.length > 0 ? pair : { next: pair.next }, rules));
  const unused = rules.budgets?.unused(pairs.flatMap((pair) => pair.next ?? [])) ?? [];
  const judged = { rows: judgePairs(pairs, DEFAULT_RISKS), notices: [...noticesOf(paired.alike, runs), ...unused] };
  const result = resultOf({ base: sourceOf(base), new: sourceOf(next), format: "profile" }, judged, rules);
  return result.passed || base.length === 0 ? result : { ...result, comparison: explanationOf(base, next) };
}
