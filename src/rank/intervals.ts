// Sets of time. Events overlap, even on one stream, so time is measured on unions and never on sums.
import { doubled } from "../model/columns.js";
import type { TimeWindow } from "../model/finding.js";
import { timeOrder } from "../model/order.js";
import { lowerBound } from "../model/table.js";

/** Intervals in order of time, none empty and no two touching. */
export interface Intervals {
  startNs: Float64Array;
  endNs: Float64Array;
  length: number;
}

/** A table of events that is sorted by start. */
export interface TimedEvents {
  startNs: Float64Array;
  durationNs: Float64Array;
  length: number;
}

/** Merges intervals that arrive in order of start. */
export class Collector {
  private startNs: Float64Array;
  private endNs: Float64Array;
  private length = 0;

  /** Room that is never written costs no memory. */
  constructor(expectedCount = 0) {
    this.startNs = new Float64Array(Math.max(8, expectedCount));
    this.endNs = new Float64Array(this.startNs.length);
  }

  add(startNs: number, endNs: number): void {
    if (endNs <= startNs) return;
    const last = this.length - 1;
    if (last >= 0 && startNs <= this.endNs[last]) {
      if (endNs > this.endNs[last]) this.endNs[last] = endNs;
      return;
    }
    if (this.length === this.startNs.length) {
      this.startNs = doubled(this.startNs);
      this.endNs = doubled(this.endNs);
    }
    this.startNs[this.length] = startNs;
    this.endNs[this.length++] = endNs;
  }

  build(): Intervals {
    return firstOf(this.startNs, this.endNs, this.length);
  }
}

function firstOf(startNs: Float64Array, endNs: Float64Array, length: number): Intervals {
  const cut = 2 * length < startNs.length ? "slice" : "subarray";
  return { startNs: startNs[cut](0, length), endNs: endNs[cut](0, length), length };
}

/** The time covered by the events whose label is in a mask. */
export function unionOf({ startNs, durationNs, length }: TimedEvents, labels: Uint8Array, mask: number): Intervals {
  const union = new Collector(length);
  // Only what begins after a gap needs the call.
  let [fromNs, toNs] = [-Infinity, -Infinity];
  for (let row = 0; row < length; row++) {
    if (((mask >> labels[row]) & 1) === 0) continue;
    if (startNs[row] > toNs) {
      union.add(fromNs, toNs);
      fromNs = startNs[row];
    }
    toNs = Math.max(toNs, startNs[row] + durationNs[row]);
  }
  union.add(fromNs, toNs);
  return union.build();
}

/** The time covered by some rows, given in ascending order. */
export function unionOfRows({ startNs, durationNs }: TimedEvents, rows: Iterable<number>): Intervals {
  const union = new Collector();
  for (const row of rows) union.add(startNs[row], startNs[row] + durationNs[row]);
  return union.build();
}

export function unionOfWindows(windows: readonly TimeWindow[]): Intervals {
  const startsNs = new Float64Array(windows.length);
  for (let at = 0; at < windows.length; at++) startsNs[at] = windows[at].startNs;
  const union = new Collector();
  for (const at of timeOrder(startsNs)) union.add(startsNs[at], windows[at].endNs);
  return union.build();
}

export function unite(a: Intervals, b: Intervals): Intervals {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  const union = new Collector(a.length + b.length);
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (j === b.length || (i < a.length && a.startNs[i] <= b.startNs[j])) union.add(a.startNs[i], a.endNs[i++]);
    else union.add(b.startNs[j], b.endNs[j++]);
  }
  return union.build();
}

export function intersect(a: Intervals, b: Intervals): Intervals {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? a : b;
  const [startNs, endNs] = [new Float64Array(a.length + b.length), new Float64Array(a.length + b.length)];
  let count = 0;
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    startNs[count] = Math.max(a.startNs[i], b.startNs[j]);
    endNs[count] = a.endNs[i] < b.endNs[j] ? a.endNs[i++] : b.endNs[j++];
    if (endNs[count] > startNs[count]) count++;
  }
  return firstOf(startNs, endNs, count);
}

/** All the time that is not in `time`. */
function complement({ startNs, endNs, length }: Intervals): Intervals {
  const gaps = { startNs: new Float64Array(length + 1), endNs: new Float64Array(length + 1), length: length + 1 };
  gaps.startNs.set(endNs, 1);
  gaps.startNs[0] = -Infinity;
  gaps.endNs.set(startNs);
  gaps.endNs[length] = Infinity;
  return gaps;
}

/** The time in `a` that is not in `b`. */
export function subtract(a: Intervals, b: Intervals): Intervals {
  return a.length === 0 || b.length === 0 ? a : intersect(a, complement(b));
}

export function totalNs({ startNs, endNs, length }: Intervals): number {
  let sumNs = 0;
  for (let i = 0; i < length; i++) sumNs += endNs[i] - startNs[i];
  return sumNs;
}

/** How much of the time from `fromNs` to `toNs` is covered. Visits only the intervals there, from `first`. */
export function coveredNs(
  { startNs, endNs, length }: Intervals,
  fromNs: number,
  toNs: number,
  first = lowerBound(endNs, fromNs),
): number {
  let sumNs = 0;
  for (let i = first; i < length && startNs[i] < toNs; i++) {
    sumNs += Math.max(0, Math.min(endNs[i], toNs) - Math.max(startNs[i], fromNs));
  }
  return sumNs;
}

/** From the first start to the last end of the events whose kind is in a mask; null if there is none. */
export function spanOf(
  { startNs, durationNs, kind }: TimedEvents & { kind: Uint8Array },
  mask = -1,
): TimeWindow | null {
  const first = kind.findIndex((label) => ((mask >> label) & 1) === 1);
  return first < 0 ? null : { startNs: startNs[first], endNs: lastEndNs(startNs, durationNs, kind, mask) };
}

function lastEndNs(startNs: Float64Array, durationNs: Float64Array, labels: Uint8Array, mask: number): number {
  let endNs = -Infinity;
  for (let row = 0; row < labels.length; row++) {
    if ((mask >> labels[row]) & 1) endNs = Math.max(endNs, startNs[row] + durationNs[row]);
  }
  return endNs;
}

/** The `limit` indexes below `length` with the largest `size`, largest first, in one pass. */
export function largest(length: number, size: (index: number) => number, limit: number): number[] {
  const best: number[] = [];
  let floor = Number.NEGATIVE_INFINITY;
  for (let index = 0; index < length; index++) {
    const value = size(index);
    if (value <= floor) continue;
    const place = best.findIndex((other) => size(other) < value);
    best.splice(place < 0 ? best.length : place, 0, index);
    if (best.length > limit) best.pop();
    if (best.length === limit) floor = size(best[limit - 1]);
  }
  return best;
}

/** The longest intervals, longest first. */
export function longestWindows({ startNs, endNs, length }: Intervals, limit = 5): TimeWindow[] {
  return largest(length, (i) => endNs[i] - startNs[i], limit).map((i) => ({ startNs: startNs[i], endNs: endNs[i] }));
}
