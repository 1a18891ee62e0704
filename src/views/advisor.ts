// What the advisor's report says, whichever way it is drawn.

import { isPassKind } from "../model/batch.js";
import type { BarsBlock, PlotBlock } from "../model/blocks.js";
import type { CauseGroup } from "../model/causes.js";
import { causeLabel, groupNs } from "../model/causes.js";
import { formatRanks } from "../model/cluster.js";
import { type Advice, inTotal, type Outcome, type Priority, type Section, sections } from "../model/finding.js";
import { counted, formatNs, formatNumber, formatShare } from "../model/format.js";
import { MOSTLY_MODELLED } from "../model/insights.js";
import type { Breakdown, RankSummary, Report, StepSummary } from "../model/report.js";
import { formatRange, isWide, surenessOf, type TradeOff } from "../model/saving.js";
import { kindLabel, type StepKind } from "../model/step-kinds.js";
import { type Text, text } from "../model/text.js";
import { max, sum } from "../stats/descriptive.js";

export const sectionTitles: Record<Section, Text> = {
  overall: text("Overall", "总览"),
  comparison: text("Comparison", "对比"),
  computation: text("Computation", "计算"),
  schedule: text("Schedule", "调度"),
  communication: text("Communication", "通信"),
  dataloader: text("Dataloader", "数据加载"),
  memory: text("Memory", "内存"),
};

export const priorityNames: Record<Priority, Text> = {
  high: text("high", "高"),
  medium: text("medium", "中"),
  low: text("low", "低"),
};

export const breakdownParts: (BarsBlock["parts"][number] & { key: keyof Breakdown; group: CauseGroup })[] = [
  { key: "computeNs", group: "compute", label: causeLabel("compute"), tone: "compute" },
  { key: "exposedCommunicationNs", group: "communication", label: causeLabel("communication"), tone: "communication" },
  { key: "exposedMemoryNs", group: "memory", label: causeLabel("copies"), tone: "memory" },
  { key: "idleNs", group: "idle", label: causeLabel("idle"), tone: "idle" },
];

export function hasSteps(report: Report): boolean {
  return report.ranks.some((rank) => rank.stepSource !== "none");
}

function sentences(parts: (Text | false | null)[]): Text {
  const said = parts.filter((part) => !!part);
  return text(said.map(({ en }) => en).join(" "), said.map(({ cn }) => cn).join(""));
}

export const NO_RANK_IS_LATE = text("No rank holds the job back.", "没有哪个 rank 在拖慢作业。");

/** A loss of this share of the step, beyond what the fixes win back, belongs in the headline. */
const LARGE_LOSS = 0.25;

function partsOfRun(report: Report): number[] | null {
  // Without steps, the time around the device's work is the profiler's own start and stop, unless it is most of the trace.
  const whole = mean(report.ranks.map(({ overall }) => partsOf(overall)));
  return hasSteps(report) || sum(whole) < report.stepNs / 2 ? jobBreakdown(report) : whole;
}

/** The sections whose checks could explain a large share of the step that the fixes leave. */
export function unexplainedSections(report: Report): Section[] {
  const values = partsOfRun(report) ?? [];
  const [computes, communicates, copies, idles] = values.map(
    (ns) => ns - (report.savingNs ?? 0) >= LARGE_LOSS * sum(values),
  );
  // Computing is what a step is for: it asks for an explanation only where there is nothing else to do.
  const nothingToDo = report.findings.every(({ priority }) => priority === "low");
  const open: Record<Section, boolean> = {
    overall: false,
    comparison: false,
    computation: computes && nothingToDo,
    communication: communicates,
    memory: copies || idles,
    schedule: copies || idles,
    dataloader: idles,
  };
  return sections.filter((section) => open[section]);
}

/** The largest part of the step in which nothing computes, where the fixes leave much of it. */
function lossOf(report: Report): Text | null {
  const values = partsOfRun(report);
  if (!values) return null;
  const [, communicationNs, copiesNs, idleNs] = values;
  const largestNs = Math.max(communicationNs, copiesNs, idleNs);
  if (largestNs - (report.savingNs ?? 0) < LARGE_LOSS * sum(values)) return null;
  const share = formatShare(largestNs / sum(values));
  if (largestNs === communicationNs)
    return text(`${share} of the time goes to exposed communication.`, `${share} 的时间花在未掩盖的通信上。`);
  if (largestNs === copiesNs)
    return text(`${share} of the time goes to exposed copies.`, `${share} 的时间花在未掩盖的拷贝上。`);
  return report.ranks[0].vendor === "cpu"
    ? text(`No operator runs for ${share} of the time.`, `${share} 的时间没有算子在运行。`)
    : text(`The device is idle for ${share} of the time.`, `设备有 ${share} 的时间处于空闲。`);
}

