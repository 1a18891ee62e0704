import { HostRole } from "../../dialects/dialect.js";
import { pytorchNames } from "../../dialects/pytorch.js";
import { groupBy } from "../../model/collections.js";
import { formatNs, formatNumber } from "../../model/format.js";
import { lowerBound } from "../../model/table.js";
import { firstInputElements } from "../../model/tensors.js";
import { text } from "../../model/text.js";
import type { Edit } from "../../rank/edit.js";
import type { Facts } from "../../rank/facts.js";
import { rowsInRole } from "../../rank/host-roles.js";
import { hostRowsNamed } from "../../rank/host-rows.js";
import { unionOfWindows } from "../../rank/intervals.js";
import { workloadOf } from "../../rank/workload.js";
import { median, quantile } from "../../stats/descriptive.js";
import type { Check } from "../check.js";
import {
  type EventFigures,
  eventEvidence,
  mainLocation,
  nameTable,
  perStep,
  type Side,
  steadyRows,
} from "../evidence.js";
import { communication, hostOperators } from "../needs.js";
import { ownModel } from "../workload.js";
import { shrinkBy } from "../worth.js";
import { allReducesOf, reducesGradient, transfersOf } from "./gradient-calls.js";

interface Figures extends EventFigures {
  stepCallCount: number;
  medianNs: number;
}
type Variant = "in-a-row" | "in-backward";

const LEAST_CALLS = 50;
/** Unless it is known to be small, a transfer that takes longer than this is bound by its size, as a full bucket's is. */
const LATENCY_NS = { device: 200_000, host: 2_000_000 };
/** The quantile of the calls' lengths that is taken for their fixed cost. */
const FIXED = { cautious: 0.02, usual: 0.25, hopeful: 0.75 };

/** A transfer of no more elements than this is all latency, however slow the network. */
const FEW_ELEMENTS = 65_536;

/** Whether most transfers are known to be small. */
function areSmall({ profile: { host, collectives, strings } }: Facts, side: Side, rows: number[]): boolean {
  const elementsIn = strings.memo(firstInputElements);
  const byKernel = new Map(Array.from(collectives.device, (row, at) => [row, collectives.inputElements[at]]));
  const counts = rows.map((row) => (side === "host" ? elementsIn(host.shapes[row]) : (byKernel.get(row) ?? 0)));
  return 2 * counts.filter((count) => count > 0 && count <= FEW_ELEMENTS).length > rows.length;
}

/** Long runs of calls with no layer and no backward pass between them. Tensor parallelism has one after each layer. */
function runsOf(facts: Facts, calls: number[]): number[][] {
  const [layers, nodes] = [hostRowsNamed(facts, pytorchNames.layer), rowsInRole(facts, HostRole.Backward)];
  const runs = groupBy(calls, (call) => lowerBound(layers, call) + lowerBound(nodes, call));
  return layers.length === 0 ? [] : [...runs.values()].filter((run) => run.length >= LEAST_CALLS);
}

export const unbucketedCollectives: Check<Figures, Variant> = {
  id: "unbucketed-collectives",
  section: "communication",
  name: text("One all-reduce for each tensor", "逐张量 all-reduce"),
  description: text(
    "50 short all-reduces or more follow each other with no layer between them, or start from the gradients of one backward pass, and 2% of the step can be won back.",
    "50 次及以上的短 all-reduce 连续发生且其间没有网络层，或由同一次反向传播的梯度逐个发起，且可节省迭代的 2% 以上。",
  ),
  variants: ["in-a-row", "in-backward"],
  needs: [ownModel, communication, hostOperators],
  run({ profile, facts }) {
    const { host } = profile;
    const all = steadyRows(facts, "host", facts.of(allReducesOf));
    if (all.length < LEAST_CALLS || facts.of(workloadOf).task !== "training") return [];
    const runs = runsOf(facts, all);
    const passes = [
      ...hostRowsNamed(facts, pytorchNames.parallelForward),
      ...rowsInRole(facts, HostRole.Optimizer),
    ].sort((a, b) => a - b);
    const hooked = [
      ...groupBy(
        all.filter((call) => reducesGradient(facts, call)),
        (call) => lowerBound(passes, call),
      ).values(),
    ];
    const calls = (runs.length > 0 ? runs : hooked.filter((pass) => pass.length >= LEAST_CALLS)).flat();
    const { side, rows } = transfersOf(facts, calls);
    const events = profile[side];
    const lengthsNs = rows.map((row) => events.durationNs[row]);
    const stepCallCount = perStep(facts, calls.length);
    const mostLatencyNs = areSmall(facts, side, rows) ? Infinity : LATENCY_NS[side];
    if (rows.length === 0 || stepCallCount < LEAST_CALLS / 2 || quantile(lengthsNs, FIXED.usual) > mostLatencyNs)
      return [];

    const periodsNs = runs.flatMap((run) => run.slice(1).map((call, at) => host.startNs[call] - host.startNs[run[at]]));
    function bucketed(fixed: number): Edit {
      const [latencyNs, periodNs] = [Math.min(mostLatencyNs, quantile(lengthsNs, fixed)), quantile(periodsNs, fixed)];
      const transfers = shrinkBy(events, rows, () => latencyNs);
      const rounds = runs.flatMap((run) =>
        run.slice(1).map((call, at) => ({
          startNs: host.startNs[run[at]],
          endNs: Math.min(host.startNs[call], host.startNs[run[at]] + periodNs),
        })),
      );
      return {
        host: [{ rows: calls, keep: 0 }, ...(side === "host" ? [transfers] : [])],
        hostTime: [{ intervals: unionOfWindows(rounds), keep: 0 }],
        device: side === "device" ? [transfers] : [],
      };
    }
    const { figures, windows } = eventEvidence(facts, side, rows);
    return [
      {
        variant: runs.length > 0 ? "in-a-row" : "in-backward",
        evidence: {
          figures: { ...figures, stepCallCount, medianNs: median(lengthsNs) },
          windows,
          location: mainLocation(facts, "host", calls),
        },
        edit: bucketed(FIXED.usual),
        cautious: bucketed(FIXED.cautious),
        hopeful: bucketed(FIXED.hopeful),
        minSavingShare: 0.02,
      },
    ];
  },
  word({ timeNs, stepCallCount, medianNs, byName }, { costOf, variant, workload }) {
    const [cost, count, each] = [costOf(timeNs), formatNumber(stepCallCount), formatNs(medianNs)];
    const byHand = text(
      "Join the tensors into a few flat buffers, and reduce each once.",
      "请把这些张量合并成少数几个连续的缓冲区，每个只规约一次。",
    );
    const fix = workload.parallelism.includes("ddp")
      ? variant === "in-backward"
        ? text("Raise DDP's `bucket_cap_mb`, whose default is 25.", "请调大 DDP 的 `bucket_cap_mb`（默认为 25）。")
        : byHand
      : text(
          `${byHand.en} For gradients, \`DistributedDataParallel\` does that, and overlaps it with the backward pass.`,
          `${byHand.cn}对于梯度，\`DistributedDataParallel\` 会自动完成这件事，并使其与反向传播重叠。`,
        );
    return {
      title: text("Tensors are reduced one by one, not in buckets", "张量被逐个规约，没有分桶"),
      fix,
      summary: text(
        `A step has ${count} such all-reduces, of ${each} at the median. They take ${cost.en}.`,
        `每步有 ${count} 次这样的 all-reduce，中位耗时 ${each}，共耗时${cost.cn}。`,
      ),
      blocks: nameTable(byName),
    };
  },
};
