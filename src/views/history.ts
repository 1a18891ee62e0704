import { metricKey } from "../model/benchmarks.js";
import type { Block, Page, PlotBlock, TableBlock } from "../model/blocks.js";
import { groupBy } from "../model/collections.js";
import { counted, formatNumber } from "../model/format.js";
import type { HistoryChange, HistoryOrder, HistoryResult, HistorySeries } from "../model/history.js";
import { type Label, type Text, text } from "../model/text.js";
import { firstRows } from "./cells.js";
import { explanationOf, whyOf } from "./comparison.js";
import {
  amountOf,
  axisUnitOf,
  firstNotices,
  MAX_TABLE_ROWS,
  measurementName,
  percent,
  SUMMARY_ROWS,
  shortNames,
  VERDICTS,
} from "./measurements.js";

const SUMMARY_PLOTS = 2;
const MAX_PLOTS = 30;
const MAX_EXPLAINED = 20;
/** Below this many results, only a large change stands out from noise. */
const FEW_RESULTS = 15;

const ORDERS: Record<HistoryOrder, Text> = {
  git: text("in git's order", "按 git 历史排序"),
  dates: text("in order of date", "按日期排序"),
  names: text("in order of name", "按名称排序"),
  given: text("in the order given", "按给定顺序"),
};

const shortLabel = (label: string): string => (/^[\da-f]{40,}$/.test(label) ? label.slice(0, 10) : label);
const changeOf = ({ ratio }: HistoryChange): string | null => (ratio === null ? null : percent(ratio - 1));
const sizeOf = ({ ratio }: HistoryChange): number => Math.abs(Math.log(ratio || 1e-9));

/** Regressions first, and the largest of them. */
function byWeight(a: HistoryChange, b: HistoryChange): number {
  return Number(b.verdict === "regressed") - Number(a.verdict === "regressed") || sizeOf(b) - sizeOf(a);
}

function sentenceOf(change: HistoryChange, name: string): Text {
  const { en, cn } = VERDICTS[change.verdict];
  const amounts = [change.before, change.after].map((value) => amountOf(value, change.unit)).join(" → ");
  const figures = [amounts, changeOf(change)].filter(Boolean).join(", ");
  const why = change.comparison && change.unit === "ns" ? whyOf(change.comparison) : undefined;
  const at = shortLabel(change.at);
  return text(
    `${name} ${en} at ${at} (${figures}).${why ? ` ${why.en}` : ""}`,
    `${name} 在 ${at} 处${cn}（${figures}）。${why?.cn ?? ""}`,
  );
}

function tableOf(changes: HistoryChange[], nameOf: (change: HistoryChange) => string): TableBlock {
  const tones = changes.map(({ verdict }) => (verdict === "changed" ? null : verdict === "regressed" ? "bad" : "good"));
  return {
    type: "table",
    columns: [
      { key: "at", label: text("At", "位置") },
      { key: "name", label: text("Measurement", "指标") },
      { key: "before", label: text("Before", "之前"), sortKeys: changes.map(({ before }) => before) },
      { key: "after", label: text("After", "之后"), sortKeys: changes.map(({ after }) => after) },
      { key: "change", label: text("Change", "变化"), sortKeys: changes.map(({ ratio }) => ratio), tones },
      { key: "verdict", label: text("Verdict", "结论"), tones },
    ],
    rows: changes.map((change) => [
      shortLabel(change.at),
      nameOf(change),
      amountOf(change.before, change.unit),
      amountOf(change.after, change.unit),
      changeOf(change),
      VERDICTS[change.verdict],
    ]),
  };
}

function plotOf(
  { benchmark, metric, unit, values }: HistorySeries,
  changes: HistoryChange[],
  labels: string[],
): PlotBlock {
  const points = values.flatMap((y, index) =>
    y === null ? [] : [{ x: index + 1, y, label: shortLabel(labels[index]) }],
  );
  const levels = changes.flatMap(({ index, before, after }, at) => [
    ...(at === 0 ? [{ x: points[0].x, y: before }] : []),
    { x: index + 1, y: after },
    ...(at === changes.length - 1 ? [{ x: points[points.length - 1].x, y: after }] : []),
  ]);
  return {
    type: "plot",
    title: measurementName(benchmark, metric),
    x: { label: text("Result, oldest first", "结果序号（由旧到新）"), unit: "count" },
    y: { label: metric, unit: axisUnitOf(unit), fitted: true },
    series: [
      { label: text("Results", "结果"), mark: "dots", tone: "compute", points },
      ...(levels.length > 0
        ? [{ label: text("Level", "水平"), mark: "steps", tone: "host", points: levels } as const]
        : []),
    ],
  };
}

