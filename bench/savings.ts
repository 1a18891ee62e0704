// Predicted savings beside measured ones, on runs that were recorded before and after a change.
// `npm run bench -- savings [FOLDER]`, where FOLDER holds what bench/record-pairs.py or record-gpu-pairs.py recorded.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { advise, type Change, whatIf } from "../src/index.js";
import { formatNs, formatShare } from "../src/model/format.js";
import { formatRange, type RangeNs } from "../src/model/saving.js";
import { max, median, min } from "../src/stats/descriptive.js";
import { corpus } from "../test/support/corpus-path.js";

/** A finding's id, or a question for `whatif`. */
type Cause = string | Change;

interface Pair {
  name: string;
  cause: Cause;
  before: string[];
  after: string[];
}

const recordedCauses: Record<string, Cause> = {
  "no-workers": "slow-dataloader",
  "too-few-workers": "slow-dataloader",
  "still-too-few-workers": "slow-dataloader",
  "busy-workers": "slow-dataloader",
  "automatic-gc": "gc-pauses",
  "logging-removed": "host-stalls",
  "rarer-checkpoints": "periodic-work",
  "metrics-removed": { target: "metrics" },
  "half-the-work": { target: "evaluate", speedup: 2 },
  "no-communication": { target: "communication" },
  "hidden-communication": { target: "communication" },
  "overlapped-communication": "exposed-communication",
  "tf32-mlp": "fp32-matmul",
  "tf32-encoder": "fp32-matmul",
  "captured-step": "host-bound",
  "reduce-overhead": "host-bound",
  "read-each-norm": "blocking-sync",
  "read-each-layer": "blocking-sync",
  pinned: "pageable-copies",
  "channels-last": "layout-conversions",
  "fused-attention": "unfused-attention",
  "fused-optimizer": "unfused-optimizer",
  "first-workers": "slow-dataloader",
  "more-workers": "slow-dataloader",
  "kv-cache": "no-kv-cache",
  "no-grad": "autograd-in-inference",
  "no-metric": "host-stalls",
  "no-checkpoint": "periodic-work",
  vectorised: "tiny-operators",
  "compiled-chain": "fusible-sequences",
  "padded-vocabulary": "unaligned-shapes",
  "kept-cache": "memory-ops",
  "static-shapes": "op-compile",
  "no-clones": "device-copies",
  "no-anomaly-mode": "anomaly-mode",
  "resnet-channels-last": "layout-conversions",
  "resnet-anomaly-mode": "anomaly-mode",
  "resnet-pinned": "pageable-copies",
  "resnet-graph": "host-bound",
  "vit-tf32": "fp32-matmul",
  "bert-attention": "unfused-attention",
  "llama-attention": "unfused-attention",
  "llama-compiled": "fusible-sequences",
  "gpt2-vocabulary": "unaligned-shapes",
  "bert-padded": "unaligned-shapes",
  "read-between-parts": "blocking-sync",
  "no-collection": "host-stalls",
};

function corpusPairs(): Pair[] {
  const pair = (name: string, cause: Cause, before: string, after: string): Pair => ({
    name,
    cause,
    before: [corpus(before)],
    after: [corpus(after)],
  });
  const captured = (set: string): Pair =>
    pair(set, set, `captured/${set}/before.pt.trace.json.gz`, `captured/${set}/after.pt.trace.json.gz`);
  const fetched = (set: string, cause: Cause): Pair =>
    pair(set, cause, `pairs/${set}/before.json.gz`, `pairs/${set}/after.json.gz`);
  return [
    captured("slow-dataloader"),
    captured("gc-pauses"),
    pair(
      "straggler, rank 2",
      "slow-dataloader",
      "captured/straggler/rank2.pt.trace.json.gz",
      "captured/no-straggler/rank2.pt.trace.json.gz",
    ),
    pair("resnet50", "slow-dataloader", "kineto/resnet50-workers0", "kineto/resnet50-workers4"),
    fetched("cuda-graph", "host-bound"),
    fetched("workers", "slow-dataloader"),
    fetched("cpu-in-loop", "blocking-sync"),
  ].filter(({ before }) => existsSync(before[0]));
}

