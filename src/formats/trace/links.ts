import { type Links, linkSchema } from "../../model/events.js";
import { sortTable, startOrder } from "../../model/order.js";
import { lowerBound, NONE, type Table, TableBuilder } from "../../model/table.js";

/** One end of a link. `target` is a row; for a flow, which names only a place, it is a thread. */
export const idSchema = { id: "f64", timeNs: "f64", target: "row" } as const;
export type Ids = Table<typeof idSchema>;

/** The host's and the device's clocks can disagree by about this much. */
const CLOCK_SLACK_NS = 1e5;

/**
 * Finds the cause of an effect by id. An id can recur, in a trace joined from several recordings or processes;
 * then the latest cause before the effect is the one.
 */
export function causesById(causes: Ids): (id: number, timeNs: number) => number {
  sortTable(idSchema, causes, startOrder(causes.id, causes.timeNs));
  return (id, timeNs) => {
    let low = lowerBound(causes.id, id);
    if (causes.id[low] !== id) return NONE;
    if (causes.id[low + 1] !== id) return low;
    // Equal ids are ordered latest first.
    for (let high = lowerBound(causes.id, id + 1) - 1; low < high; ) {
      const middle = (low + high) >>> 1;
      if (causes.timeNs[middle] > timeNs + CLOCK_SLACK_NS) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}

/** Calls `join` with the rows, in their own tables, of each effect and its cause. */
export function joinIds(causes: Ids, effects: Ids, join: (cause: number, effect: number) => void): void {
  const causeOf = causesById(causes);
  for (let effect = 0; effect < effects.length; effect++) {
    const cause = causeOf(effects.id[effect], effects.timeNs[effect]);
    if (cause !== NONE) join(cause, effect);
  }
}

/** Pairs host rows that share an id. */
export function linksOf(causes: Ids, effects: Ids): Links {
  const links = new TableBuilder(linkSchema, effects.length);
  joinIds(causes, effects, (cause, effect) => {
    if (causes.target[cause] === NONE || effects.target[effect] === NONE) return;
    const row = links.add();
    links.columns.from[row] = causes.target[cause];
    links.columns.to[row] = effects.target[effect];
  });
  return links.build();
}

/** How far back to look for the event around a flow's end: it nearly always starts at that very time. */
const MAX_LOOK_BACK = 64;

/** Turns each flow end's thread into the innermost host row at its time. The host table must be sorted. */
export function bindFlows(
  flows: Ids,
  host: { startNs: Float64Array; durationNs: Float64Array; thread: Uint32Array },
): Ids {
  for (let flow = 0; flow < flows.length; flow++) {
    const timeNs = flows.timeNs[flow];
    const thread = flows.target[flow];
    const after = lowerBound(host.startNs, timeNs + 1);
    flows.target[flow] = NONE;
    for (let row = after - 1; row >= 0 && row >= after - MAX_LOOK_BACK; row--) {
      if (host.thread[row] !== thread || host.startNs[row] + host.durationNs[row] < timeNs) continue;
      flows.target[flow] = row;
      break;
    }
  }
  return flows;
}
