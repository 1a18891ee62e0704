// Gates one shell command against another, on time or a figure that it prints, and on peak memory.

import { mergeRuns } from "../../formats/benchmarks/format.js";
import { directionOf } from "../../formats/benchmarks/names.js";
import { bytesIn, nanosecondsIn } from "../../formats/benchmarks/units.js";
import type { BenchmarkResults, Metric } from "../../model/benchmarks.js";
import { noticeOf, type OnProgress, UsageError } from "../../model/errors.js";
import type { GateResult } from "../../model/gate.js";
import { text } from "../../model/text.js";
import { gateResults, type Rules } from "../gate.js";
import { memoryMeters } from "./peak-memory.js";
import { printedFigure } from "./printed.js";
import { type Limits, type Run, runCommand } from "./process.js";
import { risksPerLook, sampleUntilSettled } from "./sequential.js";

export interface Plan extends Limits, Rules {
  /** The most runs a side. */
  runs: number;
  /** Figures that the commands print, to judge in place of their time. */
  metrics?: string[];
  onProgress?: OnProgress;
}

const BENCHMARK = "command";

/** What is kept of a run. */
type Measured = Pick<Run, "timeNs" | "peakBytes"> & { metrics: Metric[] };

function lowerIsBetter(metric: string, unit: string, value: number): Metric {
  return { benchmark: BENCHMARK, metric, unit, better: "lower", runs: [[value]] };
}

function printedMetric(name: string, { stdout, stderr }: Run, label: string, plan: Plan): Metric {
  const printed = printedFigure(stdout, name) ?? printedFigure(stderr, name);
  if (!printed) throw new UsageError(`${label} printed no figure such as "${name}: 12.5" or "12.5 ${name}"`);
  // A program may print 900 ms in one run and 1.1 s in the next.
  const [ns, bytes] = directionOf(name) === "higher" ? [] : [nanosecondsIn(printed.word), bytesIn(printed.word)];
  const metric = lowerIsBetter(name, ns ? "ns" : bytes ? "bytes" : "", printed.value * (ns ?? bytes ?? 1));
  const better = plan.budgets?.budgetOf(metric).better ?? plan.better ?? (metric.unit ? "lower" : directionOf(name));
  if (!better) throw new UsageError(`"${name}" does not say whether lower or higher is better; pass --better`);
  return { ...metric, better, secondary: true };
}

function resultsOf(command: string, runs: Measured[]): BenchmarkResults {
  const peaks = runs.flatMap(({ peakBytes }) => (peakBytes ? lowerIsBetter("peak memory", "bytes", peakBytes) : []));
  const all = [...runs.flatMap(({ metrics }) => metrics), ...(peaks.length === runs.length ? peaks : [])];
  const metrics = [...mergeRuns(command, all).values()];
  return { source: command, files: [], format: "whyslow bench", metrics, dumps: [], failures: [] };
}

export async function benchCommands(base: string, next: string, plan: Plan): Promise<GateResult> {
  const [meter] = memoryMeters();
  const names = [...new Set(plan.metrics)];
  const runner = (side: string, command: string) => async (): Promise<Measured> => {
    const label = `the ${side} command, \`${command}\`,`;
    const run = await runCommand(
      { label, argv: ["/bin/sh", "-c", command], meter, keepsStdout: names.length > 0 },
      plan,
    );
    const printed = names.map((name) => printedMetric(name, run, label, plan));
    const metrics = printed.length > 0 ? printed : [lowerIsBetter("time", "ns", run.timeNs)];
    return { timeNs: run.timeNs, peakBytes: run.peakBytes, metrics };
  };
  const gateRuns = (baseRuns: Measured[], nextRuns: Measured[]): GateResult =>
    gateResults(resultsOf(base, baseRuns), resultsOf(next, nextRuns), plan, risksPerLook(plan.runs));

  const sampled = await sampleUntilSettled({
    maxRounds: plan.runs,
    runBase: runner("base", base),
    runNext: runner("new", next),
    timeOf: (run) => run.timeNs,
    verdictOn: (baseRuns, nextRuns) => gateRuns(baseRuns, nextRuns).verdict,
    onProgress: plan.onProgress,
  });
  const result = gateRuns(sampled.base, sampled.next);
  if ([...sampled.base, ...sampled.next].some((run) => run.peakBytes === null)) {
    const said = text(
      "is missing or gave no figure, so peak memory was not judged; install the package `time`",
      "不存在或没有给出数据，因此未判定峰值内存；请安装 `time` 软件包",
    );
    result.notices.push(noticeOf("not-measured", "/usr/bin/time", said));
  }
  return {
    ...result,
    sampling: [{ benchmark: BENCHMARK, rounds: sampled.rounds, warmupRounds: sampled.warmupRounds }],
  };
}
