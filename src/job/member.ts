// What the merge holds of each rank: no evidence, no timeline, and the calls in typed arrays.
import { POINT_TO_POINT, type RankCollectives, type StepLoad, type StoredCollectives } from "../model/cluster.js";
import type { Notice } from "../model/errors.js";
import { type Advice, findingKey, type Outcome } from "../model/finding.js";
import type { Digest, RankSummary, StepSummary } from "../model/report.js";
import type { Skeleton } from "../model/skeleton.js";
import type { NumberArray } from "../model/table.js";

/** A finding without its evidence. */
export interface FindingSummary {
  check: string;
  /** Equal on the ranks that share the finding. */
  key: string;
  /** Of the ranks with one finding, the heaviest lends its evidence. */
  weight: number;
}

export interface Member extends RankCollectives<NumberArray> {
  /** Its place among the sources. */
  index: number;
  rank: number;
  rankKnown: boolean;
  summary: RankSummary;
  findings: FindingSummary[];
  outcomes: Outcome[];
  notices: Notice[];
}

function summarise(advice: Advice, share: Share): FindingSummary {
  const weight = advice.savingNs ?? -1 - ["high", "medium", "low"].indexOf(advice.priority);
  return { check: advice.check, key: share(findingKey(advice)), weight };
}

/** Makes equal values one object: most of what ranks say about themselves is the same on all. */
export type Share = <T>(value: T) => T;

export function sharing(): Share {
  const known = new Map<string, unknown>();
  return <T>(value: T): T => {
    const key = JSON.stringify(value);
    if (!known.has(key)) known.set(key, value);
    return known.get(key) as T;
  };
}

function packedCalls(calls: StoredCollectives, share: Share): StoredCollectives<NumberArray> {
  return {
    operations: share(calls.operations),
    groups: calls.groups.map(share),
    operation: Uint8Array.from(calls.operation),
    group: Uint32Array.from(calls.group),
    step: Uint32Array.from(calls.step),
    sequence: Int32Array.from(calls.sequence),
    peer: Int32Array.from(calls.peer),
    startNs: Float64Array.from(calls.startNs),
    durationNs: Float64Array.from(calls.durationNs),
    bytes: Float32Array.from(calls.bytes),
    transferNs: Float32Array.from(calls.transferNs),
    exposedNs: Float64Array.from(calls.exposedNs),
  };
}

function packedSkeleton(skeleton: Skeleton, share: Share): Skeleton<NumberArray> {
  return {
    coarse: skeleton.coarse,
    timeNs: Float64Array.from(skeleton.timeNs),
    edgeEnd: Uint32Array.from(skeleton.edgeEnd),
    from: Uint32Array.from(skeleton.from),
    lengthNs: Float64Array.from(skeleton.lengthNs),
    deviceNs: Float32Array.from(skeleton.deviceNs),
    hostNs: Float32Array.from(skeleton.hostNs),
    expertNs: Float32Array.from(skeleton.expertNs),
    segmentEnd: Uint32Array.from(skeleton.segmentEnd),
    segmentStep: Uint32Array.from(skeleton.segmentStep),
    callEdge: Int32Array.from(skeleton.callEdge),
    stepEnd: Int32Array.from(skeleton.stepEnd),
    edits: skeleton.edits.map(({ key, edge, lengthNs }) => ({
      key: share(key),
      edge: Uint32Array.from(edge),
      lengthNs: Float64Array.from(lengthNs),
    })),
  };
}

export function memberOf(index: number, digest: Digest, share: Share): Member {
  const { summary, collectives, advice, outcomes, notices, rankKnown } = digest;
  return {
    ...collectives,
    layoutGroups: collectives.layoutGroups.map(share),
    calls: packedCalls(collectives.calls, share),
    skeleton: packedSkeleton(collectives.skeleton, share),
    index,
    rank: summary.rank,
    rankKnown,
    summary: { ...summary, workload: share(summary.workload), insights: [], timeline: null },
    findings: advice.map((found) => summarise(found, share)),
    outcomes: share(outcomes),
    notices,
  };
}

/** A figure's mean over the rank's steps after warm-up. */
export function perStep(member: Member, figure: (step: StepSummary, load: StepLoad, index: number) => number): number {
  const { steps } = member.summary;
  let [total, count] = [0, 0];
  for (let index = 0; index < steps.length; index++) {
    if (steps[index].warmup) continue;
    total += figure(steps[index], member.steps[index], index);
    count++;
  }
  return count > 0 ? Math.round(total / count) : 0;
}

export function operationOf({ calls }: Member, row: number): string {
  return calls.operations[calls.operation[row]];
}

export function isPointToPoint(member: Member, row: number): boolean {
  return POINT_TO_POINT.test(operationOf(member, row));
}

export function endOf({ calls }: Member, row: number): number {
  return calls.startNs[row] + calls.durationNs[row];
}

/** A figure of the rank's calls, summed for each of its steps. */
export function sumByStep({ calls, steps }: Member, figure: (row: number) => number): Float64Array {
  const sums = new Float64Array(steps.length);
  for (let row = 0; row < calls.step.length; row++) sums[calls.step[row]] += figure(row);
  return sums;
}

/** The same for the mean step after warm-up. */
export function meanOfCalls(member: Member, figure: (row: number) => number): number {
  const sums = sumByStep(member, figure);
  return perStep(member, (_step, _load, index) => sums[index]);
}
