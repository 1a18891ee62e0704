import { pytorchNames } from "../../dialects/pytorch.js";
import { formatNumber } from "../../model/format.js";
import { text } from "../../model/text.js";
import { recordingRowsOf } from "../../rank/autograd.js";
import type { Edit } from "../../rank/edit.js";
import { hostRowsNamed } from "../../rank/host-rows.js";
import { unionOfRows } from "../../rank/intervals.js";
import { withoutRootCausesOrTracerOf } from "../../rank/root-causes.js";
import { launchedIn, selfTimesOf } from "../../rank/work.js";
import type { Check } from "../check.js";
import { perStep, steadyRows, sumNs, worstWindows } from "../evidence.js";
import { hostOperators } from "../needs.js";
import { MIN_SHARE, shrinkBy } from "../worth.js";

interface Figures {
  stepTestCount: number;
  timeNs: number;
}

/** An operator keeps the Python stack for each node that it records, which takes up to this much of its own time. */
const STACK_NS = { usual: 200_000, hopeful: 600_000 };

export const anomalyMode: Check<Figures> = {
  id: "anomaly-mode",
  section: "schedule",
  name: text("Autograd's anomaly detection", "autograd 异常检测"),
  description: text(
    "Autograd tests each gradient for NaN, as it does under `set_detect_anomaly(True)`.",
    "autograd 对每个梯度都做 NaN 检查，即开启了 `set_detect_anomaly(True)`。",
  ),
  needs: [hostOperators],
  run({ profile: { host, strings }, facts }) {
    // A node's own operators lie one level deeper.
    const isEngine = strings.memo((name) => pytorchNames.engineCall.test(name));
    const byAutograd = (names: RegExp): number[] =>
      hostRowsNamed(facts, names).filter((row) => isEngine(host.name[host.parent[row]] ?? 0));
    const tests = steadyRows(facts, "host", byAutograd(pytorchNames.anomalyVerdict));
    if (tests.length === 0) return [];
    const rows = byAutograd(pytorchNames.anomalyTest);
    const untested = {
      host: [{ rows, keep: 0 }],
      unblock: rows,
      device: [{ rows: launchedIn(facts, unionOfRows(host, rows)), keep: 0 }],
      after: facts.of(withoutRootCausesOrTracerOf),
    };
    const selfNs = facts.of(selfTimesOf);
    const turnedOff = (stackNs: number): Edit => ({
      ...untested,
      host: [...untested.host, shrinkBy(host, facts.of(recordingRowsOf), (row) => Math.min(stackNs, selfNs[row]))],
    });
    const timeNs = Math.round(perStep(facts, sumNs(host, steadyRows(facts, "host", rows))));
    return [
      {
        links: ["https://docs.pytorch.org/docs/stable/autograd.html#debugging-and-anomaly-detection"],
        evidence: {
          figures: { stepTestCount: perStep(facts, tests.length), timeNs },
          windows: worstWindows(host, rows),
        },
        edit: turnedOff(STACK_NS.usual),
        cautious: untested,
        sparesOperators: true,
        hopeful: turnedOff(STACK_NS.hopeful),
        minSavingShare: MIN_SHARE,
      },
    ];
  },
  word({ stepTestCount, timeNs }, { costOf, workload }) {
    const [count, cost] = [formatNumber(stepTestCount), costOf(timeNs)];
    const setting = workload.libraries.includes("lightning")
      ? "`Trainer(detect_anomaly=True)`"
      : "`torch.autograd.set_detect_anomaly(True)`";
    return {
      title: text("Autograd's anomaly detection is on", "autograd 的异常检测处于开启状态"),
      fix: text(
        `Remove ${setting}, or the \`detect_anomaly()\` block. It is meant for finding a NaN, and changes no result.`,
        `请去掉 ${setting} 或 \`detect_anomaly()\` 代码块。它只用于排查 NaN，不影响计算结果。`,
      ),
      summary: text(
        `${count} gradients in each step are tested for NaN, which takes ${cost.en}. The forward pass also keeps a stack for each operator.`,
        `每步有 ${count} 个梯度被检查是否为 NaN，耗时${cost.cn}。前向计算还会为每个算子保存调用栈。`,
      ),
    };
  },
};
