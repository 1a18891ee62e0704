// Puts the ranks on one clock. None is trusted: a call ends on all its ranks at once, and that gives the offsets.
import { groupBy, largestBy } from "../model/collections.js";
import { lowerBound, NONE } from "../model/table.js";
import { median } from "../stats/descriptive.js";
import type { Alignment } from "./align.js";
import type { Group } from "./groups.js";
import { endOf, isPointToPoint, type Member, operationOf } from "./member.js";
import { routesAmong } from "./routes.js";

/** The job's time is `offsetNs + rate × the rank's time`. */
export interface Clock {
  offsetNs: number;
  rate: number;
  /** The rank whose clock it is. Ranks with different ones share no call, and their times cannot be compared. */
  base: Member;
}

export type Clocks = Map<Member, Clock>;

/** One moment on two clocks: when it is on the first, and how much later the second says that it is. */
interface Reading {
  atNs: number;
  gapNs: number;
}

/** NTP slews a clock by at most this. */
const MAX_DRIFT = 500e-6;
/** How far apart one call may end on two ranks. Host threads wake far less evenly than kernels end. */
export const END_TOLERANCE_NS = { device: 30_000, host: 2_000_000 };
/** Calls that are not known to be the same are tried against each other, up to this many of each rank. */
const TRIED_CALLS = 96;
/** A job repeats itself, so a wrong offset can fit this share of the calls that the right one does, or the reverse. */
const RIVAL_SHARE = 0.7;
/** In fewer steps, too many calls keep their distance by chance. */
const COMPARED_STEPS = { least: 4, most: 8 };

export function onJobClock({ offsetNs, rate }: Clock, timeNs: number): number {
  return offsetNs + rate * timeNs;
}

/** A line through the medians of the earlier and the later half, which stray readings do not move. */
function fit(readings: Reading[]): Omit<Clock, "base"> {
  const inOrder = readings.toSorted((a, b) => a.atNs - b.atNs);
  const [early, late] = [inOrder.slice(0, inOrder.length >> 1), inOrder.slice(inOrder.length >> 1)];
  const rise = (key: keyof Reading): number =>
    median(late.map((one) => one[key])) - median(early.map((one) => one[key]));
  const slope = early.length < 3 ? 0 : rise("gapNs") / rise("atNs") || 0;
  const drift = Math.max(-MAX_DRIFT, Math.min(MAX_DRIFT, slope));
  return { offsetNs: median(readings.map(({ atNs, gapNs }) => gapNs - drift * atNs)), rate: 1 + drift };
}

function readingOf(member: Member, row: number, other: Member, otherRow: number): Reading {
  return { atNs: endOf(member, row), gapNs: endOf(other, otherRow) - endOf(member, row) };
}

export function canBeOneCall(member: Member, row: number, other: Member, otherRow: number): boolean {
  const [own, theirs] = [operationOf(member, row), operationOf(other, otherRow)];
  if (!isPointToPoint(member, row)) return own === theirs;
  return isPointToPoint(other, otherRow) && (own !== theirs || (own !== "send" && own !== "recv"));
}

interface Guess {
  line: Omit<Clock, "base">;
  /** Of the readings that agree on it. */
  count: number;
}

function areMarked(...members: Member[]): boolean {
  return members.every(({ summary }) => summary.stepSource === "marked");
}

/** How much later some steps end on the other rank's clock. Without marks, the last steps are compared. */
function stepGapNs(member: Member, other: Member, numbers: number[]): number {
  const marked = areMarked(member, other);
  const stepEndNs = ({ summary }: Member, number: number): number => {
    const step = marked ? summary.steps.find((one) => one.number === number) : summary.steps.at(-1);
    return step ? step.startNs + step.durationNs : 0;
  };
  return median(numbers.map((number) => stepEndNs(other, number) - stepEndNs(member, number)));
}

