// Finds the iterations of a trace that has no step marks, as an inference server's has none.

import { HostRole } from "../dialects/dialect.js";
import { groupBy } from "../model/collections.js";
import { KernelClass } from "../model/kernel-class.js";
import { lowerBound, rowsWhere } from "../model/table.js";
import { max, median, sum } from "../stats/descriptive.js";
import type { Facts } from "./facts.js";
import { coveredNs } from "./intervals.js";
import { kernelClassesOf } from "./kernel-class.js";
import { traceSpanOf } from "./lost-records.js";
import { takeTurns } from "./process.js";
import { type Sequence, sequenceOf } from "./sequence.js";
import type { StepMark } from "./step-marks.js";
import { oneTimeWorkOf } from "./warm-up.js";

const LEAST_ITERATIONS = 3;
const LEAST_WORK_EACH = 2;
/** The share of iterations that must be alike, and of the sequence that they must cover unless they take turns. */
const MOST = 0.8;
const LEAST_SHARE = 0.5;
/** How many different counts of a name are tried as the number of iterations. */
const CANDIDATES = 8;
/** A layer runs an attention kernel once or twice; a pass, more often. */
const ATTENTION_IN_A_LAYER = 2;
/** What comes before or after the regular iterations is a pass too if it has this share of their names. */
const SHARED_NAMES = 0.3;
/** The last iteration counts if the trace holds this share of it. */
const WHOLE = 0.95;

const STOPS: number[] = [HostRole.Drain, HostRole.EventWait, HostRole.GraphLaunch];

/** For each count from the least up, the first name that occurs so often. An optimizer marks an iteration by itself. */
function markerNames({ names, roles }: Sequence, counts: Uint32Array): number[] {
  const byCount = new Map<number, number>();
  const seen = new Uint8Array(counts.length);
  for (const [index, name] of names.entries()) {
    if (seen[name]) continue;
    seen[name] = 1;
    if (
      roles[index] === HostRole.Optimizer
        ? counts[name] > 1
        : counts[name] >= LEAST_ITERATIONS && !byCount.has(counts[name])
    )
      byCount.set(counts[name], name);
  }
  return [...byCount.values()].sort((a, b) => counts[a] - counts[b]).slice(0, CANDIDATES);
}

/** The places of a name that recurs at even distances, without the odd ones at either end; null if it does not. */
function evenPlaces({ names, roles }: Sequence, marker: number): number[] | null {
  const places = rowsWhere(names.length, (index) => names[index] === marker);
  if (roles[places[0]] === HostRole.Optimizer) return places;
  const distances = places.slice(1).map((place, index) => place - places[index]);
  const period = median(distances);
  const isUsual = (distance: number): boolean => Math.abs(distance - period) <= period / 10;
  const [first, last] = [distances.findIndex(isUsual), distances.findLastIndex(isUsual)];
  const alike = distances.filter(isUsual).length;
  return alike >= MOST * (last - first + 1) && 2 * alike > distances.length ? places.slice(first, last + 2) : null;
}

/** Where each iteration begins, as indexes into the sequence. The marker need not open one. */
function cutsAt({ names, roles, endsNs, startsNs }: Sequence, places: number[]): number[] {
  const [first, second] = places;
  let lead = 0;
  while (lead < first && lead + 1 < second - first && names[first - lead - 1] === names[second - lead - 1]) lead++;
  const agreed = places.map((place) => place - lead);
  if (lead === first) return agreed;
  // Other work comes first, so a turn of the loop tells the boundary best.
  const onceIn = (role: number): number[] | null => {
    const found = rowsWhere(roles.length, (index) => roles[index] === role);
    const within = found.filter((index) => index >= first && index < places[places.length - 1]);
    return within.length === places.length - 1
      ? found.slice(Math.max(0, found.indexOf(within[0]) - 1), found.indexOf(within[within.length - 1]) + 2)
      : null;
  };
  const after = (index: number): number => Math.max(index + 1, lowerBound(startsNs, endsNs[index]));
  const closing =
    onceIn(HostRole.Optimizer) ?? onceIn(HostRole.Drain) ?? (roles[first - lead] === HostRole.Drain ? agreed : null);
  return onceIn(HostRole.DataLoader) ?? closing?.map(after).filter((cut) => cut < names.length) ?? agreed;
}

