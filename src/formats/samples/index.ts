import { basename } from "node:path";
import { assertFileWithin } from "../../io/files.js";
import { readTextChunks } from "../../io/text.js";
import { FileError } from "../../model/errors.js";
import { formatNumber } from "../../model/format.js";
import type { SampleSeries } from "../../model/warmup.js";
import { jsonSeries } from "./json.js";
import { isLog, logTable } from "./log.js";
import { seriesOfTable, type Table } from "./table.js";
import { textTable } from "./text.js";

const MAX_SAMPLE_BYTES = 200 * 2 ** 20;
const MAX_SERIES = 100_000;
const START_BYTES = 128 * 1024;
/** A log may start with `[2025-01-31 …]`, `[1/20]` or `{'loss': …}`, which JSON does not. */
const JSON_START = /^\s*(\{\s*["}]|\[\s*([{["\]]|-?\d+(\.\d+)?([eE][-+]?\d+)?\s*(,|\]?\s*$)))/;

function textSeries(path: string, start: string, column: string | undefined): SampleSeries[] {
  const log = isLog(start, column) && logTable(path, column);
  if (log) return seriesOfTable(path, log, column);
  try {
    return seriesOfTable(path, textTable(path, start) as Table<unknown>, column);
  } catch (error) {
    // A log's first steps may come after pages of settings.
    const late = error instanceof FileError && /\p{L}["')]? *[=:]/u.test(start) && logTable(path, column);
    if (late) return seriesOfTable(path, late, column);
    throw error;
  }
}

/** The series of times in a text, CSV, JSON or log file. `column` is a header, a position from 1, or a log's key. */
export function readSamples(path: string, column?: string): SampleSeries[] {
  assertFileWithin(path, MAX_SAMPLE_BYTES);
  const [start = ""] = readTextChunks(path, START_BYTES);
  if (start.includes("\0")) throw new FileError(path, "is not text; unpack it, or save it as CSV");
  const all = JSON_START.test(start) ? jsonSeries(path, start, column) : textSeries(path, start, column);
  if (all.length > MAX_SERIES)
    throw new FileError(path, `has more than the limit of ${formatNumber(MAX_SERIES)} series`);
  const series = all.filter(({ samples }) => samples.length > 0);
  if (series.length === 0) throw new FileError(path, "holds no samples");
  for (const { samples } of series) {
    for (let i = 0; i < samples.length; i++) {
      if (!(samples[i] >= 0 && samples[i] < 1e100))
        throw new FileError(path, `sample ${i} is ${samples[i]}, which is not a time`);
    }
  }
  return series.map((one) => ({ ...one, name: one.name || basename(path) }));
}