/** The most gaps that lie within `widthNs`; of several such sets, the one nearest to `expectedNs`. */
function agreeing<T extends { gapNs: number }>(all: T[], widthNs: number, expectedNs: number): T[] {
  const gaps = all.toSorted((a, b) => a.gapNs - b.gapNs);
  let end = 0;
  const windows = gaps.map(({ gapNs }, first) => {
    while (end < gaps.length && gaps[end].gapNs <= gapNs + widthNs) end++;
    return { first, count: end - first, gapNs };
  });
  const most = largestBy(windows, ({ count }) => count).count;
  const nearest = largestBy(
    windows.filter(({ count }) => count >= RIVAL_SHARE * most),
    ({ gapNs }) => -Math.abs(gapNs + widthNs / 2 - expectedNs),
  );
  const { first, count } = largestBy(
    windows.filter(({ gapNs }) => Math.abs(gapNs - nearest.gapNs) <= widthNs),
    (window) => window.count,
  );
  return gaps.slice(first, first + count);
}

/** By step number, the rows of the steps that have the usual number of calls. Of many calls, the first and the last. */
function usualSteps({ summary, calls }: Member): Map<number, number[]> {
  const steps = groupBy(calls.step.keys(), (row) => summary.steps[calls.step[row]].number);
  const usual = largestBy([[], ...groupBy(steps, ([, rows]) => rows.length).values()], ({ length }) => length);
  const leftOut = (rows: number[]): number => Math.max(0, rows.length - TRIED_CALLS);
  return new Map(usual.map(([number, rows]) => [number, rows.toSpliced(TRIED_CALLS / 2, leftOut(rows))]));
}

/** How far apart two calls would end at some time, if the clocks' drift explains how that changes from step to step. */
function steadyGapNs(endsNs: number[], othersNs: number[], atNs: number): number | null {
  const last = endsNs.length - 1;
  const rate = (othersNs[last] - othersNs[0]) / (endsNs[last] - endsNs[0]);
  if (!(Math.abs(rate - 1) <= MAX_DRIFT)) return null;
  for (let at = 1; at < last; at++) {
    if (Math.abs(othersNs[at] - othersNs[0] - rate * (endsNs[at] - endsNs[0])) > END_TOLERANCE_NS.device) return null;
  }
  return othersNs[0] + rate * (atNs - endsNs[0]) - atNs;
}

/**
 * In a pipeline, most calls are within a layer, and those of two stages or replicas keep step at a wrong offset. But
 * only a call that two ranks share ends the same time apart in every step, so these alone are asked.
 */
function guessBySharedCalls(member: Member, other: Member): Guess | null {
  const [own, theirs] = [usualSteps(member), usualSteps(other)];
  const common = [...own.keys()].filter((number) => theirs.has(number));
  if (common.length < COMPARED_STEPS.least) return null;
  const numbers = common.filter((_, at) => at % Math.ceil(common.length / COMPARED_STEPS.most) === 0);
  const [ownRows, theirRows] = [own, theirs].map((steps) => numbers.map((number) => steps.get(number) as number[]));
  const endsOf = (one: Member, steps: number[][]): number[][] =>
    steps[0].map((_, place) => steps.map((rows) => endOf(one, rows[place])));
  const [ownEndsNs, theirEndsNs] = [endsOf(member, ownRows), endsOf(other, theirRows)];
  const middleNs = ownEndsNs[0][numbers.length >> 1];
  const shared: { gapNs: number; readings: Reading[] }[] = [];
  for (const [place, endsNs] of ownEndsNs.entries()) {
    for (let otherPlace = 0; otherPlace < theirEndsNs.length; otherPlace++) {
      const othersNs = theirEndsNs[otherPlace];
      const gapNs = steadyGapNs(endsNs, othersNs, middleNs);
      if (gapNs !== null && canBeOneCall(member, ownRows[0][place], other, theirRows[0][otherPlace]))
        shared.push({ gapNs, readings: endsNs.map((atNs, at) => ({ atNs, gapNs: othersNs[at] - atNs })) });
    }
  }
  if (shared.length === 0) return null;
  const chosen = agreeing(shared, END_TOLERANCE_NS.device, stepGapNs(member, other, numbers));
  const readings = chosen.flatMap((call) => call.readings);
  return { line: fit(readings), count: readings.length };
}

