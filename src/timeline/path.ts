import type { TimeWindow } from "../model/finding.js";
import { lowerBound } from "../model/table.js";
import { type PathPiece, sliceKinds } from "../model/timeline.js";
import type { Facts } from "../rank/facts.js";
import { criticalPathOf } from "../replay/critical-path.js";
import { rowRange } from "./rows.js";
import { sliceKindsOf, type TrackBuilder } from "./tracks.js";

interface Piece extends TimeWindow {
  onDevice: boolean;
  row: number;
  /** Equal for the pieces that may be joined: those of one kind on one track. */
  group: number;
  count: number;
}

function piecesOf({ profile }: Facts, side: "host" | "device", rows: number[], window: TimeWindow): Piece[] {
  const [events, onDevice] = [profile[side], side === "device"];
  const tracks = onDevice ? profile.device.stream : profile.host.thread;
  const [from, to] = rowRange(events, window).map((row) => lowerBound(rows, row));
  return rows.slice(from, to).map((row) => {
    const startNs = events.startNs[row];
    const group = tracks[row] * sliceKinds.length + sliceKindsOf[side][events.kind[row]];
    return { startNs, endNs: startNs + events.durationNs[row], onDevice, row, group, count: 1 };
  });
}

/** One piece at a time: a host event hides those inside it, and gives way to the device's work. */
function inSequence(pieces: Piece[]): Piece[] {
  const sequence: Piece[] = [];
  for (const piece of pieces.sort((a, b) => a.startNs - b.startNs)) {
    const last = sequence.at(-1);
    if (last && piece.onDevice && !last.onDevice)
      last.endNs = Math.max(last.startNs, Math.min(last.endNs, piece.startNs));
    piece.startNs = Math.max(piece.startNs, last?.endNs ?? piece.startNs);
    if (piece.endNs > piece.startNs) sequence.push(piece);
  }
  return sequence;
}

/** Joins short neighbours of one group, under the longest one's name, until a joint piece is `lengthNs` long. */
function joined(pieces: Piece[], lengthNs: number): Piece[] {
  const kept: Piece[] = [];
  let longestNs = 0;
  for (const piece of pieces) {
    const last = kept.at(-1);
    const ownNs = piece.endNs - piece.startNs;
    if (last?.group === piece.group && piece.endNs - last.startNs <= lengthNs) {
      last.endNs = piece.endNs;
      last.count++;
      if (ownNs > longestNs) last.row = piece.row;
      longestNs = Math.max(longestNs, ownNs);
    } else {
      kept.push(piece);
      longestNs = ownNs;
    }
  }
  return kept;
}

/** The critical path within a window, in at most `limit` pieces. */
export function pathPieces(facts: Facts, window: TimeWindow, builder: TrackBuilder, limit: number): PathPiece[] {
  const path = facts.of(criticalPathOf);
  if (!path) return [];
  let pieces = inSequence(
    piecesOf(facts, "host", path.hostRows, window).concat(piecesOf(facts, "device", path.deviceRows, window)),
  );
  for (let parts = 4 * limit; pieces.length > limit && parts >= limit / 2; parts /= 2) {
    pieces = joined(pieces, (window.endNs - window.startNs) / parts);
  }
  if (pieces.length > limit) {
    const lengthsNs = Float64Array.from(pieces, (piece) => piece.endNs - piece.startNs).sort();
    pieces = pieces.filter((piece) => piece.endNs - piece.startNs > lengthsNs[lengthsNs.length - limit - 1]);
  }
  return pieces.map(({ startNs, endNs, onDevice, row, count }) => ({
    startNs,
    endNs,
    track: builder.trackOf(onDevice ? "device" : "host", row),
    label: builder.labelOf(onDevice ? "device" : "host", row),
    count,
  }));
}