function recordedPairs(folder: string): Pair[] {
  const names = readdirSync(folder);
  return Object.entries(recordedCauses).flatMap(([name, cause]) => {
    if (!names.includes(name)) return [];
    const files = readdirSync(join(folder, name)).sort();
    const side = (prefix: string): string[] =>
      files.filter((file) => file.startsWith(prefix)).map((file) => join(folder, name, file));
    return [{ name, cause, before: side("before"), after: side("after") }];
  });
}

interface Prediction {
  stepNs: number;
  savingNs: number | null;
  /** `whatif` gives none. */
  savingRangeNs?: RangeNs | null;
}

async function predict(path: string, cause: Cause): Promise<Prediction> {
  if (typeof cause !== "string") return whatIf(path, [cause]);
  const { stepNs, findings } = await advise(path);
  const { savingNs = null, savingRangeNs = null } = findings.find(({ check }) => check === cause) ?? {};
  return { stepNs, savingNs, savingRangeNs };
}

/** A prediction within this share of the measured saving is close. */
const CLOSE = 0.25;
/** Where nothing is predicted, a measured saving under this share of the step agrees with that. */
const NO_GAIN_SHARE = 0.05;

interface Outcome {
  row: Record<string, string>;
  isClose: boolean;
  /** Null without a range. */
  isInside: boolean | null;
  width: number | null;
}

async function outcomeOf({ name, cause, before, after }: Pair): Promise<Outcome> {
  const predictions = await Promise.all(before.map((path) => predict(path, cause)));
  const afters = await Promise.all(after.map((path) => advise(path)));
  // Each run is set against the one that followed it.
  const savingsNs = predictions.map(({ stepNs }, turn) => stepNs - afters[turn].stepNs);
  const middle = (of: (prediction: Prediction) => number | null | undefined): number =>
    median(predictions.map((prediction) => of(prediction) ?? 0));
  const [stepNs, predictedNs] = [middle((one) => one.stepNs), middle((one) => one.savingNs)];
  const measuredNs = median(savingsNs);
  const rangeNs: RangeNs = [middle((one) => one.savingRangeNs?.[0]), middle((one) => one.savingRangeNs?.[1])];
  const isNone = predictedNs < NO_GAIN_SHARE * stepNs && measuredNs < NO_GAIN_SHARE * stepNs;
  const isInside = rangeNs[1] > 0 ? rangeNs[0] <= measuredNs && measuredNs <= rangeNs[1] : null;
  return {
    row: {
      pair: name,
      step: formatNs(stepNs),
      predicted: formatNs(predictedNs),
      range: isInside === null ? "" : formatRange(rangeNs),
      measured: formatNs(measuredNs),
      rounds: before.length > 1 ? `${formatNs(min(savingsNs))} to ${formatNs(max(savingsNs))}` : "",
      error: isNone ? "no gain in either" : formatShare(predictedNs / measuredNs - 1),
      inside: isInside === null ? "" : isInside ? "yes" : "no",
    },
    isClose: isNone || Math.abs(predictedNs - measuredNs) <= CLOSE * measuredNs,
    isInside,
    width: isInside === null ? null : rangeNs[1] / rangeNs[0],
  };
}

const [folder] = process.argv.slice(2);
const outcomes: Outcome[] = [];
for (const pair of [...corpusPairs(), ...(folder ? recordedPairs(folder) : [])]) outcomes.push(await outcomeOf(pair));
console.table(outcomes.map(({ row }) => row));
const widths = outcomes.flatMap(({ width }) => width ?? []);
console.log(
  `Within ${formatShare(CLOSE)}: ${outcomes.filter(({ isClose }) => isClose).length} of ${outcomes.length}.`,
  `Inside the range: ${outcomes.filter(({ isInside }) => isInside).length} of ${widths.length}.`,
  `The median range spans a factor of ${median(widths).toFixed(2)}.`,
);
