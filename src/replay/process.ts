// The GPUs of one process wait for each other and for one host, so they are replayed in one graph.
import { rowsWhere } from "../model/table.js";
import { type Edit, keepsByName } from "../rank/edit.js";
import type { Facts } from "../rank/facts.js";
import { jointFactsOf } from "../rank/process.js";
import { stepsOf } from "../rank/steps.js";

export interface ProcessRun {
  /** Of all its GPUs, over the rank's steps. */
  facts: Facts;
  /** The row there of each of the rank's device rows. */
  ownRows: Uint32Array;
  otherRows: number[];
}

/** Null where the rank has a graph of its own. */
export function processRunOf(facts: Facts): ProcessRun | null {
  const [{ process }, whole] = [facts.profile, jointFactsOf(facts)];
  if (!process || !whole) return null;
  const { steady } = facts.of(stepsOf);
  const isOwn = new Uint8Array(whole.profile.device.length);
  for (const row of process.deviceRows) isOwn[row] = 1;
  return {
    facts: steady === whole.of(stepsOf).steady ? whole : whole.selecting(steady),
    ownRows: process.deviceRows,
    otherRows: rowsWhere(isOwn.length, (row) => !isOwn[row]),
  };
}

/** A check sees one GPU, but its fix changes code that all run. So the others' events change as its own of that name do. */
export function editOfProcess(facts: Facts, run: ProcessRun, edit: Edit): Edit {
  const { ownRows, otherRows } = run;
  const { name } = run.facts.profile.device;
  const { steady } = facts.of(stepsOf);
  const window = { startNs: steady[0].device.startNs, endNs: steady[steady.length - 1].device.endNs };
  const placed = (rows: ArrayLike<number>): number[] => Array.from(rows, (row) => ownRows[row]);
  const { device, overlap, after } = edit;
  const whole = { ...edit, after: after && editOfProcess(facts, run, after) };
  if (device?.length) {
    const keepOf = keepsByName(facts.profile, device, window);
    whole.device = [
      ...device.map(({ rows, keep }) => ({ rows: placed(rows), keep })),
      { rows: otherRows, keep: otherRows.map((row) => keepOf(name[row])) },
    ];
  }
  if (overlap?.length) {
    const keepOf = keepsByName(facts.profile, [{ rows: overlap, keep: 0 }], window);
    whole.overlap = [...placed(overlap), ...otherRows.filter((row) => keepOf(name[row]) < 0.5)];
  }
  return whole;
}
