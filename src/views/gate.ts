import type { Block, Cell, Column, Page, PlotBlock, TableBlock } from "../model/blocks.js";
import { groupBy } from "../model/collections.js";
import { formatNumber, formatShare } from "../model/format.js";
import { failsGate, type GateResult, type GateRow, type GateSample } from "../model/gate.js";
import { type Text, text } from "../model/text.js";
import { typicalValues } from "../stats/descriptive.js";
import { extent, firstRows } from "./cells.js";
import { explanationOf, whyMemoryOf, whyOf } from "./comparison.js";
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

const HEADLINE_NAMES = 3;
const MAX_PLOTS = 8;
const MIN_PLOTTED_RUNS = 3;
const MAX_PLOTTED_RUNS = 500;

/** The two figures have the ratio that the change states. */
function amountsOf({ base, new: next, change, unit }: GateRow): string[] {
  const values =
    base && next
      ? typicalValues(base.runs, next.runs, change === null ? null : 1 + change)
      : [base?.value, next?.value];
  return values.map((value) => (value === undefined ? "–" : amountOf(value, unit)));
}

function intervalOf({ interval }: GateRow): string | null {
  return interval?.map(percent).join(" … ") ?? null;
}

function verdictOf({ verdict, brokenLimit, unit }: GateRow): Text {
  if (!brokenLimit) return VERDICTS[verdict];
  const limit = amountOf(brokenLimit.value, unit);
  return brokenLimit.bound === "max"
    ? text(`over its limit of ${limit}`, `超出上限 ${limit}`)
    : text(`under its limit of ${limit}`, `低于下限 ${limit}`);
}

/** Why a profile's row failed. */
export function causeOfRow({ unit }: GateRow, { comparison }: GateResult): Text | undefined {
  return comparison && (unit === "bytes" ? whyMemoryOf(comparison) : whyOf(comparison));
}

export function describeRow(row: GateRow): Text {
  const range = row.interval ? ` (${intervalOf(row)})` : "";
  const change = row.change === null ? "" : `, ${percent(row.change)}${range}`;
  const figures = `${amountsOf(row).join(" → ")}${change}`;
  const { en, cn } = verdictOf(row);
  return text(`${en}: ${figures}`, `${cn}：${figures}`);
}

/** The worst verdict first, and within it the largest change. */
function ordered(rows: GateRow[]): GateRow[] {
  const order = Object.keys(VERDICTS);
  const place = (row: GateRow): number => (row.brokenLimit ? 0 : order.indexOf(row.verdict));
  const size = ({ change }: GateRow): number => Math.abs(Math.log1p(Math.max(change ?? 1e9, -0.999)));
  return rows.toSorted((a, b) => place(a) - place(b) || size(b) - size(a));
}

function tableOf(rows: GateRow[], confidence: number, short: (name: string) => string, title?: Text): TableBlock {
  const sure = formatShare(confidence);
  const listed = rows.slice(0, MAX_TABLE_ROWS);
  const sortedBy = (key: (row: GateRow) => number | null | undefined): Partial<Column> => ({
    sortKeys: listed.map((row) => key(row) ?? 0),
  });
  const tones = listed.map(({ verdict, brokenLimit }) =>
    verdict === "regressed" || brokenLimit ? "bad" : verdict === "improved" ? "good" : null,
  );
  const columns: [key: string, label: Text, cell: (row: GateRow) => Cell, extra?: Partial<Column>][] = [
    ["verdict", text("Verdict", "结论"), verdictOf, { tones }],
    ["benchmark", text("Benchmark", "基准测试"), (row) => short(row.benchmark)],
    ["metric", text("Metric", "指标"), (row) => (row.metric === row.benchmark ? null : row.metric)],
    [
      "change",
      text("Change", "变化"),
      (row) => (row.change === null ? null : percent(row.change)),
      { ...sortedBy((row) => row.change), tones },
    ],
    ["base", text("Base", "基线"), (row) => amountsOf(row)[0], sortedBy((row) => row.base?.value)],
    ["new", text("New", "当前"), (row) => amountsOf(row)[1], sortedBy((row) => row.new?.value)],
    ["interval", text(`${sure} interval`, `${sure} 置信区间`), intervalOf],
  ];
  const areTimes = rows.every(({ metric }) => metric === "time");
  const used = columns.filter(
    ([key, , cell]) => !(key === "metric" && areTimes) && rows.some((row) => cell(row) !== null),
  );
  return {
    type: "table",
    title,
    columns: used.map(([key, label, , extra]) => ({ key, label, ...extra })),
    rows: listed.map((row) => used.map(([, , cell]) => cell(row))),
    omitted: Math.max(0, rows.length - MAX_TABLE_ROWS) || undefined,
  };
}

