import { DeviceKind, HostKind } from "../../model/events.js";
import { formatNs, formatNumber } from "../../model/format.js";
import { NONE, rowsWhere } from "../../model/table.js";
import { text } from "../../model/text.js";
import { issuerOf } from "../../rank/device-steps.js";
import type { Edit } from "../../rank/edit.js";
import type { Facts } from "../../rank/facts.js";
import { hostCount } from "../../rank/host-rows.js";
import { dispatchTimeOf } from "../../rank/idle-causes.js";
import {
  type Intervals,
  intersect,
  longestWindows,
  subtract,
  totalNs,
  unionOfRows,
  unionOfWindows,
} from "../../rank/intervals.js";
import { causeTimesOf, timeOfCause } from "../../rank/ledger.js";
import { modelRunsOf } from "../../rank/model-runs.js";
import { withoutRootCausesOf, withoutRootCausesOrTracerOf } from "../../rank/root-causes.js";
import { steadinessOf, stepsOf } from "../../rank/steps.js";
import { workloadOf } from "../../rank/workload.js";
import type { Check, Context, Problem } from "../check.js";
import { byName, type EventFigures, nameTable, perStep, shareOfStep, sumNs } from "../evidence.js";
import { deviceEvents, launches } from "../needs.js";
import {
  type GraphSettings,
  type GraphVariant,
  graphSettings,
  graphVariants,
  graphWording,
  ungraphedRuns,
} from "../serving/graphs.js";
import { readsBackMidStep, readsOf } from "./device-reads.js";
import { type LaunchVariant, launchRemedy, launchVariants } from "./launch-remedies.js";

interface Figures extends EventFigures {
  meanKernelNs: number;
  stepLaunchCount: number;
  /** For the variants of an engine. */
  graphs?: GraphSettings;
}

type Variant = LaunchVariant | GraphVariant;

const LEAST_SHARE = 0.1;
/** A trace without steps includes its start, when no work is queued yet. */
const LEAST_SHARE_OF_TRACE = 0.15;
/** Fewer kernels than this in a whole profile are no pattern. */
const LEAST_LAUNCHES = 20;
/**
 * The share of the host's time between launches that remains with graphs, and with compilation alone. In real pairs,
 * a graph left 1% of it where it held the whole step, and 10% where it held the model.
 */
const KEEPS = {
  graphs: { cautious: 0.5, likely: 0.1, hopeful: 0.02 },
  compiled: { cautious: 0.7, likely: 0.5, hopeful: 0.3 },
};

const links = {
  pytorch: ["https://docs.pytorch.org/docs/stable/notes/cuda.html#cuda-graphs"],
  onnxruntime: ["https://onnxruntime.ai/docs/execution-providers/CUDA-ExecutionProvider.html"],
  jax: ["https://docs.jax.dev/en/latest/jit-compilation.html"],
  mindspore: undefined,
};

/** torch_npu refuses to capture a graph under the deeper queue, so that is only for jobs whose calls show no graph. */
function onAscend(facts: Facts): LaunchVariant {
  const isEager = hostCount(facts, HostKind.Runtime) > 0 && !facts.of(workloadOf).graphs;
  return isEager ? "ascend-eager" : "ascend";
}

