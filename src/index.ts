// The public API. Each command is loaded when it is first called, so that importing the library stays quick.

type Later<Command> = Command extends (...args: infer Args) => infer Value
  ? (...args: Args) => Promise<Awaited<Value>>
  : never;

function lazy<Module, Name extends keyof Module>(load: () => Promise<Module>, name: Name): Later<Module[Name]> {
  const call = async (...args: unknown[]): Promise<unknown> => ((await load())[name] as typeof call)(...args);
  return call as Later<Module[Name]>;
}

/** Analyses a profile, of one rank or many. Writes nothing. */
export const advise = lazy(() => import("./commands/advisor.js"), "advise");
/** The command's names for the outputs of `advise`. Throws if their folder cannot be written to. */
export const advisorFiles = lazy(() => import("./commands/advisor.js"), "advisorFiles");
/** Writes a report's HTML, workbook and tuning list, and returns their paths. Overwrites nothing. */
export const writeAdvice = lazy(() => import("./commands/advisor.js"), "writeAdvice");
/** What a step would take if some of its work were faster or gone. */
export const whatIf = lazy(() => import("./commands/whatif.js"), "whatIf");
/** Every check that the advisor runs, with when it fires. */
export const listChecks = lazy(() => import("./commands/checks.js"), "listChecks");
/** Each setting's value, and where it came from. */
export const listSettings = lazy(() => import("./commands/config.js"), "listSettings");

/** Runs one SQL query over a profile's tables. */
export const query = lazy(() => import("./commands/query.js"), "query");
/** The tables that a query can name, with their columns. */
export const listTables = lazy(() => import("./commands/query.js"), "listTables");
/** The lines, operators, kernels or modules that take the most time or memory. */
export const top = lazy(() => import("./commands/query.js"), "top");
/** Writes a profile's tables to a SQLite file or to Parquet files. Overwrites nothing. */
export const exportTables = lazy(() => import("./commands/export.js"), "exportTables");
/** Reads a profile once, for any number of questions. */
export const openProfile = lazy(() => import("./commands/open.js"), "openProfile");

/** Analyses the ranks of a job, from its profiles or from a folder of digests. Writes nothing unless asked to. */
export const analyseCluster = lazy(() => import("./commands/cluster.js"), "analyseCluster");
/** Stores the digests of a job's ranks, or of a share of them, for `analyseCluster` to merge. */
export const writeDigests = lazy(() => import("./commands/digest.js"), "writeDigests");

/** What changed between two profiles, or between two sets of benchmark results. Writes nothing. */
export const compare = lazy(() => import("./commands/compare.js"), "compare");
/** As `compare`, for profiles only. */
export const compareProfiles = lazy(() => import("./commands/compare.js"), "compareProfiles");
/** Writes a comparison as msprof-analyze's sheets, and returns the file's path. Overwrites nothing. */
export const writeComparisonWorkbook = lazy(() => import("./commands/compare.js"), "writeComparisonWorkbook");
/** Judges new benchmark results, or a profile's step time, against a base. */
export const gate = lazy(() => import("./commands/gate.js"), "gate");
/** JUnit XML with a test case for each gated row. */
export const renderJunit = lazy(() => import("./commands/gate.js"), "renderJunit");
/** Runs two shell commands in turn, and judges the time and peak memory of the second against the first. */
export const bench = lazy(() => import("./commands/bench.js"), "bench");
/** Does the work of es2panda's benchmark runner. */
export const benchEs2panda = lazy(() => import("./commands/bench.js"), "benchEs2panda");
/** The commits at which benchmarks or profiles changed. */
export const history = lazy(() => import("./commands/history.js"), "history");

/** Where warm-up ends in a file of samples, or in the steps of a profile. */
export const warmup = lazy(() => import("./commands/warmup.js"), "warmup");
/** Runs a Node program unmodified, times each call of the named functions, and finds where their warm-up ends. */
export const warmupProgram = lazy(() => import("./commands/warmup.js"), "warmupProgram");