function tokenRate({ name, requestCount, tokensPerSecond, tokenNs, furtherRequestNs }: StepKind): Text | null {
  if (tokensPerSecond === undefined) return null;
  const rate = formatNumber(tokensPerSecond);
  if (name === "prefill") return text(`Prefill runs at ${rate} tokens/s.`, `Prefill 速度为 ${rate} token/s。`);
  if (tokenNs === undefined || requestCount === undefined) return null;
  const [each, further] = [formatNs(tokenNs), furtherRequestNs ? formatNs(furtherRequestNs) : ""];
  return text(
    `${each} per output token at ${counted(requestCount, "request")} (${rate} tokens/s)${further && `, and ${further} more for each further request`}.`,
    `${requestCount} 个请求时每个输出 token 耗时 ${each}（${rate} token/s）${further && `，每多一个请求增加 ${further}`}。`,
  );
}

/** Where steps are of several kinds, their mean is a step that never happened. */
function timeOf(report: Report): Text {
  const { stepNs, stepKinds } = report;
  const step = formatNs(stepNs);
  if (!hasSteps(report)) return text(`Trace ${step}, with no steps.`, `采集时长 ${step}，未划分 step。`);
  if (stepKinds.length < 2 && !isPassKind(stepKinds[0]?.name)) return text(`Step ${step}.`, `每步耗时 ${step}。`);
  const kinds = stepKinds.map(({ name, count, medianNs, share }) => {
    const [time, part] = [formatNs(medianNs), formatShare(share)];
    return text(
      `${counted(count, kindLabel(name).en)} of ${time}${stepKinds.length > 1 ? ` (${part} of the time)` : ""}`,
      `${count} 个 ${kindLabel(name).cn}，耗时 ${time}${stepKinds.length > 1 ? `（占 ${part}）` : ""}`,
    );
  });
  const listed = text(`${kinds.map(({ en }) => en).join(", ")}.`, `${kinds.map(({ cn }) => cn).join("；")}。`);
  return sentences([listed, ...stepKinds.map(tokenRate)]);
}

/** How near the main kind of step comes to the device's nearer limit. Where much time is lost, that loss says more. */
function nearnessOf({ ranks: [{ insights }], stepKinds }: Report): Text | null {
  const limit = insights.flatMap((one) => ("data" in one && one.id === "roofline" && one.data.limits) || [])[0];
  if (!limit || limit.modelledShare < MOSTLY_MODELLED) return null;
  const { computeShare, memoryShare, kind } = limit;
  if (computeShare === null || memoryShare === null) return null;
  const [share, { en, cn }] = [formatShare(Math.max(computeShare, memoryShare)), kindLabel(kind)];
  const subject = stepKinds.length > 1 ? text(`A ${en}`, `${cn} `) : text("It", "");
  return computeShare >= memoryShare
    ? text(`${subject.en} uses ${share} of the device's peak arithmetic.`, `${subject.cn}算力利用率为 ${share}。`)
    : text(`${subject.en} uses ${share} of the device's memory bandwidth.`, `${subject.cn}显存带宽利用率为 ${share}。`);
}

function isUnrecorded({ unrecordedNs, causesNs }: RankSummary): boolean {
  return unrecordedNs > 0 && Object.keys(causesNs).length === 0;
}

function gapsOf({ ranks, notices }: Report): Text | null {
  const lostNs = max(ranks.map(({ unrecordedNs }) => unrecordedNs));
  const cut = notices.some(({ code }) => code === "cut-short") && text("The file is cut short.", "文件不完整。");
  const time = formatNs(lostNs);
  const lost = ranks.every(isUnrecorded)
    ? text("The device's work was not recorded, so there is no advice.", "设备侧的任务没有被记录，因此无法给出建议。")
    : text(
        `The device's work was not recorded for ${time}, which is left out.`,
        `有 ${time} 未记录到设备侧任务，已排除。`,
      );
  return cut || lostNs > 0 ? sentences([cut, lostNs > 0 && lost]) : null;
}

