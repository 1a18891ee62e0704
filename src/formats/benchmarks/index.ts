// Recognises benchmark results by their content, and joins the files of one side.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { onFile } from "../../io/files.js";
import { parseRecords } from "../../io/loose-records.js";
import { assertItemsWithin, readText } from "../../io/text.js";
import type { BenchmarkResults, Metric, Origin, PerfDump } from "../../model/benchmarks.js";
import { FileError, UsageError } from "../../model/errors.js";
import { baseline } from "./baseline.js";
import { catch2 } from "./catch2.js";
import { custom } from "./custom.js";
import { isPerfDump, perfDumps } from "./es2panda.js";
import { type Format, mergeRuns, type Parsed } from "./format.js";
import { go } from "./go.js";
import { googleBenchmark } from "./google-benchmark.js";
import { hyperfine } from "./hyperfine.js";
import { jmh } from "./jmh.js";
import { originOfJson, originOfText } from "./origin.js";
import { plain } from "./plain.js";
import { pytestBenchmark } from "./pytest.js";
import { rust } from "./rust.js";
import { serving, servingTable } from "./serving.js";

const JSON_FORMATS = [baseline, jmh, hyperfine, pytestBenchmark, googleBenchmark, serving, custom, plain];
const TEXT_FORMATS = [catch2, servingTable, rust, go];
const MAX_FILE_BYTES = 256 * 2 ** 20;
/** Each line of text, and each field of JSON, may become a result of about a kilobyte. */
const MAX_LINES = 3_000_000;
const MAX_FIELDS = 2_000_000;
const MAX_LINE_LENGTH = 4096;
/** A log may start with `[INFO]` or `[1/20]`, which no result in JSON does. */
const JSON_START = /^\s*(\{|\[\s*[{\]]|\[\s*$)/;
/** What may lie beside results in a folder: hidden files, sources, binaries, and es2panda's own reports. */
export const NOT_A_RESULT =
  /^\.|\.(ets|abc|md|html?|xml|py|sh|ya?ml|png|svg|zip)$|(-report|^error_log|^warning_log)\.txt$/i;

/** Without colour codes, or the progress that a carriage return drew over. */
export function linesOf(content: string): string[] {
  const uncoloured = content.includes("\x1b") ? stripVTControlCharacters(content) : content;
  return uncoloured.split(/\r\n?|\n/).map((line) => line.slice(0, MAX_LINE_LENGTH).trim());
}

function filesOf(path: string): string[] {
  return onFile(path, () => {
    if (!statSync(path).isDirectory()) return [path];
    return readdirSync(path)
      .filter((name) => !NOT_A_RESULT.test(name))
      .sort()
      .map((name) => join(path, name))
      .filter((file) => onFile(file, () => statSync(file).isFile()));
  });
}

type FileResults = Parsed & { format: string; dumps?: PerfDump[]; origin?: Origin };

async function parseAs<Content>(formats: Format<Content>[], path: string, content: Content): Promise<FileResults> {
  const format = formats.find(({ matches }) => matches(content));
  if (!format) {
    const known = ["es2panda", "criterion", ...[...TEXT_FORMATS, ...JSON_FORMATS].map(({ name }) => name)];
    throw new FileError(path, `holds no benchmark results in a known format (${[...new Set(known)].join(", ")})`);
  }
  const parsed = await format.parse(path, content);
  if (parsed.metrics.length > 0) return { ...parsed, format: format.name };
  const cause = parsed.failures?.[0] ? `: ${parsed.failures[0].message}` : "";
  throw new FileError(path, `holds no measurements${cause}`);
}

async function readFile(path: string): Promise<FileResults> {
  const content = readText(path, MAX_FILE_BYTES);
  if (content.trim() === "") throw new FileError(path, "is empty");
  if (JSON_START.test(content)) {
    assertItemsWithin(path, content, MAX_FIELDS, "fields", ['":', "{"]);
    const json = parseRecords(path, content);
    return { ...(await parseAs(JSON_FORMATS, path, json)), origin: originOfJson(json) };
  }
  for (const end of ["\n", "\r"]) assertItemsWithin(path, content, MAX_LINES, "lines", [end]);
  const lines = linesOf(content);
  if (isPerfDump(lines)) return { format: "es2panda", metrics: [], dumps: perfDumps(path, lines) };
  return { ...(await parseAs(TEXT_FORMATS, path, lines)), origin: originOfText(lines) };
}

/** Reads one side: a file, a folder of files, or several of either. A benchmark in several files was run repeatedly. */
export async function readBenchmarks(input: string | string[]): Promise<BenchmarkResults> {
  const paths = [input].flat();
  if (paths.length === 0) throw new UsageError("each side needs at least one file of results");
  const files = [...new Set(paths.flatMap(filesOf))];
  if (files.length === 0) throw new FileError(paths[0], "holds no files of benchmark results");

  const parsed: FileResults[] = [];
  for (const file of files) parsed.push(await readFile(file));
  const merged = new Map<string, Metric>();
  parsed.forEach(({ metrics, dumps }, i) => {
    if (!dumps !== !parsed[0].dumps) {
      throw new FileError(files[i], `is ${parsed[i].format} output, but ${files[0]} is ${parsed[0].format} output`);
    }
    mergeRuns(files[i], metrics, merged);
  });
  return {
    source: paths.length > 2 ? `${paths[0]} … ${paths.at(-1)}` : paths.join(", "),
    files,
    format: [...new Set(parsed.map(({ format }) => format))].join(", "),
    metrics: [...merged.values()],
    dumps: parsed.flatMap(({ dumps }) => dumps ?? []),
    failures: parsed.flatMap(({ failures }) => failures ?? []),
    unread: parsed.flatMap(({ unread }) => unread ?? []),
    origin: parsed[0].origin,
  };
}
