import { DROPPED } from "../../model/order.js";

interface Spans {
  startNs: Float64Array;
  durationNs: Float64Array;
}

const HOUR_NS = 3600e9;

/** Widens `bounds`, the first and the last start, by the starts that were set. */
function widen(bounds: Float64Array, startNs: Float64Array, zeroNs: number): void {
  for (let row = 0; row < startNs.length; row++) {
    const timeNs = startNs[row];
    if (timeNs === zeroNs || timeNs === DROPPED) continue;
    bounds[0] = Math.min(bounds[0], timeNs);
    bounds[1] = Math.max(bounds[1], timeNs);
  }
}

/** Drops the events above `longestNs`, and those at `zeroNs` that are shorter than `unsetNs`. */
function drop(
  startNs: Float64Array,
  durationNs: Float64Array,
  zeroNs: number,
  unsetNs: number,
  longestNs: number,
): number {
  let dropped = 0;
  for (let row = 0; row < startNs.length; row++) {
    if (durationNs[row] > longestNs || (startNs[row] === zeroNs && durationNs[row] < unsetNs)) {
      startNs[row] = DROPPED;
      dropped++;
    }
  }
  return dropped;
}

/**
 * Drops the events that would stretch the timeline: those whose time was never set, and those that outlast the
 * whole recording many times over. `zeroNs` is where a timestamp of 0 lies. Returns how many there were.
 */
export function dropOutliers(tables: Spans[], zeroNs: number): number {
  const bounds = Float64Array.of(Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY);
  for (const { startNs } of tables) widen(bounds, startNs, zeroNs);
  const [firstNs, lastNs] = bounds;
  if (firstNs > lastNs) return 0;

  const spanNs = lastNs - firstNs;
  // A trace may really start at 0, but then the rest follows closely.
  const unsetNs = firstNs - zeroNs - Math.max(1e9, spanNs);
  const longestNs = Math.max(HOUR_NS, 100 * spanNs);
  return tables.reduce(
    (sum, { startNs, durationNs }) => sum + drop(startNs, durationNs, zeroNs, unsetNs, longestNs),
    0,
  );
}