/** The layers of one pass repeat too. `cuts` are those of whole iterations. */
function areIterations(facts: Facts, sequence: Sequence, counts: Uint32Array, cuts: number[]): boolean {
  const { names, roles, rows, startsNs } = sequence;
  const count = cuts.length - 1;
  const [from, to] = [cuts[count >> 1], cuts[(count >> 1) + 1]];
  const work = rowsWhere(to - from, (at) => roles[from + at] === HostRole.None).map((at) => from + at);
  if (work.length < LEAST_WORK_EACH) return false;
  const turnsWith = (...wanted: number[]): boolean =>
    cuts.slice(1).filter((end, index) => roles.subarray(cuts[index], end).some((role) => wanted.includes(role)))
      .length >=
    MOST * count;
  if (turnsWith(HostRole.DataLoader, HostRole.Optimizer)) return true;
  const share = ((cuts[count] - cuts[0]) * cuts.length) / count / names.length;
  const stopsIn = (start: number, end: number): number =>
    roles.subarray(start, end).filter((role) => STOPS.includes(role)).length;
  // Without a device, the host has nothing to stop for.
  const stops = turnsWith(...(facts.profile.device.length > 0 ? STOPS : [HostRole.Embedding]));
  // What repeats in a small part of the work is a loop within one pass, unless the rest stops no more than a pass does.
  const stopsBeside = stopsIn(0, cuts[0]) + stopsIn(cuts[count], names.length);
  if (share < LEAST_SHARE && !(stops && stopsBeside <= 3 * stopsIn(from, to))) return false;

  const classes = facts.profile.device.length > 0 ? facts.of(kernelClassesOf) : [];
  const isSoftmax = facts.profile.strings.memo((name) => /softmax/i.test(name));
  const attention = groupBy(
    work.filter((index) => classes[rows[index]] === KernelClass.Attention || isSoftmax(names[index])),
    (index) => names[index],
  );
  const layerCount = max([0, ...[...attention.values()].map((same) => same.length)]);
  if (layerCount > ATTENTION_IN_A_LAYER) return true;
  // Layers have an embedding before them or a head after, and the host does not stop between them.
  const isAll =
    share >= MOST && names.every((name, index) => roles[index] !== HostRole.None || counts[name] >= MOST * cuts.length);
  if (stops) return layerCount === 0 || !roles.includes(HostRole.Embedding) || turnsWith(HostRole.Embedding);
  const lengthsNs = cuts.slice(1).map((cut, index) => startsNs[cut] - startsNs[cuts[index]]);
  const usualNs = median(lengthsNs);
  const isRegular = lengthsNs.filter((ns) => Math.abs(ns - usualNs) <= usualNs / 2).length >= MOST * count;
  // A recording of layers alone was cut out of a pass, and hardly at their edges.
  return isAll && isRegular && (layerCount === 0 || (cuts[0] === 0 && names.length % (to - from) === 0));
}

/** Whether a part of the sequence beside the regular iterations is a pass too, and not set-up or a pass cut short. */
function isPass(facts: Facts, sequence: Sequence, [from, to]: number[], [usualFrom, usualTo]: number[]): boolean {
  const { names, roles, rows, startsNs, endsNs } = sequence;
  const { durationNs } = facts.profile.device.length > 0 ? facts.profile.device : facts.profile.host;
  const workIn = (start: number, end: number): number[] =>
    rowsWhere(end - start, (at) => roles[start + at] === HostRole.None).map((at) => start + at);
  const [own, usual] = [workIn(from, to), workIn(usualFrom, usualTo)];
  const timeNs = (work: number[]): number => sum(work.map((index) => durationNs[rows[index]]));
  const ownNames = new Set(own.map((index) => names[index]));
  const shares = usual.filter((index) => ownNames.has(names[index])).length >= SHARED_NAMES * usual.length;
  if (shares && own.length >= WHOLE * usual.length) return true;
  if (own.length < LEAST_WORK_EACH || timeNs(own) < timeNs(usual)) return false;
  return shares || coveredNs(facts.of(oneTimeWorkOf), startsNs[from], endsNs[to - 1]) === 0;
}

/** Steps from each cut to the next. Nothing marks the last one's end: it gets the usual time after its last work. */
function marksAt(facts: Facts, { startsNs, endsNs, roles }: Sequence, cuts: number[]): StepMark[] {
  const lastWorkNs = (end: number): number => {
    let index = end - 1;
    while (index > 0 && roles[index] === HostRole.Drain) index--;
    return endsNs[index];
  };
  const boundsNs = cuts.slice(0, -1).map((cut) => startsNs[cut]);
  const lastNs = lastWorkNs(cuts[cuts.length - 1]);
  const usualEndNs = lastNs + Math.round(median(cuts.slice(1, -1).map((cut) => startsNs[cut] - lastWorkNs(cut))));
  const endNs = Math.min(
    facts.of(traceSpanOf).endNs,
    startsNs[cuts[cuts.length - 1]] ?? Infinity,
    Math.max(lastNs, usualEndNs),
  );
  const lastStartNs = boundsNs[boundsNs.length - 1];
  if (endNs - lastStartNs >= WHOLE * (usualEndNs - lastStartNs) || cuts[cuts.length - 1] < startsNs.length)
    boundsNs.push(endNs);
  return boundsNs.slice(1).map((endNs, number) => ({ number, startNs: boundsNs[number], endNs }));
}

/** The iterations on the host's timeline; none where nothing repeats clearly. */
export function inferIterations(facts: Facts): StepMark[] {
  // GPUs that take turns make one iteration together, unless some only set the job up.
  const joint = facts.whole.of(takeTurns) ? iterationsIn(facts, sequenceOf(facts, true)) : [];
  return joint.length > 0 ? joint : iterationsIn(facts, sequenceOf(facts, false));
}

function iterationsIn(facts: Facts, sequence: Sequence): StepMark[] {
  const { names } = sequence;
  const counts = new Uint32Array(facts.profile.strings.size);
  for (const name of names) counts[name]++;
  for (const marker of markerNames(sequence, counts)) {
    const places = evenPlaces(sequence, marker);
    const regular = places ? cutsAt(sequence, places) : [];
    if (regular.length < 2 || !areIterations(facts, sequence, counts, regular)) continue;
    const usual = regular.slice((regular.length - 1) >> 1);
    const last = regular[regular.length - 1];
    // The last regular iteration has no cut after it; more may follow, or it may be cut short.
    const next = Math.min(names.length, last + usual[1] - usual[0]);
    const ends = isPass(facts, sequence, [next, names.length], usual)
      ? [next, names.length]
      : isPass(facts, sequence, [last, next], usual)
        ? [next]
        : [];
    const cuts = [...(isPass(facts, sequence, [0, regular[0]], usual) ? [0] : []), ...regular, ...ends];
    const marks = cuts.length > 2 ? marksAt(facts, sequence, cuts) : [];
    if (marks.length > 0 && marks.every(({ startNs, endNs }) => endNs > startNs)) return marks;
  }
  return [];
}
