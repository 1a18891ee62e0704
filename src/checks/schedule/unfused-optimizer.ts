import { isLightClass } from "../../graph/fused-edit.js";
import type { TimeWindow } from "../../model/finding.js";
import { formatNs, formatNumber } from "../../model/format.js";
import type { NameTotal } from "../../model/insights.js";
import { KernelClass } from "../../model/kernel-class.js";
import type { Listing } from "../../model/listing.js";
import { lowerBound, NONE } from "../../model/table.js";
import { text } from "../../model/text.js";
import { issuerOf } from "../../rank/device-steps.js";
import type { Edit } from "../../rank/edit.js";
import type { Facts } from "../../rank/facts.js";
import { hostRowsNamed } from "../../rank/host-rows.js";
import { unionOfWindows } from "../../rank/intervals.js";
import { kernelClassesOf } from "../../rank/kernel-class.js";
import { withoutTracerOf } from "../../rank/root-causes.js";
import { lengthNs } from "../../rank/steps.js";
import { sum } from "../../stats/descriptive.js";
import type { Check, Problem } from "../check.js";
import { byName, locationOf, nameTable, perStep, steadyRows, sumNs, worstOf } from "../evidence.js";
import { gpuOnly, hostOperators, launches } from "../needs.js";
import { withArguments } from "../snippets.js";
import { guessed, MIN_SHARE, shrinkBy } from "../worth.js";

interface Figures {
  count: number;
  hostNs: number;
  deviceNs: number;
  optimizer: string;
  fusable: boolean;
  updateCount: number;
  byName: Listing<NameTotal>;
}

/** The classes of `torch.optim` that take `foreach`; of them, Adam and AdamW have long taken `fused`. */
const STEP = /^Optimizer\.step#(Adadelta|Adagrad|Adam|AdamW|Adamax|ASGD|NAdam|RAdam|RMSprop|Rprop|SGD)\.step$/;
const FUSABLE = /^AdamW?$/;
/** Fewer kernels than this in one update are no loop over parameters worth the name. */
const MIN_LOOP_KERNELS = 30;
/** Python still gathers each parameter's state. */
const HOST_KEEP = 0.3;
/** Unfused Adam passes over its tensors about 18 times, and fused Adam 7 times. */
const FUSED_DEVICE_KEEP = 0.5;
/** What a kernel spares by joining a batch: its start-up, and never more than half. */
const BATCHED_GAIN_NS = 1500;

/** One call's update of the parameters. */
interface Update extends TimeWindow {
  row: number;
  kernels: number[];
}

/** A closure runs the whole model within `step`, so the update is what follows the last heavy kernel or backward node. */
function updatesOf(facts: Facts, calls: number[]): Update[] {
  const { profile } = facts;
  const { host, device } = profile;
  const classes = facts.of(kernelClassesOf);
  const updates = calls.map((row) => ({
    row,
    startNs: host.startNs[row],
    endNs: host.startNs[row] + host.durationNs[row],
    kernels: [] as number[],
  }));
  for (let kernel = 0; kernel < device.length; kernel++) {
    const issuer = issuerOf(profile, kernel);
    const update = issuer === NONE ? undefined : updates[lowerBound(calls, issuer + 1) - 1];
    if (!update || host.startNs[issuer] >= update.endNs || classes[kernel] === KernelClass.Memory) continue;
    if (isLightClass(classes[kernel]) && host.thread[issuer] === host.thread[update.row]) update.kernels.push(kernel);
    else if (classes[kernel] !== KernelClass.Communication) {
      update.kernels = [];
      update.startNs = Math.max(update.startNs, host.startNs[issuer] + host.durationNs[issuer]);
    }
  }
  return updates;
}

/** How most of an update's device time is spent. */
function styleOf({ profile: { device, strings } }: Facts, { kernels }: Update): "fused" | "foreach" | "loop" {
  const named = (pattern: RegExp): number[] => {
    const matches = strings.memo((name) => pattern.test(name));
    return kernels.filter((row) => matches(device.name[row]));
  };
  if (named(/Fused|(Adam|SGD|Adagrad)\w*Functor|^triton_|^kOptimizer/).length > 0) return "fused";
  return 2 * sumNs(device, named(/multi_tensor_apply/)) > sumNs(device, kernels) ? "foreach" : "loop";
}

