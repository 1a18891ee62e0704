// What the readers of benchmark formats share.

import { type Metric, metricKey, type Unread } from "../../model/benchmarks.js";
import { FileError, type Notice, noticeOf } from "../../model/errors.js";
import { formatNumber } from "../../model/format.js";
import { text } from "../../model/text.js";
import { fieldsOf, listOf } from "../loose-json.js";

/** Judging one takes about 5 kB. */
const MAX_METRICS = 250_000;

/** What one file holds. */
export interface Parsed {
  metrics: Metric[];
  failures?: Notice[];
  unread?: Unread[];
}

export interface Format<Content> {
  name: string;
  matches(content: Content): boolean;
  parse(path: string, content: Content): Parsed | Promise<Parsed>;
}

export type Fields = Record<string, unknown>;

export function rowsOf(value: unknown): Fields[] {
  return listOf(value).map(fieldsOf);
}

export function nameOf(path: string, value: unknown, field: string): string {
  if (typeof value === "string" && value !== "") return value;
  throw new FileError(path, `a benchmark has no "${field}"`);
}

/** A number, or the text of one, that can be a measurement. `what` names it in the error. */
export function measurement(path: string, value: unknown, what: string, line?: number): number {
  const number = typeof value === "string" && /^[\d.]/.test(value) ? Number(value) : value;
  if (typeof number === "number" && number >= 0 && number < 1e100) return number;
  const found = value === undefined ? "missing" : typeof value === "object" ? "not a number" : JSON.stringify(value);
  throw new FileError(path, `${what} is ${found.slice(0, 60)}, but a number from 0 up is needed`, line);
}

/** Joins the metrics of one name, each keeping its runs. */
export function mergeRuns(path: string, metrics: Metric[], merged = new Map<string, Metric>()): Map<string, Metric> {
  for (const metric of metrics) {
    const key = metricKey(metric);
    const earlier = merged.get(key);
    if (!earlier) merged.set(key, { ...metric, runs: [...metric.runs] });
    else if (earlier.unit === metric.unit) for (const run of metric.runs) earlier.runs.push(run);
    else throw new FileError(path, `${metric.benchmark} is measured in both ${earlier.unit} and ${metric.unit}`);
    if (merged.size > MAX_METRICS)
      throw new FileError(path, `has more than the limit of ${formatNumber(MAX_METRICS)} measurements`);
  }
  return merged;
}

/** Joins the metrics of one name that a single process printed, as repetitions within one run. */
export function asOneRun(path: string, metrics: Metric[]): Metric[] {
  return [...mergeRuns(path, metrics).values()].map((metric) => ({ ...metric, runs: [metric.runs.flat()] }));
}

/** For output whose last line is unfinished. */
export function stopsIn(path: string, line: string): Notice {
  return noticeOf("cut-short", path, text(`it stops in the middle of "${line}"`, `在 "${line}" 中途结束`));
}