/** The offset on which most calls of two ranks end together; of several, the one at which their steps do too. */
function guess(member: Member, other: Member): Guess | null {
  const marked = areMarked(member, other);
  const numberOf = ({ summary, calls }: Member, row: number): number =>
    marked ? summary.steps[calls.step[row]].number : 0;
  const theirs = groupBy(other.calls.step.keys(), (row) => numberOf(other, row));
  const rows = [...member.calls.step.keys()].filter((row) => theirs.has(numberOf(member, row))).slice(0, TRIED_CALLS);
  const readings = rows.flatMap((row) =>
    (theirs.get(numberOf(member, row)) as number[])
      .slice(0, TRIED_CALLS)
      .filter((otherRow) => canBeOneCall(member, row, other, otherRow))
      .map((otherRow) => readingOf(member, row, other, otherRow)),
  );
  if (readings.length === 0) return null;

  const spanNs = endOf(member, rows[rows.length - 1]) - endOf(member, rows[0]);
  const onHost = member.calls.groups.every((group) => group.onHost);
  const widthNs = 2 * END_TOLERANCE_NS[onHost ? "host" : "device"] + (MAX_DRIFT / 5) * Math.abs(spanNs);
  const numbers = [...new Set(rows.map((row) => numberOf(member, row)))];
  const chosen = agreeing(readings, widthNs, stepGapNs(member, other, numbers));
  return { line: follow(member, other, fit(chosen), widthNs), count: chosen.length };
}

/** A line through the first calls soon misses the later ones, so it is fitted again to ever more of them. */
function follow(member: Member, other: Member, start: Omit<Clock, "base">, widthNs: number): Omit<Clock, "base"> {
  const { length } = member.calls.step;
  const theirs = [...other.calls.step.keys()].sort((a, b) => endOf(other, a) - endOf(other, b));
  const endsNs = theirs.map((row) => endOf(other, row));
  let line = start;
  for (let count = 2 * TRIED_CALLS; count < 2 * length; count *= 2) {
    const readings: Reading[] = [];
    for (let row = 0; row < Math.min(count, length); row++) {
      const dueNs = line.offsetNs + line.rate * endOf(member, row);
      const at = lowerBound(endsNs, dueNs - widthNs / 2);
      if (endsNs[at] <= dueNs + widthNs / 2 && canBeOneCall(member, row, other, theirs[at]))
        readings.push(readingOf(member, row, other, theirs[at]));
    }
    if (readings.length > 0) line = fit(readings);
  }
  return line;
}

/** Joins sets of ranks whose clocks are known against each other. */
class ClockJoiner {
  readonly clocks: Clocks;
  private readonly followers: Map<Member, Member[]>;

  constructor(members: Member[]) {
    this.clocks = new Map(members.map((member) => [member, { offsetNs: 0, rate: 1, base: member }]));
    this.followers = new Map(members.map((member) => [member, [member]]));
  }

  areJoined(member: Member, other: Member): boolean {
    return this.clocks.get(member)?.base === this.clocks.get(other)?.base;
  }

  /** `line` takes the member's time to the other's. The smaller set takes the larger one's clock. */
  join(member: Member, other: Member, line: Omit<Clock, "base">): void {
    const [own, theirs] = [member, other].map((one) => ({ ...(this.clocks.get(one) as Clock) }));
    const [moving, staying] = [own, theirs].map(({ base }) => this.followers.get(base) as Member[]);
    if (moving.length > staying.length) {
      this.join(other, member, { offsetNs: -line.offsetNs / line.rate, rate: 1 / line.rate });
      return;
    }
    const rate = (theirs.rate * line.rate) / own.rate;
    const offsetNs = onJobClock(theirs, line.offsetNs) - rate * own.offsetNs;
    for (const follower of moving) {
      const clock = this.clocks.get(follower) as Clock;
      this.clocks.set(follower, {
        offsetNs: offsetNs + rate * clock.offsetNs,
        rate: rate * clock.rate,
        base: theirs.base,
      });
      staying.push(follower);
    }
  }
}

