// More points or cells than a screen has room for are thinned so that the extremes survive.

import type { HeatMapBlock, Point } from "../../model/blocks.js";
import { stretchesOf } from "../../model/collections.js";

/** The most that a chart draws. */
export const MAX_COLUMNS = 1024;
export const MAX_LINE_POINTS = 1600;

/** At most about `limit` points, in order: the ends, and the lowest and highest of each stretch. */
export function envelope(points: Point[], limit: number): Point[] {
  if (points.length <= limit) return points;
  const extremes = stretchesOf(points, limit / 2).flatMap((chunk) => {
    const low = chunk.reduce((a, b) => (b.y < a.y ? b : a));
    const high = chunk.reduce((a, b) => (b.y > a.y ? b : a));
    return chunk.filter((point) => point === low || point === high);
  });
  return [...new Set([points[0], ...extremes, points[points.length - 1]])];
}

/** At most `side` cells each way; a merged cell shows the largest of its values. */
export function pooled(block: HeatMapBlock, side: number): HeatMapBlock {
  const { x, y, values } = block;
  if (x.ticks.length <= side && y.ticks.length <= side) return block;
  const largest = (cells: (number | null)[]): number | null =>
    cells.reduce((a, b) => (a === null || (b !== null && b > a) ? b : a), null);
  const ranges = (ticks: string[]): string[] =>
    stretchesOf(ticks, side).map((chunk) => (chunk.length > 1 ? `${chunk[0]}–${chunk.at(-1)}` : chunk[0]));
  const narrowed = values.map((row) => stretchesOf(row, side).map(largest));
  return {
    ...block,
    x: { ...x, ticks: ranges(x.ticks) },
    y: { ...y, ticks: ranges(y.ticks) },
    values: stretchesOf(narrowed, side).map((rows) => rows[0].map((_, i) => largest(rows.map((row) => row[i])))),
  };
}
