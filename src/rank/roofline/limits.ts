// How near some steps come to what the device can do: model FLOP utilisation, and its twin for memory.
import type { DevicePeaks } from "../../model/device-peaks.js";
import type { Limit } from "../../model/insights.js";
import { KernelClass } from "../../model/kernel-class.js";
import { rounded } from "../../model/listing.js";
import { sum } from "../../stats/descriptive.js";
import type { Facts } from "../facts.js";
import { kernelClassesOf } from "../kernel-class.js";
import { stepsOf } from "../steps.js";
import { steadyFlagsOf } from "../work.js";
import { type Rate, ratesOf } from "./rates.js";

/** The time of the kernels that a cost model could be had for. */
function matrixNs(facts: Facts): number {
  const { durationNs } = facts.profile.device;
  const [classes, steady] = [facts.whole.of(kernelClassesOf), facts.of(steadyFlagsOf).device];
  const isMatrix = (row: number): boolean =>
    classes[row] >= KernelClass.Attention && classes[row] <= KernelClass.Matmul;
  return durationNs.reduce((ns, own, row) => ns + (steady[row] && isMatrix(row) ? own : 0), 0);
}

/** Of the steps that `facts` select; null where no operator has a model. What has none counts as no work. */
export function limitOf(facts: Facts, peaks: DevicePeaks | undefined): Limit | null {
  const rates = facts.of(ratesOf).all;
  if (rates.length === 0) return null;
  const { steady, meanNs } = facts.of(stepsOf);
  const perStep = (of: (rate: Rate) => number): number =>
    sum(rates.map((rate) => of(rate) * rate.count)) / steady.length;
  const peakOf = ({ precision }: Rate): number | undefined => (precision && peaks?.tflops[precision]) ?? undefined;
  const bytes = perStep((rate) => rate.bytes);
  // A share over 1 shows that a model does not fit, as where weights are read from cache.
  const shareOf = (leastNs: number): number | null =>
    leastNs > 0 && leastNs <= meanNs ? rounded(leastNs / meanNs) : null;
  const modelledNs = sum(rates.map(({ totalNs }) => totalNs));
  return {
    stepNs: meanNs,
    flops: Math.round(perStep((rate) => rate.flops)),
    bytes: Math.round(bytes),
    computeShare: rates.every(peakOf)
      ? shareOf(
          perStep((rate) => (rate.flops * (1 - rate.recomputedCount / rate.count)) / ((peakOf(rate) as number) * 1e3)),
        )
      : null,
    memoryShare: peaks ? shareOf(bytes / peaks.gbps) : null,
    modelledShare: rounded(Math.min(1, modelledNs / (matrixNs(facts) || modelledNs))),
  };
}