/**
 * The ends of gloo's sends and receives need not coincide. But no message arrives before it is sent, so each bounds the
 * offset from one side. As in NTP, the offset lies midway between the tightest bounds of the two ways.
 */
function joinByMessages(joiner: ClockJoiner, group: Group): void {
  const calls = group.memberships.flatMap((membership) => [...membership.rows].map((row) => ({ membership, row })));
  const messages = routesAmong(group, calls)
    .flat()
    .map(([send, receive]) => {
      const [from, to] = [send.membership.member, receive.membership.member];
      return { from, to, gapNs: endOf(to, receive.row) - from.calls.startNs[send.row] };
    });
  for (const same of groupBy(messages, ({ from, to }) => [from.rank, to.rank].sort().join()).values()) {
    const [{ from, to }] = same;
    if (joiner.areJoined(from, to)) continue;
    const [outNs, backNs] = [from, to].map((sender) =>
      same.reduce((leastNs, one) => (one.from === sender ? Math.min(leastNs, one.gapNs) : leastNs), Infinity),
    );
    joiner.join(from, to, { offsetNs: Number.isFinite(backNs) ? (outNs - backNs) / 2 : outNs, rate: 1 });
  }
}

function joinByGuesses(joiner: ClockJoiner, { memberships }: Group, guessOf: typeof guess): void {
  const { length } = memberships;
  // In a grid of ranks, those that share a group lie a divisor of the whole apart.
  const strides = Array.from({ length: length >> 1 }, (_, at) => at + 1).filter(
    (stride) => stride === 1 || length % stride === 0,
  );
  for (const [index, { member }] of memberships.entries()) {
    let best: (Guess & { other: Member }) | undefined;
    for (const stride of strides) {
      const other = memberships[index - stride]?.member;
      const found = other && !joiner.areJoined(member, other) && guessOf(member, other);
      if (found && found.count > (best?.count ?? 0)) best = { other, ...found };
      if (best && 2 * best.count > Math.min(TRIED_CALLS, member.calls.step.length)) break;
    }
    if (best) joiner.join(member, best.other, best.line);
  }
}

/** `aligned` has the groups in which a call's order tells it on every rank. The others' ranks are joined by guesses. */
export function clocksOf(members: Member[], groups: Group[], aligned: Map<Group, Alignment>): Clocks {
  const joiner = new ClockJoiner(members);
  // Kernels end more evenly than host threads wake, and many calls tell more than few.
  const surest = [...aligned].sort(
    ([a, one], [b, other]) =>
      Number(a.onHost) - Number(b.onHost) || other.reference.rows.length - one.reference.rows.length,
  );
  for (const [{ memberships }, { reference, rows }] of surest) {
    for (const [index, { member }] of memberships.entries()) {
      if (joiner.areJoined(member, reference.member)) continue;
      const readings = [...rows[index]].flatMap((row, at) =>
        row === NONE ? [] : readingOf(member, row, reference.member, reference.rows[at]),
      );
      if (readings.length > 0) joiner.join(member, reference.member, fit(readings));
    }
  }

  for (const group of groups) if (group.onHost) joinByMessages(joiner, group);

  for (const group of groups) {
    const isPipeline = group.memberships.every(
      ({ member, rows }) => areMarked(member) && rows.some((row) => isPointToPoint(member, row)),
    );
    if (isPipeline && !group.onHost) joinByGuesses(joiner, group, guessBySharedCalls);
  }
  for (const group of groups) joinByGuesses(joiner, group, guess);
  return joiner.clocks;
}
