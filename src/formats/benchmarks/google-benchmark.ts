// Google Benchmark's `--benchmark_format=json`. All the repetitions in a file are from one process.

import type { Metric } from "../../model/benchmarks.js";
import { FileError, noticeOf } from "../../model/errors.js";
import { text } from "../../model/text.js";
import { fieldsOf } from "../loose-json.js";
import { asOneRun, type Fields, type Format, measurement, nameOf, rowsOf } from "./format.js";
import { cachedScales, metricOf } from "./units.js";

const RATES = { bytes_per_second: "B/s", items_per_second: "items/s" };

/** Old versions mark an aggregate only by the end of its name. */
function aggregateOf(row: Fields): string | undefined {
  if (typeof row.aggregate_name === "string") return row.aggregate_name;
  const suffix = /_(mean|median|stddev|cv|BigO|RMS)$/.exec(String(row.name))?.[1];
  return row.run_type === "aggregate" ? (suffix ?? "other") : row.run_type ? undefined : suffix;
}

export const googleBenchmark: Format<unknown> = {
  name: "Google Benchmark",
  matches: (json) => Array.isArray(fieldsOf(json).benchmarks),
  parse(path, json) {
    const scaleOf = cachedScales();
    const benchmarkOf = (row: Fields): string => {
      const name = nameOf(path, row.run_name ?? row.name, "name");
      return row.run_name || !aggregateOf(row) ? name : name.replace(/_(mean|median)$/, "");
    };
    const metricsOf = (row: Fields): Metric[] => {
      const name = benchmarkOf(row);
      const time = scaleOf(String(row.time_unit ?? "ns"));
      if (time.unit !== "ns") throw new FileError(path, `${name} has the unknown time_unit "${row.time_unit}"`);
      const runs = (field: string): number[][] => [[measurement(path, row[field], `${field} of ${name}`)]];
      const others = [
        { field: "cpu_time", scale: { ...time, metric: "cpu time" } },
        ...Object.entries(RATES).map(([field, unit]) => ({ field, scale: scaleOf(unit) })),
      ].filter(({ field }) => field in row);
      return [
        metricOf(name, time, runs("real_time")),
        ...others.map(({ field, scale }) => ({ ...metricOf(name, scale, runs(field)), secondary: true })),
      ];
    };

    const rows = rowsOf(fieldsOf(json).benchmarks);
    const measured = rows.filter((row) => !row.error_occurred && !row.skipped);
    // With `--benchmark_report_aggregates_only`, a median or a mean is all there is.
    const chosen: Fields[] = [];
    for (const aggregate of [undefined, "median", "mean"]) {
      const covered = new Set(chosen.map(benchmarkOf));
      for (const row of measured)
        if (aggregateOf(row) === aggregate && !covered.has(benchmarkOf(row))) chosen.push(row);
    }
    return {
      metrics: asOneRun(path, chosen.flatMap(metricsOf)),
      failures: rows
        .filter((row) => row.error_occurred)
        .map((row) =>
          noticeOf(
            "run-failed",
            path,
            text(`${benchmarkOf(row)} failed: ${row.error_message}`, `${benchmarkOf(row)} 失败：${row.error_message}`),
          ),
        ),
    };
  },
};