function plotOf(row: GateRow): PlotBlock {
  const name = measurementName(row.benchmark, row.metric);
  const points = (sample: GateSample | null): { x: number; y: number }[] =>
    (sample?.runs ?? []).slice(0, MAX_PLOTTED_RUNS).map((y, i) => ({ x: i + 1, y }));
  return {
    type: "plot",
    title: name,
    x: { label: text("Run", "运行序号"), unit: "count" },
    y: { label: row.metric, unit: axisUnitOf(row.unit), fitted: true },
    series: [
      { label: text("Base", "基线"), mark: "dots", tone: "neutral", points: points(row.base) },
      {
        label: text("New", "当前"),
        mark: "dots",
        tone: row.verdict === "regressed" ? "bad" : "compute",
        points: points(row.new),
      },
    ],
  };
}

/** A clause for each reason that rows fail, with the first few of their names. */
function failuresOf(result: GateResult, failed: GateRow[], short: (name: string) => string): Text {
  const reasonOf = (row: GateRow): Text => {
    if (row.brokenLimit) return text("broke a limit of the budgets", "超出预算限制");
    if (row.verdict === "regressed") return VERDICTS.regressed;
    if (row.verdict === "removed") return text("went missing (`--fail-on removed`)", "缺失（`--fail-on removed`）");
    if (row.verdict === "inconclusive" && result.failOn.includes(row.verdict))
      return text("stayed inconclusive (`--fail-on inconclusive`)", "无法判定（`--fail-on inconclusive`）");
    return text(
      "left the baseline far behind (`--fail-on update-required`)",
      "远好于基线（`--fail-on update-required`）",
    );
  };
  const clauses = [...groupBy(failed, (row) => reasonOf(row).en).values()].map((rows) => {
    const names = rows.slice(0, HEADLINE_NAMES).map(({ benchmark, metric, change, verdict }) => {
      const amount = verdict === "regressed" && change !== null ? ` (${percent(change)})` : "";
      return measurementName(short(benchmark), metric).replace(/^(.{80}).+/su, "$1…") + amount;
    });
    const [more, { en, cn }] = [rows.length - names.length, reasonOf(rows[0])];
    return text(
      `${names.join(", ")}${more > 0 ? ` and ${more} more` : ""} ${en}`,
      `${names.join("、")}${more > 0 ? ` 等 ${rows.length} 项` : " "}${cn}`,
    );
  });
  const causes = new Map(failed.map((row) => [row.unit, causeOfRow(row, result)]));
  const why = [...causes.values()].filter((cause) => cause !== undefined);
  const lead = result.advisory ? text("", "") : text("The gate failed: ", "门禁未通过：");
  return text(
    [`${lead.en}${clauses.map(({ en }) => en).join("; ")}.`, ...why.map(({ en }) => en)].join(" "),
    [`${lead.cn}${clauses.map(({ cn }) => cn).join("；")}。`, ...why.map(({ cn }) => cn)].join(""),
  );
}

function headlineOf(result: GateResult, gated: GateRow[], short: (name: string) => string): Text {
  const failed = gated.filter((row) => failsGate(row, result.failOn));
  if (failed.length > 0) return failuresOf(result, failed, short);
  if (result.updatedBaselines?.length && gated.every((row) => !row.base)) {
    return text("This is the first baseline, so nothing was compared.", "这是第一份基线，因此未做对比。");
  }
  if (gated.length === 0) return text("Nothing is gated.", "没有纳入门禁的指标。");
  const lead = {
    regressed: text("Regressed.", "性能退化。"),
    inconclusive: text(
      "No regression shown, but the runs are too noisy to rule one out.",
      "未发现退化，但波动过大，尚不能排除。",
    ),
    improved: text("Improved.", "性能改善。"),
    unchanged: text("Unchanged.", "性能无变化。"),
  }[result.verdict];
  const counts = Object.entries(VERDICTS)
    .map(([key, name]) => ({ name, count: gated.filter((row) => row.verdict === key).length }))
    .filter(({ count }) => count > 0);
  if (gated.length === 1) return lead;
  return text(
    `${lead.en} Of ${gated.length} measurements: ${counts.map(({ name, count }) => `${count} ${name.en}`).join(", ")}.`,
    `${lead.cn}共 ${gated.length} 项指标：${counts.map(({ name, count }) => `${name.cn} ${count} 项`).join("，")}。`,
  );
}