/** The best of the fixes that stay out of the total. */
function tradeOffOf({ findings, stepNs }: Report): Text | null {
  const best = findings.find(({ tradeOff, savingNs }) => tradeOff && savingNs);
  if (!best?.savingNs) return null;
  const share = formatShare(best.savingNs / stepNs);
  return best.tradeOff === "output"
    ? text(`A fix that changes the output would win about ${share}.`, `一项会改变模型输出的修改可节省约 ${share}。`)
    : text(`A fix that slows each request would win about ${share}.`, `一项会使单个请求变慢的修改可节省约 ${share}。`);
}

export function headlineOf(report: Report): Text {
  const { stepNs, savingNs, savingRangeNs, findings, stepKinds, ranks } = report;
  if (report.notices.filter(({ code }) => code === "not-a-run").length >= ranks.length)
    return text(
      "This trace holds no run of the model: give the worker's.",
      "该 trace 不包含模型的运行：请提供 worker 的 trace。",
    );
  if (ranks.every(isUnrecorded)) return sentences([timeOf(report), gapsOf(report)]);
  const [loss, wonShare] = [lossOf(report), (savingNs ?? 0) / stepNs];
  const tradeOff = tradeOffOf(report);
  let verdict = loss
    ? text("The checks that ran found no cause.", "已运行的检查未能找出原因。")
    : text("The checks that ran found nothing to fix.", "已运行的检查未发现问题。");
  if (savingNs && stepNs > 0) {
    const [saving, share] = [formatNs, (ns: number): string => formatShare(ns / stepNs)].map((format) =>
      isWide(savingRangeNs) ? formatRange(savingRangeNs, format) : format(savingNs),
    );
    verdict =
      stepKinds.length > 1
        ? text(`About ${share} of the time can be won back.`, `预计可节省约 ${share} 的时间。`)
        : text(`About ${saving} (${share}) can be won back.`, `预计可节省约 ${saving}（${share}）。`);
  } else if (tradeOff) {
    verdict = text(`${counted(findings.length, "finding")}.`, `发现 ${findings.length} 个问题。`);
  } else if (findings.length > 0) {
    verdict = text(
      `${counted(findings.length, "finding")}, with no saving that could be measured.`,
      `发现 ${findings.length} 个问题，无法估算可节省的时间。`,
    );
  }
  const ranksVerdict = report.cluster?.heldBackBy === "none" ? NO_RANK_IS_LATE : null;
  const where = loss ?? (wonShare < LARGE_LOSS && nearnessOf(report));
  const cold =
    findings.some(({ check }) => check === "warmup-only") && text("Only warm-up was recorded.", "只采集到了预热阶段。");
  return sentences([timeOf(report), gapsOf(report), cold, where, verdict, tradeOff, ranksVerdict]);
}

const tradeOffNotes: Record<TradeOff, Text> = {
  output: text("changes the output, so not in the total", "会改变模型输出，不计入总收益"),
  latency: text("slows each request, so not in the total", "会使单个请求变慢，不计入总收益"),
};

/** The range and basis of a finding's saving, and the kind of step that it concerns. */
export function savingNote(advice: Advice): Text | null {
  const { stepKind, tradeOff } = advice;
  const kind = stepKind !== null && text(`only in: ${stepKind}`, `仅涉及 ${kindLabel(stepKind).cn}`);
  const parts = [surenessOf(advice), kind, tradeOff && tradeOffNotes[tradeOff]].filter((part) => !!part);
  return parts.length > 0 ? text(parts.map(({ en }) => en).join(" · "), parts.map(({ cn }) => cn).join(" · ")) : null;
}

export function ranksOf({ ranks }: Advice): Text {
  return text(`${ranks.length === 1 ? "rank" : "ranks"} ${formatRanks(ranks)}`, `rank ${formatRanks(ranks)}`);
}

/** What was profiled, and which steps the figures stand on. */
export function scopeOf({ ranks }: Report): Text {
  const parts: Text[] = [];
  const devices = [...new Set(ranks.map((rank) => rank.device))].join(", ");
  parts.push(text(devices, devices));
  if (ranks.length > 1) parts.push(text(counted(ranks.length, "rank"), `${ranks.length} 个 rank`));
  const first = ranks.find((rank) => rank.stepSource !== "none");
  if (first) {
    const { length } = first.steps;
    parts.push(
      first.stepSource === "inferred"
        ? text(`${counted(length, "step")}, inferred from repetition`, `${length} 个 step（由重复模式推断）`)
        : text(counted(length, "step"), `${length} 个 step`),
    );
    const warmup = first.steps.filter((step) => step.warmup).map((step) => step.number);
    const which = formatRanks(warmup);
    if (warmup.length > 0) {
      const noun = warmup.length === 1 ? "step" : "steps";
      parts.push(text(`warm-up left out: ${noun} ${which}`, `已排除预热：step ${which}`));
    }
  }
  const loadingNs = max(
    ranks.map(({ causesNs, steps }) => (causesNs.firstUse ?? 0) * steps.filter((step) => !step.warmup).length),
  );
  if (loadingNs > 0) {
    const time = formatNs(loadingNs);
    parts.push(
      text(`${time} of warm-up counted in: kernels load at first use`, `其中含 ${time} 预热：首次使用时加载 kernel`),
    );
  }
  return text(parts.map((part) => part.en).join(" · "), parts.map((part) => part.cn).join(" · "));
}

