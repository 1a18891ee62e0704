import { deviceDialectOf } from "../dialects/index.js";
import { type CauseGroup, groupNs, groupOf } from "../model/causes.js";
import { compact } from "../model/columns.js";
import { isKernel } from "../model/events.js";
import type { TimeWindow } from "../model/finding.js";
import type { Breakdown, Overall, StepSummary } from "../model/report.js";
import { sum } from "../stats/descriptive.js";
import { busyOf } from "./busy.js";
import type { Facts } from "./facts.js";
import type { Intervals } from "./intervals.js";
import { coveredNs, intersect, unionOfWindows } from "./intervals.js";
import { causeTimesOf, timeByStep } from "./ledger.js";
import { lossesOf } from "./lost-records.js";
import { stepMarksOf } from "./step-marks.js";
import { stepsOf } from "./steps.js";

function breakdownOf(timeNs: (group: CauseGroup) => number): Breakdown {
  const computeNs = timeNs("compute");
  const exposedCommunicationNs = timeNs("communication");
  const exposedMemoryNs = timeNs("memory");
  const idleNs = timeNs("idle");
  return {
    spanNs: computeNs + exposedCommunicationNs + exposedMemoryNs + idleNs,
    computeNs,
    exposedCommunicationNs,
    exposedMemoryNs,
    idleNs,
  };
}

/** The device's time in a window, whatever the steps, less what was not recorded. */
function deviceTime(facts: Facts, { startNs, endNs }: TimeWindow): Breakdown {
  const { compute, exposedCommunication, exposedMemory, all } = facts.of(busyOf);
  const busy = { compute, communication: exposedCommunication, memory: exposedMemory };
  const lostNs =
    facts.of(stepsOf).unrecordedNs > 0
      ? (time: Intervals) => coveredNs(intersect(time, facts.of(lossesOf).time), startNs, endNs)
      : () => 0;
  const recordedNs = (time: Intervals): number => coveredNs(time, startNs, endNs) - lostNs(time);
  return breakdownOf((group) =>
    group === "idle" ? recordedNs(unionOfWindows([{ startNs, endNs }])) - recordedNs(all) : recordedNs(busy[group]),
  );
}

export function overallOf(facts: Facts): Overall {
  const { device, kernelsKnown, recordedSteps } = facts.profile;
  const stepCount = recordedSteps.length || facts.of(stepMarksOf).length;
  if (!kernelsKnown) {
    const whole = breakdownOf((group) => sum(timeByStep(facts, (cause) => groupOf(cause) === group)));
    return { kernelCount: null, kernelTimeNs: null, stepCount, ...whole };
  }
  let kernelCount = 0;
  let kernelTimeNs = 0;
  for (let row = 0; row < device.length; row++) {
    if (!isKernel(device.kind[row])) continue;
    kernelCount++;
    kernelTimeNs += device.durationNs[row];
  }
  return {
    kernelCount,
    kernelTimeNs,
    stepCount,
    ...deviceTime(facts, facts.of(busyOf).span ?? { startNs: 0, endNs: 0 }),
  };
}

export function stepSummariesOf(facts: Facts): StepSummary[] {
  const timesOf = (group: CauseGroup): Float64Array => timeByStep(facts, (cause) => groupOf(cause) === group);
  const times = {
    compute: timesOf("compute"),
    communication: timesOf("communication"),
    memory: timesOf("memory"),
    idle: timesOf("idle"),
  };
  const asVendor = deviceDialectOf(facts.profile).summarisesSteps && facts.profile.device.length > 0;
  return facts.of(stepsOf).all.map(({ number, startNs, durationNs, warmup, kind, batch, device }, index) => {
    const { spanNs, computeNs, exposedCommunicationNs, exposedMemoryNs, idleNs } = asVendor
      ? deviceTime(facts, device)
      : breakdownOf((group) => compact(times[group][index]));
    // Spread objects take twice the memory.
    const summary: StepSummary = {
      number,
      startNs,
      durationNs,
      warmup,
      kind,
      spanNs,
      computeNs,
      exposedCommunicationNs,
      exposedMemoryNs,
      idleNs,
    };
    if (batch) summary.batch = batch;
    return summary;
  });
}

/** The mean step after warm-up. */
export function steadyBreakdownOf(facts: Facts): Breakdown {
  return breakdownOf((group) => groupNs(facts.of(causeTimesOf), group));
}