/** How the verdicts were reached, and what to do next. */
function notesOf(result: GateResult, gated: GateRow[]): Text[] {
  const notes: Text[] = [];
  const limitOf = (method: GateRow["method"]): string | undefined => {
    const thresholds = gated.flatMap((row) => (row.method === method ? (row.threshold ?? []) : []));
    const ends = new Set(extent(thresholds).map((threshold) => `${formatNumber(threshold * 100)}%`));
    return thresholds.length > 0 ? [...ends].join(" … ") : undefined;
  };
  const [single, repetitions, tested] = [limitOf("threshold"), limitOf("repetitions"), limitOf("statistical")];
  if (single) {
    notes.push(
      text(
        `With only one run or one stored mean on a side, noise is unknown, so the threshold of ${single} was applied. Give each side a folder of repeated runs for a statistical verdict.`,
        `有一侧只有一次运行或一个均值，无法估计波动，因此直接按 ${single} 的阈值判定。为两侧各提供一个含多次运行结果的目录，即可做统计检验。`,
      ),
    );
  }
  if (repetitions && result.format === "profile") {
    notes.push(
      text(
        `The steps of one profile count as one run, so a change had to exceed the threshold of ${repetitions} and the variation between steps. Give each side several profiles for a statistical verdict.`,
        `同一份性能数据的各 step 只算一次运行，因此变化须同时超过 ${repetitions} 的阈值和各步之间的波动。为两侧各提供多份性能数据即可做统计检验。`,
      ),
    );
  } else if (repetitions) {
    notes.push(
      text(
        `Repetitions within one process count as one run, so the threshold of ${repetitions} was applied, and the repetitions had to bear it out. Run the program several times for a statistical verdict.`,
        `同一进程内的重复只算一次运行，因此按 ${repetitions} 的阈值判定，并要求各次重复与之相符。多次运行程序即可做统计检验。`,
      ),
    );
  }
  if (tested) {
    notes.push(
      text(
        `A statistical test looked for changes beyond ${tested} across the runs.`,
        `已对多次运行做统计检验，判断变化是否超过 ${tested}。`,
      ),
    );
  }
  const needed = gated.reduce((most, row) => Math.max(most, row.runsNeeded ?? 0), 0);
  if (needed > 0) {
    const runs = formatNumber(needed);
    notes.push(
      text(`About ${runs} runs a side would settle what is inconclusive.`, `每侧运行约 ${runs} 次即可得出结论。`),
    );
  }
  if (gated.some((row) => row.updateRequired)) {
    notes.push(
      text(
        "[UPDATE REQUIRED] The new results are far better than the baseline, which no longer guards them. Run again with `--update-baseline`.",
        "[UPDATE REQUIRED] 当前结果远好于基线，基线已起不到看护作用。请加上 `--update-baseline` 重新运行。",
      ),
    );
  }
  if (result.sampling) {
    const [rounds, warmup] = (["rounds", "warmupRounds"] as const).map((key) =>
      result.sampling?.reduce((total, one) => total + one[key], 0),
    );
    notes.push(
      text(
        `Rounds run: ${rounds}. Left out as warm-up: ${warmup}.`,
        `共运行 ${rounds} 轮，其中 ${warmup} 轮作为预热未计入。`,
      ),
    );
  }
  return notes;
}

export function gatePage(result: GateResult): Page {
  const rows = ordered(result.rows);
  const gated = rows.filter((row) => row.gated);
  const short = shortNames(rows.map(({ benchmark }) => benchmark));
  const isCut =
    rows.length > Math.min(gated.length, SUMMARY_ROWS) || rows.some(({ benchmark }) => short(benchmark) !== benchmark);
  const growth = (row: GateRow): number => (row.new?.value ?? 0) - (row.base?.value ?? 0);
  const others = rows
    .filter(
      (row) =>
        !row.gated &&
        (row.verdict === "regressed" || row.verdict === "unjudged" || (!row.method && row.metric === "time")),
    )
    .sort(
      (a, b) =>
        Number(b.verdict === "regressed") - Number(a.verdict === "regressed") ||
        b.metric.localeCompare(a.metric) ||
        Math.abs(growth(b)) - Math.abs(growth(a)),
    );
  const plotted = gated
    .filter((row) => [row.base, row.new].every((side) => side && side.runs.length >= MIN_PLOTTED_RUNS))
    .slice(0, MAX_PLOTS);
  const remarks = [
    ...notesOf(result, gated),
    ...(result.updatedBaselines ?? []).map((path) => text(`Updated the baseline ${path}.`, `已更新基线 ${path}。`)),
    ...firstNotices(result.notices),
  ];
  const summary: Block[] = [
    { type: "text", text: `${result.base} → ${result.new}` },
    ...[
      tableOf(gated, result.confidence, short),
      tableOf(others, result.confidence, short, text("Not gated", "未纳入门禁")),
    ]
      .filter((table) => table.rows.length > 0)
      .map((table) => firstRows(table, SUMMARY_ROWS)),
    ...(result.comparison ? explanationOf(result.comparison) : []),
    ...remarks.map((remark): Block => ({ type: "text", text: remark })),
  ];
  const sections: Page["sections"] = [
    { id: "runs", title: text("Runs", "各次运行"), blocks: plotted.map(plotOf) },
    {
      id: "all",
      title: text("All measurements", "全部指标"),
      blocks: isCut ? [tableOf(rows, result.confidence, String)] : [],
    },
  ];
  return {
    title: text("Benchmark comparison", "基准测试对比"),
    headline: headlineOf(result, gated, short),
    tone: !result.passed ? "bad" : result.verdict === "inconclusive" ? "neutral" : "good",
    summary,
    sections: sections.filter(({ blocks }) => blocks.length > 0),
  };
}
