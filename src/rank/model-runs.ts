// Where in each pass the model's layers run, and how the host launches them.
import { HostRole } from "../dialects/dialect.js";
import { largestBy } from "../model/collections.js";
import type { TimeWindow } from "../model/finding.js";
import { attends, Family, readsWeights } from "../model/kernel-family.js";
import { NONE } from "../model/table.js";
import { launcherOf } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { roleColumn } from "./host-roles.js";
import { kernelFamiliesOf, workIn } from "./pass-parts.js";
import { jointFactsOf } from "./process.js";
import { type Step, stepsOf } from "./steps.js";

export interface ModelRun {
  step: Step;
  /** From the first layer's kernels to the last one's: what prepares the pass, and what samples, lies outside. */
  device: TimeWindow;
  host: TimeWindow;
  thread: number;
  /** Piecewise graphs hold the GEMMs and leave attention out, so there is one for each layer. */
  graphs: "none" | "piecewise" | "full";
}

/** With a graph for each layer there are more launches than this for each GEMM or attention kernel. */
const FULL_GRAPH_SHARE = 0.1;

function runIn(facts: Facts, step: Step): ModelRun[] {
  const { profile } = facts;
  const { device, host } = profile;
  const [families, roles] = [kernelFamiliesOf(facts), roleColumn(facts)];
  const inLayer = (family: number): boolean => attends(family) || (readsWeights(family) && family !== Family.logits);
  const rows = workIn(facts, step).filter((row) => inLayer(families[row]) && launcherOf(profile, row) !== NONE);
  if (rows.length === 0) return [];
  const launches = rows.map((row) => launcherOf(profile, row));
  const first = largestBy(launches, (launch) => -host.startNs[launch]);
  const last = largestBy(launches, (launch) => host.startNs[launch]);
  const replays = launches.some((launch) => roles[launch] === HostRole.GraphLaunch);
  const isFull = new Set(launches).size <= Math.max(1, FULL_GRAPH_SHARE * rows.length);
  const lastRow = rows[rows.length - 1];
  return [
    {
      step,
      device: { startNs: device.startNs[rows[0]], endNs: device.startNs[lastRow] + device.durationNs[lastRow] },
      host: { startNs: host.startNs[first], endNs: host.startNs[last] + host.durationNs[last] },
      thread: host.thread[first],
      graphs: !replays ? "none" : isFull ? "full" : "piecewise",
    },
  ];
}

/** Of the steps after warm-up; none without a device. */
export function modelRunsOf(facts: Facts): ModelRun[] {
  // The layers may be spread over the GPUs of a process.
  const whole = jointFactsOf(facts) ?? facts;
  return facts.profile.device.length > 0 ? facts.of(stepsOf).steady.flatMap((step) => runIn(whole, step)) : [];
}
