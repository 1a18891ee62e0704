// Chooses which of a profile's events a timeline has room for.
import type { TimeWindow } from "../model/finding.js";
import { lowerBound } from "../model/table.js";
import type { TimedEvents } from "../rank/intervals.js";

const SAMPLE_SIZE = 2048;
/** Strides by this never fall in step with a repeating pattern. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
/** More than any real nesting on all threads together. */
const MAX_SURROUNDING = 500;

export interface BudgetedWindow extends TimeWindow {
  /** About how many events of one table it may keep. */
  budget: number;
}

/** The rows that start within the window, as a range. */
export function rowRange({ startNs }: TimedEvents, window: TimeWindow): [from: number, to: number] {
  return [lowerBound(startNs, window.startNs), lowerBound(startNs, window.endNs + 1)];
}

/** The size that about `budget` of the rows exceed, judged from a sample. */
function cutOff(sizeOf: (row: number) => number, from: number, to: number, budget: number): number {
  const count = to - from;
  if (count <= budget) return -1;
  const sample = new Float64Array(Math.min(count, SAMPLE_SIZE)).map((_, i) =>
    sizeOf(from + (count <= SAMPLE_SIZE ? i : Math.floor(((i * GOLDEN_RATIO) % 1) * count))),
  );
  return sample.sort()[Math.floor(sample.length * (1 - budget / count))];
}

/** Events that begin before a window and reach into it. */
function surroundingRows({ startNs, durationNs }: TimedEvents, windows: readonly TimeWindow[]): number[] {
  const rows: number[] = [];
  let row = 0;
  for (const edgeNs of windows.map((window) => window.startNs).sort((a, b) => a - b)) {
    const limit = rows.length + MAX_SURROUNDING;
    for (const end = lowerBound(startNs, edgeNs); row < end; row++) {
      if (startNs[row] + durationNs[row] > edgeNs && rows.length < limit) rows.push(row);
    }
  }
  return rows;
}

/** The rows that begin and end exactly where one of the windows does. */
export function rowsFilling({ startNs, durationNs }: TimedEvents, windows: readonly TimeWindow[]): number[] {
  return windows.flatMap((window) => {
    for (let row = lowerBound(startNs, window.startNs); startNs[row] === window.startNs; row++)
      if (startNs[row] + durationNs[row] === window.endNs) return [row];
    return [];
  });
}

/** The longest events of each window, and those around it. A parent outlasts its children, so is kept first. */
export function longestRows(
  events: TimedEvents,
  windows: readonly BudgetedWindow[],
  sizeOf = (row: number): number => events.durationNs[row],
): number[] {
  const { durationNs } = events;
  const rows = surroundingRows(events, windows);
  for (const window of windows) {
    const [from, to] = rowRange(events, window);
    const floor = cutOff(sizeOf, from, to, window.budget);
    const limit = rows.length + 2 * window.budget;
    // No size is above its duration, and most events fail on that alone.
    for (let row = from; row < to && rows.length < limit; row++)
      if (durationNs[row] > floor && sizeOf(row) > floor) rows.push(row);
  }
  return rows;
}