function editOf({ profile: { device } }: Facts, updates: Update[], loops: boolean, fusable: boolean): Edit {
  const rows = updates.flatMap(({ kernels }) => kernels);
  const batched = (row: number): number => Math.min(BATCHED_GAIN_NS, device.durationNs[row] / 2);
  return {
    device: [fusable ? { rows, keep: FUSED_DEVICE_KEEP } : shrinkBy(device, rows, batched)],
    hostTime: loops ? [{ intervals: unionOfWindows(updates), keep: HOST_KEEP }] : [],
  };
}

function runsWithin(facts: Facts, call: number, pattern: RegExp): boolean {
  const { startNs, durationNs } = facts.profile.host;
  return hostRowsNamed(facts, pattern).some((row) => row > call && startNs[row] < startNs[call] + durationNs[call]);
}

function problemsOf(facts: Facts, name: string, calls: number[]): Problem<Figures, "loop" | "foreach">[] {
  const fusable = FUSABLE.test(name);
  // With a sparse gradient, PyTorch goes back to its loop whatever was asked for.
  if (runsWithin(facts, calls[0], /^aten::\w*(sparse|coalesce|_values$)/)) return [];
  if (runsWithin(facts, calls[0], fusable ? /^aten::_fused_/ : /^aten::_(fused|foreach)_/)) return [];
  const updates = updatesOf(facts, calls).filter(({ kernels }) => kernels.length > 0);
  if (updates.length === 0) return [];
  const style = styleOf(facts, updates[0]);
  const kernels = updates.flatMap((update) => update.kernels);
  const loops = style === "loop" && kernels.length >= MIN_LOOP_KERNELS * updates.length;
  if (!loops && !(style === "foreach" && fusable)) return [];

  const hostNs = Math.round(perStep(facts, sum(updates.map(lengthNs))));
  const deviceNs = Math.round(perStep(facts, sumNs(facts.profile.device, kernels)));
  return [
    {
      variant: loops ? "loop" : "foreach",
      subject: name,
      links: ["https://docs.pytorch.org/docs/stable/optim.html#algorithms"],
      evidence: {
        figures: {
          count: kernels.length,
          hostNs,
          deviceNs,
          byName: byName(facts, "device", kernels),
          optimizer: name,
          fusable,
          updateCount: updates.length,
        },
        windows: worstOf(updates),
        location: locationOf(facts, "host", updates[0].row),
      },
      ...guessed({ ...editOf(facts, updates, loops, fusable), after: facts.of(withoutTracerOf) }),
      minSavingShare: MIN_SHARE,
      sparesOperators: true,
    },
  ];
}

export const unfusedOptimizer: Check<Figures, "loop" | "foreach"> = {
  id: "unfused-optimizer",
  section: "schedule",
  name: text("Unfused optimizer", "未融合的优化器"),
  description: text(
    "A `torch.optim` optimizer loops over the parameters on a GPU, or Adam is not fused, and `foreach` or `fused` would win 1% of the step.",
    "`torch.optim` 的优化器在 GPU 上逐个更新参数，或 Adam 未融合，且改用 `foreach` 或 `fused` 可节省 1% 的单步耗时。",
  ),
  variants: ["loop", "foreach"],
  needs: [gpuOnly, hostOperators, launches],
  run({ profile: { host, strings }, facts }) {
    const calls = steadyRows(facts, "host", hostRowsNamed(facts, STEP));
    return [...new Set(calls.map((row) => host.name[row]))].flatMap((name) =>
      problemsOf(
        facts,
        strings.get(name).replace(STEP, "$1"),
        calls.filter((row) => host.name[row] === name),
      ),
    );
  },
  word({ count, hostNs, deviceNs, optimizer: name, fusable, updateCount, byName }, { variant }) {
    const [option, each] = [fusable ? "fused=True" : "foreach=True", formatNumber(count / updateCount)];
    return {
      title:
        variant === "loop"
          ? text(`${name} updates one parameter at a time`, `${name} 逐个更新参数`)
          : text(`${name} passes over the parameters several times`, `${name} 多次遍历全部参数`),
      fix: text(
        `Create the optimizer with \`${option}\` (PyTorch 2).`,
        `创建优化器时传入 \`${option}\`（PyTorch 2）。`,
      ),
      code: withArguments(`torch.optim.${name}(model.parameters(), ${option})`),
      summary: text(
        `Each update launches ${each} kernels. Updates take ${formatNs(hostNs)} of the host's step and ${formatNs(deviceNs)} of the device's.`,
        `每次更新下发 ${each} 个 kernel，每步占用主机 ${formatNs(hostNs)}、设备 ${formatNs(deviceNs)}。`,
      ),
      blocks: nameTable(byName),
    };
  },
};