/** Finds what can be fused in a graph, or in the ONNX model or GE dump at a path. */
export const graph = lazy(() => import("./commands/graph.js"), "graph");
/** The patterns in these rule files or folders; without any, those that ship with whyslow. */
export const loadPatterns = lazy(() => import("./commands/graph.js"), "loadPatterns");
/** A picture of a small graph, such as a `neighbourhood`. */
export const toSvg = lazy(() => import("./commands/graph.js"), "toSvg");

export type { AdviseOptions, OutputFiles } from "./commands/advisor.js";
export type { BenchOptions, Es2pandaOptions } from "./commands/bench.js";
export type { CheckList } from "./commands/checks.js";
export type { ClusterOptions, ClusterRun, SlurmOptions } from "./commands/cluster.js";
export type { CompareOptions, ProfileCompareOptions, SheetOptions } from "./commands/compare.js";
export type { SettingInForce, SettingsList, SettingsOptions } from "./commands/config.js";
export type { DigestOptions, ShardResult } from "./commands/digest.js";
export type { Exported, ExportOptions } from "./commands/export.js";
export type { GateOptions } from "./commands/gate.js";
export type { GraphOptions } from "./commands/graph.js";
export type { HistoryOptions } from "./commands/history.js";
export type { OpenOptions, OpenProfile, QueryLimits } from "./commands/open.js";
export type { QueryOptions, TopOptions } from "./commands/query.js";
export type { RenderOptions, TerminalOptions } from "./commands/render.js";
export { inWords, readResult, renderHtml, renderMarkdown, renderTerminal, renderTrace } from "./commands/render.js";
export type { WarmupFileOptions, WarmupOptions, WarmupProgramOptions } from "./commands/warmup.js";
export type { WhatIfOptions } from "./commands/whatif.js";
export { readGraph } from "./formats/graph/file.js";
export { type JudgeOptions, judge } from "./gate/judge.js";
export { findMatches } from "./graph/match.js";
export type { Better } from "./model/benchmarks.js";
export type { Block, Cell, Column, DiagramBlock, TableBlock, Unit } from "./model/blocks.js";
export type { Cause } from "./model/causes.js";
export type { ClusterSummary, ParallelGroup, RankFigures, StageFigures } from "./model/cluster.js";
export type { Basis, Comparison, ExplainedChange, FindingChange, KindChange, RowChange } from "./model/comparison.js";
export { FileError, type Notice, type OnProgress, UsageError } from "./model/errors.js";
export type { CheckStatus, Evidence, Finding, Panel, Priority, Section, TimeWindow } from "./model/finding.js";
export type { FailOn, GateResult, GateRow, GateSample, Judgement, Verdict } from "./model/gate.js";
export type { GraphResult, ListedMatch, PatternCount } from "./model/graph-result.js";
export type { HistoryChange, HistoryResult, HistorySeries } from "./model/history.js";
export type { Analyses, Insight } from "./model/insights.js";
export type { Listing } from "./model/listing.js";
export { type Operand, type Operator, OperatorGraph } from "./model/operator-graph.js";
export type { Formula, Match, Obstacle, Pattern, PatternNode } from "./model/pattern.js";
export type { QueryResult, TableSchema, Value } from "./model/query.js";
export type { Breakdown, Overall, RankSummary, Report, StepSummary } from "./model/report.js";
export type { Result } from "./model/result.js";
export type { StepKind } from "./model/step-kinds.js";
export type { Label, Language, Text } from "./model/text.js";
export type { Timeline } from "./model/timeline.js";
export type { TruffleFigures, WarmupEstimate, WarmupResult, WarmupSeries, WarmupVerdict } from "./model/warmup.js";
export type { Affected, Change, PricedChange, WhatIfResult } from "./model/whatif.js";
export { toDot } from "./render/dot.js";
export { briefOf } from "./views/brief.js";
export { estimateWarmup } from "./warmup/estimate.js";
export { type TruffleOutput, truffleOutput } from "./warmup/truffle.js";
