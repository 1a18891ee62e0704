import type { Block, TableBlock } from "../../model/blocks.js";
import { largestOfStretches } from "../../model/collections.js";
import type { Panel, Worded } from "../../model/finding.js";
import { accountsIn } from "../../model/insights.js";
import type { RankSummary, Report, WordedReport } from "../../model/report.js";
import { text } from "../../model/text.js";
import {
  breakdownParts,
  hasSteps,
  headlineOf,
  jobBreakdown,
  scopeOf,
  stepBars,
  stepBreakdown,
  stepTimesPlot,
} from "../../views/advisor.js";
import { clusterInsights } from "../../views/cluster.js";
import { comparisonPage } from "../../views/comparison.js";
import { panelsOf } from "../../views/insights/index.js";
import { withoutRepeats } from "../../views/page.js";
import { sharesOf } from "../../views/shares.js";
import type { AdvisorDocument, RankDetail, ShownFinding } from "./document.js";
import { envelope, MAX_COLUMNS, MAX_LINE_POINTS } from "./thinning.js";

const MAX_DETAILED_RANKS = 16;
/** Fewer steps make no curve; their bars say it all. */
const MIN_PLOTTED_STEPS = 5;

/** Links hold from run to run, since they name the check and not its place. */
function withAnchors(findings: readonly Worded[]): ShownFinding[] {
  const seen = new Map<string, number>();
  return findings.map((finding, i) => {
    const count = (seen.get(finding.check) ?? 0) + 1;
    seen.set(finding.check, count);
    return { ...finding, number: i + 1, id: `finding-${finding.check}${count > 1 ? `-${count}` : ""}` };
  });
}

/** Where the time goes is in the bars alone, so that no rank has two figures for it. */
function ranksTable(ranks: readonly RankSummary[]): TableBlock {
  return {
    type: "table",
    title: text("The whole recording, warm-up included", "整段采集（含预热）"),
    columns: [
      { key: "rank", label: text("Rank", "Rank") },
      { key: "kernelCount", label: text("Kernels", "Kernel 数"), unit: "count" },
      { key: "kernelTimeNs", label: text("Kernel time", "Kernel 总耗时"), unit: "ns" },
    ],
    rows: ranks.map(({ rank, overall }) => [rank, overall.kernelCount, overall.kernelTimeNs]),
  };
}

function totalsInsights({ ranks }: Report): Panel[] {
  const bars = ranks.map((rank) => ({ label: `Rank ${rank.rank}`, values: stepBreakdown(rank) }));
  const title = text("The mean step on each rank", "各 rank 的平均 step");
  const byRank: Block = { type: "bars", title, unit: "ns", parts: breakdownParts, bars };
  const blocks = [
    ...(ranks.length > 1 ? [byRank] : []),
    ...(ranks.some((rank) => rank.overall.spanNs > 0) ? [ranksTable(ranks)] : []),
  ];
  return blocks.length > 0 ? [{ id: "totals", section: "overall", title: text("Totals", "耗时汇总"), blocks }] : [];
}

function detailOf(rank: RankSummary): RankDetail {
  const steps = rank.stepSource === "none" ? [] : rank.steps;
  const plot = stepTimesPlot(rank);
  for (const series of plot.series) series.points = envelope(series.points, MAX_LINE_POINTS);
  const bars = stepBars(largestOfStretches(rank.steps, MAX_COLUMNS, ({ durationNs }) => durationNs));
  const blocks: Block[] = [...(steps.length >= MIN_PLOTTED_STEPS ? [plot] : []), bars];
  const stepsInsight: Panel = { id: "step-times", section: "overall", title: text("Steps", "Step"), blocks };
  const accounts = accountsIn(rank.insights);
  const others = rank.insights.filter(({ id }) => id !== "accounts");
  return {
    rank: rank.rank,
    insights: [...(steps.length > 1 ? [stepsInsight] : []), ...panelsOf({ ...rank, insights: others })],
    timeline: rank.timeline,
    accounts,
    steps,
  };
}

/** The ranks that the largest findings point to come first. */
function detailedRanks({ ranks, findings }: Report): RankSummary[] {
  const place = ({ rank }: RankSummary): number => {
    const index = findings.findIndex((finding) => finding.rank === rank);
    return index < 0 ? findings.length : index;
  };
  const kept = ranks.filter((rank) => ranks.length <= MAX_DETAILED_RANKS || rank.timeline || rank.insights.length > 0);
  return kept
    .sort((a, b) => Number(!a.timeline) - Number(!b.timeline) || place(a) - place(b))
    .slice(0, MAX_DETAILED_RANKS);
}

/** The file, or the folder that all the ranks' files share. */
function subjectOf({ ranks }: Report): string {
  const [first = "", ...others] = ranks.map((rank) => rank.file);
  let shared = first;
  for (const file of others) while (!file.startsWith(shared)) shared = shared.slice(0, -1);
  return shared === first ? first : shared.replace(/[\\/]?[^\\/]*$/, "");
}

export function advisorDocument(report: WordedReport): AdvisorDocument {
  return {
    kind: "advisor",
    subject: subjectOf(report),
    headline: headlineOf(report),
    scope: scopeOf(report),
    shares: sharesOf(report),
    hasSteps: hasSteps(report),
    stepNs: report.stepNs,
    savingNs: report.savingNs,
    savingRangeNs: report.savingRangeNs,
    breakdown: jobBreakdown(report),
    ranks: report.ranks.map(({ rank }) => rank),
    findings: withAnchors(
      report.findings.map(({ title: _title, fix: _fix, ...advice }) => ({
        ...advice,
        evidence: { ...advice.evidence, figures: {} },
      })),
    ),
    insights: [...totalsInsights(report), ...(report.cluster ? clusterInsights(report.cluster) : [])],
    comparison: report.comparison && withoutRepeats(comparisonPage(report.comparison)),
    details: detailedRanks(report).map(detailOf),
    checks: report.checks.map(({ check, status, applies, wording }) => ({ check, status, applies, wording })),
    notices: report.notices,
  };
}
