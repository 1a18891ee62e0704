import type { TimeWindow } from "../model/finding.js";
import type { Profile } from "../model/profile.js";
import type { StringId } from "../model/strings.js";
import { lowerBound } from "../model/table.js";
import type { Intervals } from "./intervals.js";

/** Some events get shorter. */
export interface Shrink {
  rows: ArrayLike<number>;
  /** The share of each duration that remains (0: gone), for all rows or for each. */
  keep: number | ArrayLike<number>;
}

/** A change to a run, for the replay to price. Where edits meet on one event, the stronger one counts. */
export interface Edit {
  /** Host events, with all that is nested in them. Time spent waiting for the device does not shrink. */
  host?: Shrink[];
  /** Stretches of time in which every host thread gets faster, between events too. */
  hostTime?: { intervals: Intervals; keep: number }[];
  device?: Shrink[];
  /** Device rows that move to the background: nothing waits for them any more. */
  overlap?: ArrayLike<number>;
  /** Host rows that no longer wait for the device, nor does anything nested in them. */
  unblock?: ArrayLike<number>;
  /** What another fix takes the credit for. By itself, the edit is worth only what it still wins after that. */
  after?: Edit;
}

/** Visits each row of some shrinks with the share of it that remains, from 0 to 1. */
export function forEachShrunk(shrinks: Shrink[] | undefined, visit: (row: number, keep: number) => void): void {
  for (const { rows, keep } of shrinks ?? []) {
    for (let index = 0; index < rows.length; index++) {
      const share = typeof keep === "number" ? keep : keep[index];
      // NaN, from a duration of 0, fails this test too.
      if (share < 1) visit(rows[index], Math.max(0, share));
    }
  }
}

/** The share of time that some shrinks leave to the device events of each name in a window; NaN for a name without any. */
export function keepsByName(
  { device: { name, startNs, durationNs }, strings }: Profile,
  shrinks: Shrink[] | undefined,
  window: TimeWindow,
): (name: StringId) => number {
  const [from, to] = [lowerBound(startNs, window.startNs), lowerBound(startNs, window.endNs)];
  const keeps = new Float64Array(to - from).fill(1);
  forEachShrunk(shrinks, (row, keep) => {
    if (row >= from && row < to) keeps[row - from] = Math.min(keeps[row - from], keep);
  });
  const allNs = new Float64Array(strings.size);
  const keptNs = allNs.slice();
  for (let row = from; row < to; row++) {
    allNs[name[row]] += durationNs[row];
    keptNs[name[row]] += durationNs[row] * keeps[row - from];
  }
  return (id) => keptNs[id] / allNs[id];
}

/** One edit that does all that several do. */
export function jointEdit(edits: Edit[]): Required<Omit<Edit, "after">> {
  return {
    host: edits.flatMap((edit) => edit.host ?? []),
    hostTime: edits.flatMap((edit) => edit.hostTime ?? []),
    device: edits.flatMap((edit) => edit.device ?? []),
    overlap: ([] as number[]).concat(...edits.map((edit) => Array.from(edit.overlap ?? []))),
    unblock: ([] as number[]).concat(...edits.map((edit) => Array.from(edit.unblock ?? []))),
  };
}

/** The same edit, with each event losing `factor` times as much, or all that it has. */
export function withGain(edit: Edit, factor: number): Edit {
  const scaled = (keep: number): number => Math.max(0, 1 - factor * (1 - keep));
  const shrunk = ({ rows, keep }: Shrink): Shrink => ({
    rows,
    keep: typeof keep === "number" ? scaled(keep) : new Float64Array(keep).map(scaled),
  });
  return {
    ...edit,
    host: edit.host?.map(shrunk),
    device: edit.device?.map(shrunk),
    hostTime: edit.hostTime?.map(({ intervals, keep }) => ({ intervals, keep: scaled(keep) })),
  };
}
