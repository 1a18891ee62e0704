// Which steps do the same work, by the names of their kernels or, without a device, of their operators.

import { DeviceKind, HostKind } from "../model/events.js";
import type { TimeWindow } from "../model/finding.js";
import type { StringId } from "../model/strings.js";
import { lowerBoundNear } from "../model/table.js";
import type { Facts } from "./facts.js";

/** How often each name occurs. */
export type NameCounts = Map<StringId, number>;

/** Two steps do the same work if this share of their events is common. Sizes that vary change some kernels' names. */
const SAME_WORK = 0.7;
/** Past this many sorts of work, a step joins the nearest. */
const MOST_SORTS = 8;

export function totalCount(counts: NameCounts): number {
  let total = 0;
  for (const count of counts.values()) total += count;
  return total;
}

export function commonCount(a: NameCounts, b: NameCounts): number {
  let common = 0;
  for (const [name, count] of a) common += Math.min(count, b.get(name) ?? 0);
  return common;
}

export function likeness(a: NameCounts, b: NameCounts): number {
  const common = commonCount(a, b);
  return common / (totalCount(a) + totalCount(b) - common) || Number(a.size + b.size === 0);
}

/** Counts the work of a step. */
function workCounter({ profile }: Facts): (step: TimeWindow & { device: TimeWindow }) => NameCounts {
  const onDevice = profile.device.length > 0;
  const { name, kind, startNs } = onDevice ? profile.device : profile.host;
  const wanted = onDevice ? DeviceKind.Compute : HostKind.Operator;
  const scratch = new Uint32Array(profile.strings.size);
  let row = 0;
  return (step) => {
    const window = onDevice ? step.device : step;
    const names: StringId[] = [];
    for (row = lowerBoundNear(startNs, window.startNs, row); row < name.length && startNs[row] < window.endNs; row++) {
      if (kind[row] === wanted && scratch[name[row]]++ === 0) names.push(name[row]);
    }
    const counts: NameCounts = new Map();
    for (const id of names) {
      counts.set(id, scratch[id]);
      scratch[id] = 0;
    }
    return counts;
  };
}

/** Numbers the sorts of work in order of first appearance: the number for each step, and the first step's counts for each. */
export function sortByWork(
  facts: Facts,
  steps: (TimeWindow & { device: TimeWindow })[],
): { works: number[]; samples: NameCounts[] } {
  const countsOf = workCounter(facts);
  const samples: NameCounts[] = [];
  const works = steps.map((step) => {
    const counts = countsOf(step);
    const scores = samples.map((sample) => likeness(counts, sample));
    const best = Math.max(0, ...scores);
    return best >= SAME_WORK || samples.length === MOST_SORTS ? scores.indexOf(best) : samples.push(counts) - 1;
  });
  return { works, samples };
}
