// JSON and JSON Lines: lists, records, named lists, Truffle's outputs, hyperfine's and JMH's.
import { parseRecords } from "../../io/loose-records.js";
import { forEachLine, readText } from "../../io/text.js";
import { FileError } from "../../model/errors.js";
import type { SampleSeries } from "../../model/warmup.js";
import { type Fields, measurement, rowsOf } from "../benchmarks/format.js";
import { isJmh, jmhResults } from "../benchmarks/jmh.js";
import { scaleOf } from "../benchmarks/units.js";
import { fieldsOf } from "../loose-json.js";
import { type Column, HEAD_ROWS } from "./columns.js";
import { seriesOfTable, type Table } from "./table.js";

/** One record on each line, with no list of samples in the first. */
const RECORD_LINES = /^\s*\{(?!.*"(samples|values|times)"\s*:\s*\[).*\}\s*[\r\n]\s*\{/;

/** Each fork is a process, and warms up alone. A throughput becomes the time of one operation. */
function jmhSeries(path: string, json: unknown): SampleSeries[] {
  return jmhResults(path, json).flatMap(({ name, unit, better, forks }) => {
    const { factor } = scaleOf(unit);
    return forks.map((scores, fork) => ({
      name: forks.length > 1 ? `${name} fork ${fork + 1}` : name,
      unit: "ns" as const,
      samples: scores.map((score) => (better === "higher" ? 1e9 / (score * factor) : score * factor)),
    }));
  });
}

function numbersOf(path: string, list: unknown[]): number[] {
  // A long list is not copied.
  if (list.every((value) => typeof value === "number")) return list;
  return list.map((value, index) => measurement(path, value, `sample ${index}`));
}

const holdsNumbers = (value: unknown): value is unknown[] => Array.isArray(value) && typeof value[0] !== "object";

/** An object that holds one named series. Truffle's have a `location` and nanoseconds, hyperfine's a `command` and seconds. */
function namedSeries(path: string, fields: Fields): SampleSeries[] {
  const list = [fields.samples, fields.values, fields.times].find(holdsNumbers);
  if (!list) return [];
  const name = [fields.location, fields.name, fields.command].find((value) => typeof value === "string") ?? "";
  const factor = "command" in fields ? 1e9 : 1;
  const unit = "location" in fields || "command" in fields || fields.unit === "ns" ? "ns" : null;
  const samples = numbersOf(path, list);
  return [{ name, unit, samples: factor === 1 ? samples : samples.map((value) => value * factor) }];
}

/** Visits records until `visit` returns false. */
type Records = (visit: (record: Fields) => unknown) => void;

function recordTable(path: string, forEachRecord: Records): Table<Fields> {
  const head: Fields[] = [];
  forEachRecord((record) => head.push(record) < HEAD_ROWS);
  // A log's first records may lack a field, or hold null in it.
  const columns = [...new Set(head.flatMap(Object.keys))].map((name): Column => {
    const numbers = head.map((record) => record[name]).filter((value) => typeof value === "number");
    return numbers.length > 0 ? { name, numbers } : { name, firstText: String(head[0][name]) };
  });
  let row = 0;
  return {
    columns,
    forEachRow: (visit) =>
      forEachRecord((record) => {
        row++;
        visit(record);
      }),
    numberAt(record, column) {
      const value = record[columns[column].name] ?? NaN;
      if (typeof value === "number") return value;
      throw new FileError(path, `"${columns[column].name}" of record ${row} is not a number`);
    },
    textAt: (record, column) => String(record[columns[column].name]),
  };
}

function listed(records: Fields[]): Records {
  return (visit) => records.every((record) => visit(record) !== false);
}

function onLines(path: string): Records {
  return (visit) => forEachLine(path, (line) => line.trim() === "" || visit(fieldsOf(parseRecords(path, line))));
}

/** An object with a list for each column. */
function listsTable(path: string, fields: Fields): Table<number> {
  const lists = Object.entries(fields).flatMap(([name, list]) =>
    holdsNumbers(list) && typeof list[0] === "number" ? { name, all: numbersOf(path, list) } : [],
  );
  return {
    columns: lists.map(({ name, all }) => ({ name, numbers: all.slice(0, HEAD_ROWS) })),
    forEachRow(visit) {
      for (let row = 0; lists.some(({ all }) => row < all.length); row++) visit(row);
    },
    numberAt: (row, column) => lists[column].all[row] ?? NaN,
    textAt: String,
  };
}

/** `start` is the text at the start of the file. */
export function jsonSeries(path: string, start: string, column: string | undefined): SampleSeries[] {
  if (RECORD_LINES.test(start)) return seriesOfTable(path, recordTable(path, onLines(path)), column);
  const json = parseRecords(path, readText(path));
  if (holdsNumbers(json)) return [{ name: "", unit: null, samples: numbersOf(path, json) }];
  if (isJmh(json)) return jmhSeries(path, json);
  if (Array.isArray(json) && json.every(holdsNumbers)) {
    return json.map((list, index) => ({ name: `${index + 1}`, unit: null, samples: numbersOf(path, list) }));
  }

  const fields = fieldsOf(json);
  if (fields.log_history && column === undefined) {
    const advice = "log each step's time from a callback and name it with --column, or record a profile";
    throw new FileError(path, `is the state of Transformers' Trainer, which does not time its steps; ${advice}`);
  }
  const list = Array.isArray(json) ? json : (fields.results ?? fields.series ?? fields.samples ?? fields.log_history);
  const records = holdsNumbers(list) ? [] : rowsOf(list);
  const named = [fields, ...records].flatMap((record) => namedSeries(path, record));
  if (named.length > 0) return named;
  if (records.length > 0) return seriesOfTable(path, recordTable(path, listed(records)), column);
  return seriesOfTable(path, listsTable(path, fields), column);
}
