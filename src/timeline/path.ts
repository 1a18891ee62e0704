import type { TimeWindow } from "../model/finding.js";
import { lowerBound, NONE, rowsWhere, type Table, TableBuilder } from "../model/table.js";
import { type PathPiece, sliceKinds } from "../model/timeline.js";
import type { Facts } from "../rank/facts.js";
import { type CriticalPath, criticalPathOf } from "../replay/critical-path.js";
import { rowRange } from "./rows.js";
import { sliceKindsOf, type TrackBuilder } from "./tracks.js";

const pieceSchema = {
  startNs: "f64",
  endNs: "f64",
  onDevice: "u8",
  row: "u32",
  /** Equal for the pieces that may be joined: those of one kind on one track. */
  group: "u32",
  count: "u32",
} as const;
type Pieces = Table<typeof pieceSchema>;

/** One piece at a time: a host event hides those inside it, and gives way to the device's work. */
function inSequence({ profile: { host, device } }: Facts, path: CriticalPath, window: TimeWindow): Pieces {
  const { hostRows, deviceRows } = path;
  let [onHost, hostEnd] = rowRange(host, window).map((row) => lowerBound(hostRows, row));
  let [onDevice, deviceEnd] = rowRange(device, window).map((row) => lowerBound(deviceRows, row));
  const pieces = new TableBuilder(pieceSchema, hostEnd - onHost + deviceEnd - onDevice);
  const { startNs, endNs, onDevice: sides, row: rows, group, count } = pieces.columns;
  for (let last = NONE; onHost < hostEnd || onDevice < deviceEnd; ) {
    const isDevice =
      onHost === hostEnd ||
      (onDevice < deviceEnd && device.startNs[deviceRows[onDevice]] < host.startNs[hostRows[onHost]]);
    const row = isDevice ? deviceRows[onDevice++] : hostRows[onHost++];
    const events = isDevice ? device : host;
    const ownNs = events.startNs[row];
    if (last !== NONE && isDevice && sides[last] === 0)
      endNs[last] = Math.max(startNs[last], Math.min(endNs[last], ownNs));
    const fromNs = last === NONE ? ownNs : Math.max(ownNs, endNs[last]);
    if (ownNs + events.durationNs[row] <= fromNs) continue;
    last = pieces.add();
    startNs[last] = fromNs;
    endNs[last] = ownNs + events.durationNs[row];
    sides[last] = isDevice ? 1 : 0;
    rows[last] = row;
    const kinds = isDevice ? sliceKindsOf.device : sliceKindsOf.host;
    group[last] = (isDevice ? device.stream : host.thread)[row] * sliceKinds.length + kinds[events.kind[row]];
    count[last] = 1;
  }
  return pieces.build();
}

/**
 * Joins short neighbours of one group, under the longest one's name, until a joint piece is `lengthNs` long. The
 * table's first rows become the result; returns how many.
 */
function join({ startNs, endNs, onDevice, row, group, count }: Pieces, length: number, lengthNs: number): number {
  let last = NONE;
  for (let at = 0, longestNs = 0; at < length; at++) {
    const ownNs = endNs[at] - startNs[at];
    if (last !== NONE && group[last] === group[at] && endNs[at] - startNs[last] <= lengthNs) {
      count[last]++;
      if (ownNs > longestNs) row[last] = row[at];
      longestNs = Math.max(longestNs, ownNs);
    } else {
      last++;
      startNs[last] = startNs[at];
      onDevice[last] = onDevice[at];
      row[last] = row[at];
      group[last] = group[at];
      count[last] = count[at];
      longestNs = ownNs;
    }
    endNs[last] = endNs[at];
  }
  return last + 1;
}

/** The critical path within a window, in at most `limit` pieces. */
export function pathPieces(facts: Facts, window: TimeWindow, builder: TrackBuilder, limit: number): PathPiece[] {
  const path = facts.of(criticalPathOf);
  if (!path) return [];
  const pieces = inSequence(facts, path, window);
  const { startNs, endNs, onDevice, row, count } = pieces;
  let { length } = pieces;
  for (let parts = 4 * limit; length > limit && parts >= limit / 2; parts /= 2) {
    length = join(pieces, length, (window.endNs - window.startNs) / parts);
  }
  const lengthsNs = endNs.subarray(0, length).map((ns, at) => ns - startNs[at]);
  const floorNs = length > limit ? lengthsNs.toSorted()[length - limit - 1] : -Infinity;
  return rowsWhere(length, (at) => lengthsNs[at] > floorNs).map((at) => ({
    startNs: startNs[at],
    endNs: endNs[at],
    track: builder.trackOf(onDevice[at] ? "device" : "host", row[at]),
    label: builder.labelOf(onDevice[at] ? "device" : "host", row[at]),
    count: count[at],
  }));
}
