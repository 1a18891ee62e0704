import { allRows, gatherBytes, gatherDoubles } from "./columns.js";
import { NONE, type NumberArray, type Schema, type Table } from "./table.js";

/** As a start: the row is to be left out. */
export const DROPPED = Number.POSITIVE_INFINITY;

// Each long loop has a function of its own: V8 optimises it while it runs, and would start over at the next loop.

function runStarts(startNs: Float64Array, durationNs: Float64Array): number[] {
  const starts = [0];
  for (let row = 1; row < startNs.length; row++) {
    const longer = durationNs[row] > durationNs[row - 1];
    if (startNs[row] < startNs[row - 1] || (longer && startNs[row] === startNs[row - 1])) starts.push(row);
  }
  return starts;
}

function invert(order: Uint32Array, places: Int32Array): void {
  places.fill(NONE);
  for (let row = 0; row < order.length; row++) places[order[row]] = row;
}

function redirect(column: Int32Array, places: Int32Array): void {
  for (let row = 0; row < column.length; row++) if (column[row] !== NONE) column[row] = places[column[row]];
}

/**
 * The rows in order of start, longer first on a tie, else as they came; null if they already are.
 * A merge of the runs that are there: profilers write long sorted stretches.
 */
export function startOrder(startNs: Float64Array, durationNs: Float64Array): Uint32Array | null {
  const length = startNs.length;
  let bounds = runStarts(startNs, durationNs);
  if (bounds.length === 1 && startNs[length - 1] !== DROPPED) return null;
  bounds.push(length);

  const rows = allRows(length);
  const scratch = new Uint32Array(length);
  while (bounds.length > 2) bounds = mergePairs(startNs, durationNs, rows, scratch, bounds);
  let kept = length;
  while (kept > 0 && startNs[rows[kept - 1]] === DROPPED) kept--;
  return rows.subarray(0, kept);
}

/** The places of some finite times, earliest first, else as they came. Quick where they are nearly in order. */
export function timeOrder(timesNs: Float64Array): Uint32Array {
  return startOrder(timesNs, timesNs) ?? allRows(timesNs.length);
}

/** The places of some amounts, largest first, else as they came. */
export function largestFirst(amounts: Float64Array): Uint32Array {
  return timeOrder(amounts.map((amount) => -amount));
}

export function inTimeOrder(timesNs: Float64Array): Float64Array {
  return gatherDoubles(timesNs, timeOrder(timesNs));
}

/** Merges each two neighbouring runs, and returns the bounds of the results. */
function mergePairs(
  startNs: Float64Array,
  durationNs: Float64Array,
  rows: Uint32Array,
  scratch: Uint32Array,
  bounds: number[],
): number[] {
  const merged = [0];
  for (let run = 0; run + 1 < bounds.length; run += 2) {
    const end = bounds[Math.min(run + 2, bounds.length - 1)];
    if (end > bounds[run + 1]) merge(startNs, durationNs, rows, scratch, bounds[run], bounds[run + 1], end);
    merged.push(end);
  }
  return merged;
}

/** Moves only the rows where the two runs overlap in time, which mostly are few. */
function merge(
  startNs: Float64Array,
  durationNs: Float64Array,
  rows: Uint32Array,
  scratch: Uint32Array,
  begin: number,
  middle: number,
  end: number,
): void {
  const firstNs = startNs[rows[middle]];
  let out = middle;
  while (out > begin && startNs[rows[out - 1]] >= firstNs) {
    out--;
    scratch[out] = rows[out];
  }
  for (let left = out, right = middle; left < middle; out++) {
    const a = scratch[left];
    const b = right < end ? rows[right] : a;
    const longer = durationNs[b] > durationNs[a];
    if (startNs[b] < startNs[a] || (longer && startNs[b] === startNs[a])) {
      rows[out] = b;
      right++;
    } else {
      rows[out] = a;
      left++;
    }
  }
}

/** Rearranges a table in place to hold the rows of `order`, and mends the columns elsewhere that point to its rows. */
export function sortTable<S extends Schema>(
  schema: S,
  table: Table<S>,
  order: Uint32Array | null,
  references: Int32Array[] = [],
): void {
  if (!order) return;
  // One scratch column serves all: a copy of the table would double the peak memory.
  const scratch = new Float64Array(table.length);
  const words = new Int32Array(scratch.buffer, 0, table.length);
  for (const name in schema) {
    const column = table[name] as NumberArray;
    // One loop for each width, so that each sees a single kind of array.
    if (column instanceof Float64Array) column.set(gatherDoubles(column, order, scratch));
    else if (column instanceof Uint8Array)
      column.set(gatherBytes(column, order, new Uint8Array(scratch.buffer, 0, order.length)));
    else {
      const asWords = new Int32Array(column.buffer, column.byteOffset, column.length);
      // A column that was never written takes no memory; writing its zeros back would change that.
      if (gatherWords(asWords, order, words) !== 0) asWords.set(words);
    }
    Object.assign(table, { [name]: column.subarray(0, order.length) });
  }
  table.length = order.length;
  invert(order, words);
  for (const column of references) redirect(column, words);
}

/** Returns 0 if no word has changed. */
function gatherWords(column: Int32Array, order: Uint32Array, scratch: Int32Array): number {
  let changed = 0;
  for (let row = 0; row < order.length; row++) {
    scratch[row] = column[order[row]];
    changed |= scratch[row] ^ column[row];
  }
  return changed;
}
