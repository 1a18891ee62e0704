// Which step of one rank is which step of another.

import { groupBy, largestBy } from "../model/collections.js";
import { lowerBound, NONE, rowsWhere } from "../model/table.js";
import { type Clock, type Clocks, onJobClock } from "./clocks.js";
import type { Member } from "./member.js";

/** One step after warm-up, on the ranks that were recorded in it. */
export interface JobStep {
  number: number;
  /** Its index among each rank's steps. */
  indexes: Map<Member, number>;
}

/** By the profilers' numbers; steps that are not marked, by the step of one rank that they lie in. */
function numbering(members: Member[], clocks: Clocks): (member: Member, index: number) => number {
  if (members.every(({ summary }) => summary.stepSource === "marked"))
    return ({ summary }, index) => summary.steps[index].number;
  const timeOf = (member: Member, index: number, share: number): number => {
    const { startNs, durationNs } = member.summary.steps[index];
    return onJobClock(clocks.get(member) as Clock, startNs + share * durationNs);
  };
  const reference = largestBy(members, ({ summary }) => summary.steps.length);
  const endsNs = reference.summary.steps.map((_, index) => timeOf(reference, index, 1));
  return (member, index) =>
    reference.summary.steps[Math.min(endsNs.length - 1, lowerBound(endsNs, timeOf(member, index, 0.5)))].number;
}

/** The steps that are replayed on at least half of some ranks, which share a clock. In order. */
export function jobStepsOf(members: Member[], clocks: Clocks): JobStep[] {
  const numberOf = numbering(members, clocks);
  const all = members.flatMap((member) =>
    rowsWhere(member.skeleton.stepEnd.length, (index) => member.skeleton.stepEnd[index] !== NONE).map((index) => ({
      member,
      index,
      number: numberOf(member, index),
    })),
  );
  const steps = [...groupBy(all, ({ number }) => number)]
    .map(([number, same]) => ({ number, indexes: new Map(same.map(({ member, index }) => [member, index])) }))
    .sort((a, b) => a.number - b.number);
  const most = steps.reduce((size, { indexes }) => Math.max(size, indexes.size), 0);
  return steps.filter(({ indexes }) => 2 * indexes.size > most);
}