/** `variantOf` is asked only where there is a problem. `within` keeps it to some of the host's time. */
function launchBound(
  { profile, facts }: Context,
  variantOf: () => Variant,
  within?: Intervals,
): Problem<Figures, Variant>[] {
  const { device, host } = profile;
  // What a read costs the host is not for fewer launches to win.
  const all = subtract(facts.whole.of(dispatchTimeOf), unionOfRows(host, facts.of(readsOf)));
  const dispatch = within ? intersect(all, within) : all;
  const byDispatch = intersect(timeOfCause(facts, "dispatch"), dispatch);
  const timeNs = perStep(facts, totalNs(byDispatch));
  const leastShare = facts.of(stepsOf).source === "none" ? LEAST_SHARE_OF_TRACE : LEAST_SHARE;
  // A device that waits for another rank's launches looks busy, while its own host may be hardly faster.
  if (shareOfStep(facts, timeNs + (facts.of(causeTimesOf).communication ?? 0)) < leastShare) return [];
  const isSteady = facts.of(steadinessOf).device;
  const launched = rowsWhere(
    device.length,
    (row) =>
      device.kind[row] !== DeviceKind.Communication && issuerOf(profile, row) !== NONE && isSteady(device.startNs[row]),
  );
  if (launched.filter((row) => device.kind[row] === DeviceKind.Compute).length < LEAST_LAUNCHES) return [];

  const meanNs = Math.round(sumNs(device, launched) / launched.length);
  const variant = variantOf();
  const keeps = variant === "reads-back" ? KEEPS.compiled : KEEPS.graphs;
  const keeping = (keep: number): Edit => ({
    hostTime: [{ intervals: dispatch, keep }],
    after: facts.of(withoutRootCausesOrTracerOf),
  });
  return [
    {
      variant,
      hidden: shareOfStep(facts, timeNs) < leastShare,
      links: variant === "gpu" ? links[facts.of(workloadOf).framework ?? "pytorch"] : undefined,
      evidence: {
        figures: {
          count: launched.length,
          timeNs: Math.round(timeNs),
          meanKernelNs: meanNs,
          stepLaunchCount: perStep(facts, launched.length),
          byName: byName(facts, "device", launched, (row) => host.name[issuerOf(profile, row)]),
        },
        windows: longestWindows(byDispatch),
      },
      edit: keeping(keeps.likely),
      cautious: keeping(keeps.cautious),
      // A second recording with stacks shows the tracer's share as won too.
      hopeful: { ...keeping(keeps.hopeful), after: facts.of(withoutRootCausesOf) },
      basis: variant === "gpu" ? "calibrated" : "assumed",
      minSavingShare: 0.05,
      sparesOperators: true,
    },
  ];
}

async function run(context: Context): Promise<Problem<Figures, Variant>[]> {
  const { facts, profile } = context;
  const { engine, graphs } = facts.of(workloadOf);
  const isAscend = profile.meta.vendor === "ascend";
  // Ascend's profiles do not tie a kernel to its graph.
  if (!engine || (isAscend && graphs) || facts.of(modelRunsOf).length === 0)
    return launchBound(context, () => (isAscend ? onAscend(facts) : readsBackMidStep(facts) ? "reads-back" : "gpu"));
  const problems: Problem<Figures, Variant>[] = [];
  for (const [variant, runs] of ungraphedRuns(facts)) {
    // No graph holds what the engine does between its passes.
    for (const problem of launchBound(context, () => variant, unionOfWindows(runs.map(({ host }) => host)))) {
      problem.evidence.figures.graphs = await graphSettings(context, variant, runs);
      problems.push(problem);
    }
  }
  return problems;
}

export const hostBound: Check<Figures, Variant> = {
  id: "host-bound",
  section: "schedule",
  name: text("Launches hold the device back", "主机侧下发瓶颈"),
  description: text(
    "The device waits for launches for 10% of the step, not counting data loading, garbage collection, compilation and allocation, and 5% can be won back. Without steps, it takes 15% of the trace.",
    "除去数据加载、垃圾回收、编译和内存分配，设备等待下发的时间仍占迭代的 10% 以上，且可节省 5% 以上；没有迭代划分时，需占整段采集的 15%。",
  ),
  variants: [...launchVariants, ...graphVariants],
  alsoFor: ["jax", "onnxruntime"],
  needs: [deviceEvents, launches],
  run,
  word({ timeNs, meanKernelNs, stepLaunchCount, byName, graphs }, { variant, workload, costOf }) {
    const [cost, each] = [costOf(timeNs), formatNumber(stepLaunchCount)];
    return {
      title: text("The host launches work more slowly than the device runs it", "主机下发的速度跟不上设备执行"),
      summary: text(
        `The device waits for its next launch for ${cost.en}. Its ${each} kernels and copies run for ${formatNs(meanKernelNs)} each on average. The profiler itself slows the host, most of all with stacks on.`,
        `设备等待下一次下发的时间为${cost.cn}。${each} 个 kernel 和拷贝平均每个只运行 ${formatNs(meanKernelNs)}。采集本身也会拖慢主机，开启调用栈时尤其明显。`,
      ),
      ...(graphs ? graphWording(variant as GraphVariant, graphs) : launchRemedy(variant as LaunchVariant, workload)),
      blocks: nameTable(byName, { title: text("Device time by what launched it", "按下发来源统计的设备耗时") }),
    };
  },
};
