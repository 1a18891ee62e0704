// How much of a thread's time an edit takes away.
import { timeOrder } from "../model/order.js";
import { TableBuilder } from "../model/table.js";

/** Stretches of time that get shorter, each with the share of it that remains. */
const cutSchema = { startNs: "f64", endNs: "f64", keep: "f64" } as const;

export class Cuts extends TableBuilder<typeof cutSchema> {
  constructor() {
    super(cutSchema);
  }

  cut(startNs: number, endNs: number, keep: number): void {
    const row = this.add();
    this.columns.startNs[row] = startNs;
    this.columns.endNs[row] = endNs;
    this.columns.keep[row] = keep;
  }

  cutAll(startNs: Float64Array, endNs: Float64Array, keep: number): void {
    const first = this.extend(startNs.length);
    this.columns.startNs.set(startNs, first);
    this.columns.endNs.set(endNs, first);
    this.columns.keep.fill(keep, first, this.length);
  }
}

/** At each change of rate: the time, what has been removed before it, and the rate from there on. */
export interface Removal {
  timesNs: Float64Array;
  removedNs: Float64Array;
  rates: Float64Array;
}

/** Where cuts overlap, the deepest counts. */
export function removalBy(cuts: Cuts): Removal {
  const { startNs, endNs, keep, length } = cuts.build();
  const order = timeOrder(startNs);
  const [timesNs, removedNs, rates] = [0, 1, 2].map(() => new Float64Array(2 * length + 2));
  timesNs[0] = -Number.MAX_VALUE;
  const open = new Uint32Array(length);
  let changes = 1;
  for (let next = 0, openCount = 0; next < length || openCount > 0; changes++) {
    let timeNs = next < length ? startNs[order[next]] : Number.POSITIVE_INFINITY;
    for (let at = 0; at < openCount; at++) timeNs = Math.min(timeNs, endNs[open[at]]);
    while (next < length && startNs[order[next]] <= timeNs) open[openCount++] = order[next++];
    let staying = 0;
    for (let at = 0; at < openCount; at++) {
      if (!(endNs[open[at]] > timeNs)) continue;
      rates[changes] = Math.max(rates[changes], 1 - keep[open[at]]);
      open[staying++] = open[at];
    }
    openCount = staying;
    timesNs[changes] = timeNs;
    removedNs[changes] = removedNs[changes - 1] + rates[changes - 1] * (timeNs - timesNs[changes - 1]);
  }
  timesNs[changes] = Number.POSITIVE_INFINITY;
  return { timesNs, removedNs, rates };
}