/** Said where the findings' savings add up to more than the total. */
export function overlapNote({
  findings,
  savingNs,
}: {
  findings: readonly Advice[];
  savingNs: number | null;
}): Text | null {
  if (!savingNs || sum(inTotal(findings).map((finding) => finding.savingNs ?? 0)) <= 1.02 * savingNs) return null;
  return text("These savings overlap; the total counts nothing twice.", "各项收益有重叠；总收益不重复计算。");
}

export function checksSummary(checks: readonly Outcome[]): Text {
  const count = (status: Outcome["status"]): number => checks.filter((check) => check.status === status).length;
  const foreign = checks.filter(({ applies }) => applies === false).length;
  const [passed, skipped] = [count("passed"), count("skipped") - foreign];
  return sentences([
    text(`${counted(passed, "check")} passed.`, `${passed} 项检查通过。`),
    skipped > 0 && text(`${skipped} could not run.`, `${skipped} 项未能运行。`),
    foreign > 0 && text(`${foreign} ${foreign === 1 ? "does" : "do"} not apply.`, `${foreign} 项不适用。`),
  ]);
}

/** The skipped checks by what would let them run, the largest group first; those that do not apply come last. */
export function skippedByReason(checks: readonly Outcome[]): { reason: Text; checks: Outcome[] }[] {
  const groups = new Map<string, { reason: Text; checks: Outcome[] }>();
  for (const check of checks) {
    if (check.status !== "skipped") continue;
    const { reason = text("", "") } = check.wording;
    const group = groups.get(reason.en) ?? { reason, checks: [] };
    groups.set(reason.en, group);
    group.checks.push(check);
  }
  const foreign = (group: { checks: Outcome[] }): number => Number(group.checks[0].applies === false);
  return [...groups.values()].sort((a, b) => foreign(a) - foreign(b) || b.checks.length - a.checks.length);
}

function mean(rows: readonly number[][]): number[] {
  return rows[0].map((_, part) => sum(rows.map((row) => row[part])) / rows.length);
}

function partsOf(breakdown: Breakdown): number[] {
  return breakdownParts.map(({ key }) => breakdown[key]);
}

/** A rank's mean step after warm-up, by `breakdownParts`; all zero where none of its work was recorded. */
export function stepBreakdown({ causesNs }: RankSummary): number[] {
  return breakdownParts.map(({ group }) => groupNs(causesNs, group));
}

/** Where a step goes, as the mean of all ranks. Null where there is no device work. */
export function jobBreakdown({ ranks }: Report): number[] | null {
  const rows = ranks.map(stepBreakdown).filter((row) => sum(row) > 0);
  return rows.length > 0 ? mean(rows) : null;
}

export function stepBars(steps: StepSummary[]): BarsBlock {
  const bars = steps.map((step) => ({
    label: step.warmup ? text(`${step.number} (warm-up)`, `${step.number}（预热）`) : String(step.number),
    values: partsOf({
      ...step,
      idleNs: Math.max(0, step.idleNs + (step.spanNs > 0 ? step.durationNs - step.spanNs : 0)),
    }),
  }));
  return {
    type: "bars",
    title: text("Where each step goes", "各 step 的耗时分布"),
    unit: "ns",
    parts: breakdownParts,
    bars,
  };
}

export function stepTimesPlot({ steps }: RankSummary): PlotBlock {
  const warmup = steps.filter((step) => step.warmup);
  const title = text("Step time", "每步耗时");
  return {
    type: "plot",
    title,
    x: { label: text("Step", "Step"), unit: "count" },
    y: { label: title, unit: "ns" },
    series: [{ label: title, mark: "line", points: steps.map((step) => ({ x: step.number, y: step.durationNs })) }],
    shaded:
      warmup.length > 0
        ? [{ label: text("Warm-up", "预热"), from: warmup[0].number, to: warmup[warmup.length - 1].number + 0.5 }]
        : [],
  };
}
