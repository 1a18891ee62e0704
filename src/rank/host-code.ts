// The code behind a host event, and what the Python tracer adds to its time.

import { type Code, frameCode, rangeCode } from "../dialects/python.js";
import { gatherDoubles } from "../model/columns.js";
import { HostKind } from "../model/events.js";
import { lowerBound } from "../model/table.js";
import type { Facts } from "./facts.js";
import { hostRowsOfKind } from "./host-rows.js";
import { Collector, type Intervals } from "./intervals.js";

export function frameCodeOf({ profile }: Facts, frame: string): Code {
  return frameCode(frame, profile.source.format === "xplane");
}

function codeFinderOf(facts: Facts): (row: number) => Code {
  const { host, strings } = facts.profile;
  const ofFrame = strings.memo((name) => frameCodeOf(facts, name));
  const ofRange = strings.memo(rangeCode);
  const ofOther = strings.memo((name): Code => ({ name, location: null, origin: "framework" }));
  return (row) => {
    const kind = host.kind[row];
    return (kind === HostKind.Python ? ofFrame : kind === HostKind.Annotation ? ofRange : ofOther)(host.name[row]);
  };
}

export function codeOf(facts: Facts, row: number): Code {
  return facts.whole.of(codeFinderOf)(row);
}

/** So many frames in a row average out the clock's steps. */
const RUN_LENGTH = 16;
/** The densest runs are those of calls that do next to nothing. */
const DENSE_QUANTILE = 0.02;
/** Where even those are slower than this, they do real work. */
const MOST_FRAME_COST_NS = 1000;

interface Tracer {
  /** What it adds for each frame. */
  frameNs: number;
  /** When each frame begins. */
  startsNs: Float64Array;
}

function tracerOf(facts: Facts): Tracer {
  const startsNs = gatherDoubles(facts.profile.host.startNs, new Uint32Array(hostRowsOfKind(facts, HostKind.Python)));
  const count = startsNs.length;
  const runsNs = new Float64Array(Math.max(0, Math.floor((count - 1) / RUN_LENGTH)))
    .map((_, run) => startsNs[(run + 1) * RUN_LENGTH] - startsNs[run * RUN_LENGTH])
    .sort();
  const frameNs = (runsNs[Math.floor(DENSE_QUANTILE * runsNs.length)] ?? 0) / RUN_LENGTH;
  return { frameNs: Math.min(MOST_FRAME_COST_NS, frameNs), startsNs };
}

/** Frames that begin within this time of each other share one interval, so that a replay handles few. */
const BURST_NS = 50_000;

/** The tracer's own time, taken to lie at the start of each burst of frames. What does not fit there is put off. */
export function tracerTimeOf(facts: Facts): Intervals {
  const { frameNs, startsNs } = facts.ofHost(tracerOf);
  const time = new Collector();
  for (let first = 0, endNs = -Infinity; first < startsNs.length && frameNs > 0; ) {
    const next = lowerBound(startsNs, startsNs[first] + BURST_NS);
    endNs = Math.max(startsNs[first], endNs) + (next - first) * frameNs;
    time.add(startsNs[first], endNs);
    first = next;
  }
  return time.build();
}

/** How much of a time is the Python tracer's own, and would not be there without the profiler. */
export function tracerNs(facts: Facts, fromNs: number, toNs: number): number {
  const { frameNs, startsNs } = facts.ofHost(tracerOf);
  return Math.min(toNs - fromNs, frameNs * (lowerBound(startsNs, toNs) - lowerBound(startsNs, fromNs)));
}
