import { type Batch, requestCountOf, tokenCountOf } from "./batch.js";
import { groupBy } from "./collections.js";
import { type Text, text } from "./text.js";

/** The kind of all steps where they are alike, and else of the most numerous. */
export const PLAIN_KIND = "step";

export interface StepKind {
  /** `step`, `long step`, `shorter step`; for a language model's passes, `prefill`, `decode` or `mixed`. */
  name: string;
  count: number;
  medianNs: number;
  /** Of the time in the steps after warm-up. */
  share: number;
  /** Of passes whose counts the trace tells: the requests in the median one, and the tokens that all get through. */
  requestCount?: number;
  tokensPerSecond?: number;
  /** Of decodes: the time for which a request waits for its next token, and what one more request adds to that. */
  tokenNs?: number;
  furtherRequestNs?: number;
}

interface Timed {
  kind: string | null;
  durationNs: number;
  batch?: Batch;
}

function middleOf(values: number[]): number {
  const ordered = new Float64Array(values).sort();
  return (ordered[(ordered.length - 1) >> 1] + ordered[ordered.length >> 1]) / 2;
}

const sumNs = (steps: readonly Timed[]): number => steps.reduce((ns, step) => ns + step.durationNs, 0);
const medianNsOf = (steps: Timed[]): number => Math.round(middleOf(steps.map(({ durationNs }) => durationNs)));

/** The median time of the decodes with each number of requests, fewest first. */
export function decodesByBatch(steps: readonly Timed[]): { requestCount: number; count: number; medianNs: number }[] {
  const decodes = steps.filter(({ kind, batch }) => kind === "decode" && batch?.decodeRequestCount);
  return [...groupBy(decodes, ({ batch }) => batch?.decodeRequestCount ?? 0)]
    .map(([requestCount, same]) => ({ requestCount, count: same.length, medianNs: medianNsOf(same) }))
    .sort((a, b) => a.requestCount - b.requestCount);
}

/** Batches that differ by less than this factor differ in time mostly by chance. */
const LEAST_SPREAD = 1.5;

/** From the smaller half of the batches to the larger. */
function furtherRequestNs(decodes: Timed[]): number | undefined {
  const sizes = decodesByBatch(decodes);
  const half = sizes.length >> 1;
  if (half === 0 || sizes[sizes.length - 1].requestCount < LEAST_SPREAD * sizes[0].requestCount) return undefined;
  const slopesNs = sizes.slice(0, half).map((small, at) => {
    const large = sizes[sizes.length - half + at];
    return (large.medianNs - small.medianNs) / (large.requestCount - small.requestCount);
  });
  return Math.max(0, Math.round(middleOf(slopesNs)));
}

function passFigures(name: string, passes: Timed[]): Partial<StepKind> {
  if (name === "idle" || !passes.some(({ batch }) => batch)) return {};
  const batches = passes.flatMap(({ batch }) => batch ?? []);
  // How many drafted tokens were accepted is not in a trace.
  const oneEach = name === "decode" && !batches.some(({ speculative }) => speculative);
  const requests = batches.flatMap((batch) => requestCountOf(batch) ?? []);
  const tokens = name !== "decode" ? batches.flatMap((batch) => tokenCountOf(batch) ?? []) : oneEach ? requests : [];
  const perSecond = (tokens.reduce((a, b) => a + b, 0) * 1e9) / sumNs(passes);
  const further = furtherRequestNs(passes);
  return {
    ...(requests.length > 0 && { requestCount: Math.round(middleOf(requests)) }),
    ...(tokens.length === passes.length &&
      Number.isFinite(perSecond) && { tokensPerSecond: Number(perSecond.toPrecision(4)) }),
    ...(oneEach && { tokenNs: medianNsOf(passes) }),
    ...(further !== undefined && { furtherRequestNs: further }),
  };
}

/** Largest share first. Warm-up, which has no kind, is not among them. */
export function stepKindsOf(steps: readonly Timed[]): StepKind[] {
  const steady = steps.filter(({ kind }) => kind !== null);
  return [...groupBy(steady, ({ kind }) => kind as string)]
    .map(([name, members]) => ({
      name,
      count: members.length,
      medianNs: medianNsOf(members),
      share: sumNs(members) / sumNs(steady) || members.length / steady.length,
      ...passFigures(name, members),
    }))
    .sort((a, b) => b.share - a.share);
}

export function kindLabel(name: string): Text {
  if (name === "mixed") return text("mixed step", "混合 step");
  if (name === "idle") return text("idle step", "空转 step");
  return text(
    name,
    name.replace(
      /^(long|short)(er|est)? /,
      (_, length, degree) => `${degree === "er" ? "更" : degree ? "最" : ""}${length === "long" ? "长" : "短"} `,
    ),
  );
}
