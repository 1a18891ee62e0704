// Turns a table into series, row by row, whether it came as CSV, as JSON records or as a log.
import { FileError } from "../../model/errors.js";
import type { SampleSeries } from "../../model/warmup.js";
import { type Column, chosenColumns, namingColumn, RATE, unitOf } from "./columns.js";

/** With more names than this, a column numbers the rows and does not group them. */
const MAX_NAMES = 10_000;
const MAX_PART = 2 ** 18;
const BLOCK_LENGTH = 2 ** 16;

export interface Table<Row> {
  columns: Column[];
  forEachRow(visit: (row: Row) => void): void;
  /** NaN where the cell is blank. Throws where it is no number. */
  numberAt(row: Row, column: number): number;
  textAt(row: Row, column: number): string;
}

type Part = Float64Array<ArrayBuffer>;

/** V8 would store a long `new Array(length)` as a dictionary, and copy whole numbers at the first fraction. */
function listOfFractions(length: number): number[] {
  const block = Array.from({ length: Math.min(length, BLOCK_LENGTH) }, () => 0.5);
  const list = ([] as number[]).concat(...Array(Math.ceil(length / BLOCK_LENGTH)).fill(block));
  list.length = length;
  return list;
}

/** An array that grows would hold its values more than twice over, and abort the process at 112 million. */
class LongList {
  private readonly parts: Part[] = [];
  private last = new Float64Array(0);
  private used = 0;
  private length = 0;

  push(value: number): void {
    if (this.used === this.last.length) {
      const bytes = 8 * Math.min(MAX_PART, 64 + this.length);
      this.last = new Float64Array(
        new ArrayBuffer(bytes, bytes < 8 * MAX_PART ? {} : { maxByteLength: bytes }),
        0,
        bytes / 8,
      );
      this.parts.push(this.last);
      this.used = 0;
    }
    this.last[this.used++] = value;
    this.length++;
  }

  take(): number[] {
    const list = listOfFractions(this.length);
    let at = 0;
    for (const part of this.parts.splice(0)) {
      for (let i = 0; i < part.length && at < list.length; i++) list[at++] = part[i];
      // This gives the memory back now, not at some later collection.
      if (part.buffer.resizable) part.buffer.resize(0);
    }
    return list;
  }
}

function split(samples: number[], groups: number[], names: string[]): [name: string, samples: number[]][] {
  const lists = names.map((): number[] => []);
  for (let i = 0; i < samples.length; i++) lists[groups[i]].push(samples[i]);
  return lists.map((list, group) => [names[group], list]);
}

/** A series for each column of times, and for each name where the rows of several benchmarks are mixed. */
export function seriesOfTable<Row>(path: string, table: Table<Row>, wanted: string | undefined): SampleSeries[] {
  const chosen = chosenColumns(path, table.columns, wanted).map((column) => {
    const { name, inNs } = column;
    const [at, factor, isRate] = [table.columns.indexOf(column), inNs ? 1 : unitOf(name), !inNs && RATE.test(name)];
    return { name, at, factor, isRate, samples: new LongList(), groups: new LongList() };
  });
  const naming = namingColumn(table.columns);
  const names = new Map<string, number>();
  let rows = 0;
  function groupOf(row: Row): number | undefined {
    if (naming < 0 || names.size > MAX_NAMES) return undefined;
    const name = table.textAt(row, naming);
    if (!names.has(name)) names.set(name, names.size);
    return names.get(name);
  }

  table.forEachRow((row) => {
    rows++;
    const group = groupOf(row);
    for (const { name, at, factor, isRate, samples, groups } of chosen) {
      const value = table.numberAt(row, at);
      if (Number.isNaN(value)) continue;
      if (isRate && value === 0) throw new FileError(path, `${name} holds a rate of 0, which is no time`);
      samples.push(isRate ? 1 / value : value * (factor ?? 1));
      if (group !== undefined) groups.push(group);
    }
  });
  const isGrouped = names.size > 0 && names.size <= Math.min(MAX_NAMES, rows / 2);
  return chosen.flatMap(({ name, factor, isRate, samples, groups }) => {
    const all = samples.take();
    const parts = isGrouped ? split(all, groups.take(), [...names.keys()]) : [["", all] as [string, number[]]];
    return parts.map(([group, own]) => ({
      name: [group, isRate ? `1 / ${name}` : name].filter(Boolean).join(": "),
      unit: factor ? ("ns" as const) : null,
      samples: own,
    }));
  });
}