export function historyPage({ source, order, labels, series, changes, notices }: HistoryResult): Page {
  const short = shortNames(series.map(({ benchmark }) => benchmark));
  const nameOf = ({ benchmark, metric }: HistoryChange): string => measurementName(short(benchmark), metric);
  const fullNameOf = ({ benchmark, metric }: HistoryChange): string => measurementName(benchmark, metric);
  const weighed = changes.toSorted(byWeight);
  const [own, byKey] = [groupBy(changes, metricKey), new Map(series.map((one) => [metricKey(one), one]))];
  const plots = [...new Set([...weighed, ...series].map(metricKey))]
    .slice(0, MAX_PLOTS)
    .map((key) => plotOf(byKey.get(key) as HistorySeries, own.get(key) ?? [], labels));
  const [results, count] = [counted(labels.length, "result"), formatNumber(labels.length)];
  const lead = weighed[0] && sentenceOf(weighed[0], nameOf(weighed[0]));
  const headline = lead
    ? text(
        `${counted(changes.length, "change")} in ${results}. ${lead.en}`,
        `${count} 个结果中有 ${changes.length} 处变化。${lead.cn}`,
      )
    : text(`No change shows in ${results}.`, `${count} 个结果中未见变化。`);
  const explained = weighed.filter(({ comparison }) => comparison).slice(0, MAX_EXPLAINED);
  const paragraphs = (...all: (Label | false)[]): Block[] =>
    all.flatMap((label) => (label ? [{ type: "text", text: label }] : []));
  const leading = new Set(weighed.slice(0, SUMMARY_ROWS));
  const summary = [
    ...paragraphs(
      text(
        `${source}: ${counted(series.length, "measurement")}, ${ORDERS[order].en}.`,
        `${source}：${series.length} 项指标，${ORDERS[order].cn}。`,
      ),
    ),
    ...(lead
      ? [
          {
            ...tableOf(
              changes.filter((change) => leading.has(change)),
              nameOf,
            ),
            omitted: changes.length - leading.size || undefined,
          },
        ]
      : []),
    ...paragraphs(
      ...explained
        .filter(({ unit }) => unit === "ns")
        .slice(Number(explained[0]?.unit === "ns"))
        .map((change) => sentenceOf(change, nameOf(change))),
    ),
    ...plots.slice(0, Math.max(1, Math.min(own.size, SUMMARY_PLOTS))),
    ...paragraphs(
      labels.length < FEW_RESULTS &&
        text("With so few results, only a large change can show.", "结果较少，只有大的变化才能显现。"),
      ...firstNotices(notices),
    ),
  ];
  const isShortened = changes.length > leading.size || changes.some((change) => nameOf(change) !== fullNameOf(change));
  const sections: Page["sections"] = [
    {
      id: "changes",
      title: text("All changes", "全部变化"),
      blocks: isShortened ? [firstRows(tableOf(changes, fullNameOf), MAX_TABLE_ROWS)] : [],
    },
    ...[...groupBy(explained, ({ at }) => at).values()].map(([{ at, previous, comparison }], index) => ({
      id: `why-${index + 1}`,
      title: `${shortLabel(previous)} → ${shortLabel(at)}`,
      blocks: comparison ? explanationOf(comparison) : [],
    })),
    { id: "plots", title: text("Plots", "图表"), blocks: plots.filter((plot) => !summary.includes(plot)) },
  ];
  return {
    title: text("History", "历史趋势"),
    headline,
    tone: !lead ? "good" : weighed[0].verdict === "regressed" ? "bad" : "neutral",
    summary,
    sections: sections.filter(({ blocks }) => blocks.length > 0),
  };
}
