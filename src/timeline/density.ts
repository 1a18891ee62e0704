// The events that a timeline has no room for, as stretches that say how busy a track is.

import { lowerBound, NONE, type Table, TableBuilder } from "../model/table.js";
import { sliceKinds } from "../model/timeline.js";
import type { Intervals, TimedEvents } from "../rank/intervals.js";

/** Neighbours of one kind on one track, from the first one's start to the last one's end. */
const runSchema = { startNs: "f64", endNs: "f64", firstRow: "u32", count: "u32", busyNs: "f64" } as const;

export interface Omitted {
  runs: Table<typeof runSchema>;
  /** By name and kind: `name * sliceKinds.length + kind`. */
  counts: Uint32Array;
}

export interface Thinning {
  events: TimedEvents & { name: Uint32Array; kind: Uint8Array };
  /** By row, its stream or thread. */
  track: Uint32Array;
  trackCount: number;
  /** By the table's own kind, a place in `sliceKinds`. */
  kinds: Uint8Array;
  /** Ascending. */
  keptRows: Uint32Array;
  /** Whether events follow each other, as on a stream. Then no run lies across one that is kept. */
  inSequence: boolean;
}

/** Null once there are more than `limit` runs. A run is at most one of `parts` of its window, or else of the trace. */
function gathered(
  { events, track, trackCount, kinds, keptRows, inSequence }: Thinning,
  { windows, spanNs, nameCount }: Extent,
  parts: number,
  limit: number,
): Omitted | null {
  const { startNs, durationNs, name, kind, length } = events;
  const kindCount = sliceKinds.length;
  const runs = new TableBuilder(runSchema);
  const counts = new Uint32Array(nameCount * kindCount);
  const open = new Int32Array(trackCount * kindCount).fill(NONE);
  let { columns } = runs;
  let [keptRow, next] = [keptRows[0] ?? NONE, 1];
  // The grain holds for what starts up to this time.
  let [grainNs, untilNs] = [0, -Infinity];
  for (let row = 0; row < length; row++) {
    if (row === keptRow) {
      keptRow = next < keptRows.length ? keptRows[next++] : NONE;
      if (inSequence) open.fill(NONE, track[row] * kindCount, (track[row] + 1) * kindCount);
      continue;
    }
    const fromNs = startNs[row];
    const toNs = fromNs + durationNs[row];
    if (fromNs >= untilNs) {
      const window = lowerBound(windows.endNs, fromNs);
      const isInside = window < windows.length && windows.startNs[window] <= fromNs;
      grainNs = (isInside ? windows.endNs[window] - windows.startNs[window] : spanNs) / parts;
      untilNs = window === windows.length ? Infinity : (isInside ? windows.endNs : windows.startNs)[window];
    }
    const place = kinds[kind[row]];
    const slot = track[row] * kindCount + place;
    counts[name[row] * kindCount + place]++;
    let run = open[slot];
    if (run === NONE || (fromNs >= columns.endNs[run] && fromNs - columns.startNs[run] > grainNs)) {
      if (runs.length + 1 > limit) return null;
      run = open[slot] = runs.add();
      columns = runs.columns;
      columns.startNs[run] = columns.endNs[run] = fromNs;
      columns.firstRow[run] = row;
    }
    columns.count[run]++;
    if (toNs <= columns.endNs[run]) continue;
    columns.busyNs[run] += toNs - Math.max(fromNs, columns.endNs[run]);
    columns.endNs[run] = toNs;
  }
  return { runs: runs.build(), counts };
}

export interface Extent {
  /** The parts of the trace that are shown in detail. */
  windows: Intervals;
  spanNs: number;
  nameCount: number;
}

/** The rows that are not kept, in about `budget` runs, as finely as that allows. */
export function omittedOf(thinning: Thinning, extent: Extent, budget: number): Omitted {
  const limit = budget + (thinning.inSequence ? thinning.keptRows.length : 0);
  for (let parts = budget / 8; ; parts /= 4) {
    const omitted = gathered(thinning, extent, parts, parts <= 1 ? Infinity : limit);
    if (omitted) return omitted;
  }
}
