// Finds the groups behind calls that name none, from the sets of ranks that finish together.
import { groupBy } from "../model/collections.js";
import { max, min } from "../stats/descriptive.js";
import { END_TOLERANCE_NS } from "./clocks.js";
import { callsPerStep, type Group, kindByCalls, type Membership } from "./groups.js";
import type { Arrival } from "./match.js";
import { operationOf } from "./member.js";

/** Some ranks of a group that finish calls without the others. */
export interface Subset {
  memberships: Membership[];
  operations: Set<string>;
  /** Of their calls. */
  count: number;
}

/** A subset is taken for a group if it has this many of the calls, and this share of them. */
const MIN_COUNT = 3;
const MIN_SHARE = 0.1;
/** Ranks that seem to wait for each other do so by chance if they finish that call apart in this share of the steps. */
const APART_SHARE = 0.25;

function ranksKey(set: Arrival[]): string {
  return Int32Array.from(set, ({ membership }) => membership.member.rank)
    .sort()
    .join();
}

/** For each of a rank's calls, a number that it shares with the calls in the same place of steps with as many. */
function placesOf({ member: { calls } }: Membership): Uint32Array {
  const places = new Uint32Array(calls.step.length);
  const firstRows = new Map<number, number>();
  for (const rows of groupBy(calls.step.keys(), (row) => calls.step[row]).values()) {
    const first = firstRows.get(rows.length) ?? rows[0];
    firstRows.set(rows.length, first);
    for (const [at, row] of rows.entries()) places[row] = first + at;
  }
  return places;
}

/** Takes out of a set the parts whose ranks are just those that their key names. */
function split(set: Arrival[], keyOf: (arrival: Arrival) => string | undefined): Arrival[][] {
  const parts = [...groupBy(set, keyOf)];
  if (parts.length === 1) return [set];
  const whole = parts.map(([key, part]) => key === ranksKey(part));
  const rest = parts.flatMap(([, part], at) => (whole[at] ? [] : part));
  // No rank is in a collective alone.
  if (rest.length === 1) return [set];
  return [...parts.filter((_, at) => whole[at]).map(([, part]) => part), rest].filter(({ length }) => length > 0);
}

/** Whether one part's last rank was in the call for longer than another's, as if it had waited for that one. */
function showsWaiting(parts: Arrival[][]): boolean {
  const shortestNs = parts.map((part) => min(part.map(({ startNs, endNs }) => endNs - startNs)));
  return max(shortestNs) - min(shortestNs) > END_TOLERANCE_NS.device + min(shortestNs) / 20;
}

/** Groups that run side by side can finish together by chance, but not in the same place of every step. */
export function withoutCoincidences({ memberships }: Group, sets: Arrival[][]): Arrival[][] {
  if (sets.every(({ length }) => length === memberships.length)) return sets;
  const places = new Map(memberships.map((membership) => [membership, placesOf(membership)]));
  const keys = sets.map(ranksKey);
  const seen = new Map(memberships.map((membership) => [membership, [] as number[][]]));
  const setsAt = ({ membership, row }: Arrival): number[] =>
    ((seen.get(membership) as number[][])[(places.get(membership) as Uint32Array)[row]] ??= []);
  for (const [index, set] of sets.entries()) for (const arrival of set) setsAt(arrival).push(index);

  const bySize = new Map<number[], { key: string; share: number }[]>();
  /** The smallest set in the call's place of a step that has some share of the steps. */
  function smallestKey(arrival: Arrival, leastShare: number): string | undefined {
    const indexes = setsAt(arrival);
    const known =
      bySize.get(indexes) ??
      [...groupBy(indexes, (index) => keys[index]).values()]
        .filter(([first]) => sets[first].length > 1)
        .sort(([a], [b]) => sets[a].length - sets[b].length)
        .map((same) => ({ key: keys[same[0]], share: same.length / indexes.length }));
    bySize.set(indexes, known);
    return known.find(({ share }) => share >= leastShare)?.key;
  }

  const commonest = new Map<Membership, string>();
  for (const [key, same] of [...groupBy(sets.keys(), (index) => keys[index])].sort((a, b) => a[1].length - b[1].length))
    for (const { membership } of sets[same[0]].length > 1 ? sets[same[0]] : []) commonest.set(membership, key);

  /** A set may hold three groups or more, of which one hint takes out only some. */
  function callsIn(set: Arrival[]): Arrival[][] {
    // Nothing shows that parts which never wait for each other are in one call, so any hint splits them.
    const hints = [(arrival: Arrival) => smallestKey(arrival, 0)];
    if (set.length < memberships.length) hints.push(({ membership }) => commonest.get(membership));
    const parts = hints.map((keyOf) => split(set, keyOf)).find((one) => one.length > 1 && !showsWaiting(one));
    const found = parts ?? split(set, (arrival) => smallestKey(arrival, APART_SHARE));
    return found.length > 1 ? found.flatMap(callsIn) : found;
  }
  return sets.flatMap(callsIn);
}

export function subsetsAmong({ memberships }: Group, sets: Arrival[][]): Subset[] {
  const partial = sets.filter(({ length }) => length > 1 && length < memberships.length);
  return [...groupBy(partial, ranksKey).values()].map((same) => ({
    memberships: same[0].map(({ membership }) => membership).sort((a, b) => a.member.rank - b.member.rank),
    operations: new Set(same.map(([{ membership, row }]) => operationOf(membership.member, row))),
    count: same.length,
  }));
}

/** Ranks that meet in collectives more often than they send are shards of one layer. Each gets its set. */
export function shardsAmong(subsets: Subset[], exchanges: Arrival[]): Map<Membership, Membership[]> {
  const byRank = groupBy(exchanges, ({ membership }) => membership);
  return new Map(
    subsets
      .toSorted((a, b) => a.count - b.count)
      .flatMap(({ memberships, count }) =>
        memberships.filter((one) => count > (byRank.get(one)?.length ?? Infinity)).map((one) => [one, memberships]),
      ),
  );
}

export function groupsAmong(group: Group, subsets: Subset[]): Group[] {
  return subsets.flatMap(({ memberships, operations, count }) => {
    const share = count / memberships[0].rows.length;
    if (count < MIN_COUNT || share < MIN_SHARE) return [];
    const kind = kindByCalls(operations, share * callsPerStep(memberships[0]));
    const ranks = memberships.map(({ member }) => member.rank);
    return { ...group, description: "", kind, ranks, inferred: true, memberships, operations };
  });
}
