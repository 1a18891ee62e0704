// Passes over whole columns. V8 runs a loop slowly until it has compiled it, which takes longer than 100,000 rows do
// afterwards. So a pass that many callers share costs each of them far less than a loop of its own.
import { NONE } from "./table.js";

/** A set of kinds, roles or classes: one bit for each. */
export function maskOf(...labels: number[]): number {
  return labels.reduce((mask, label) => mask | (1 << label), 0);
}

/** The rows whose label is in a mask, in order. */
export function rowsLabelled(labels: Uint8Array, mask: number): number[] {
  const rows: number[] = [];
  for (let row = 0; row < labels.length; row++) if ((mask >> labels[row]) & 1) rows.push(row);
  return rows;
}

/** Rows of `first`, and where that has `NONE`, of `second`. */
export function either(first: Int32Array, second: Int32Array): Int32Array {
  const rows = first.slice();
  for (let at = 0; at < rows.length; at++) if (rows[at] === NONE) rows[at] = second[at];
  return rows;
}

/** What a column holds for each of `rows`; `NONE` stays. */
export function lookUp(column: Int32Array, rows: Int32Array): Int32Array {
  const values = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) values[at] = rows[at] === NONE ? NONE : column[rows[at]];
  return values;
}

export function gatherDoubles(
  column: Float64Array,
  rows: Uint32Array,
  into: Float64Array = new Float64Array(rows.length),
): Float64Array {
  for (let at = 0; at < rows.length; at++) into[at] = column[rows[at]];
  return into;
}

export function gatherBytes(
  column: Uint8Array,
  rows: Uint32Array,
  into: Uint8Array = new Uint8Array(rows.length),
): Uint8Array {
  for (let at = 0; at < rows.length; at++) into[at] = column[rows[at]];
  return into;
}

export function allRows(length: number): Uint32Array<ArrayBuffer> {
  const rows = new Uint32Array(length);
  for (let row = 0; row < length; row++) rows[row] = row;
  return rows;
}

export function doubled(values: Float64Array): Float64Array {
  const larger = new Float64Array(values.length * 2);
  larger.set(values);
  return larger;
}

/** The same number, as a small integer where it is one. Those take a third of the memory, and turn into JSON faster. */
export function compact(value: number): number {
  return (value | 0) === value ? value | 0 : value;
}
