import { pytorchNames } from "../../dialects/pytorch.js";
import { formatNumber } from "../../model/format.js";
import { text } from "../../model/text.js";
import { recordingRowsOf } from "../../rank/autograd.js";
import type { Edit } from "../../rank/edit.js";
import { hostRowsNamed } from "../../rank/host-rows.js";
import { workloadOf } from "../../rank/workload.js";
import type { Check } from "../check.js";
import { mainLocation, perStep, steadyRows } from "../evidence.js";
import { hostOperators } from "../needs.js";
import { ownModel } from "../workload.js";
import { MIN_SHARE, shrinkBy } from "../worth.js";

interface Figures {
  stepNodeCount: number;
}

/** Fewer nodes in all are a stray parameter, and no model. */
const LEAST_NODES = 10;
/** What making a node, and saving its inputs, costs the host. */
const NODE_NS = { cautious: 1000, usual: 3000, hopeful: 8000 };

export const autogradInInference: Check<Figures> = {
  id: "autograd-in-inference",
  section: "schedule",
  name: text("Autograd in inference", "推理时开启了 autograd"),
  description: text(
    "Ten operators or more record themselves for a backward pass, and the profile has no backward pass and no optimizer. Not a single pass with dropout or a loss.",
    "有 10 个及以上的算子为反向传播做了记录，而性能数据中既没有反向传播，也没有优化器。带 dropout 或损失函数的单次前向不在此列。",
  ),
  needs: [ownModel, hostOperators],
  run({ profile: { host }, facts }) {
    const { task, parallelism, loops } = facts.of(workloadOf);
    // These wrap a model for training, so its backward pass lies outside the recording.
    if (task !== "inference" || parallelism.includes("ddp") || parallelism.includes("fsdp")) return [];
    // Alone, a pass with dropout or a loss may as well be the first half of a step of training.
    if (!loops && hostRowsNamed(facts, pytorchNames.ofTraining).length > 0) return [];
    const rows = steadyRows(facts, "host", facts.of(recordingRowsOf));
    if (rows.length < LEAST_NODES) return [];
    const less = (nodeNs: number): Edit => ({ host: [shrinkBy(host, rows, () => nodeNs)] });
    return [
      {
        links: ["https://docs.pytorch.org/docs/stable/notes/autograd.html#locally-disabling-gradient-computation"],
        evidence: {
          figures: { stepNodeCount: perStep(facts, rows.length) },
          location: mainLocation(facts, "host", rows),
        },
        edit: less(NODE_NS.usual),
        cautious: less(NODE_NS.cautious),
        hopeful: less(NODE_NS.hopeful),
        sparesOperators: true,
        minSavingShare: MIN_SHARE,
        // The memory comes back whatever the time does.
        staysUnpriced: true,
      },
    ];
  },
  word({ stepNodeCount }, { workload }) {
    const count = formatNumber(stepNodeCount);
    const each = workload.loops ? text(" in each step", "每步") : text("", "");
    return {
      title: text("Autograd records a backward pass that never runs", "autograd 在为从未执行的反向传播做记录"),
      fix: text(
        "Unless a backward pass follows outside this recording, turn gradients off. `model.eval()` does not do that. It also frees the activations, which leaves room for a larger batch.",
        "除非反向传播发生在本次采集之外，否则请关闭梯度；`model.eval()` 并不会关闭它。这还会释放激活值，为更大的 batch 腾出空间。",
      ),
      code: "with torch.no_grad():\n    outputs = model(inputs)",
      summary: text(
        `${count} operators${each.en} add a node to autograd's graph.`,
        `${each.cn}有 ${count} 个算子向 autograd 图中添加了节点。`,
      ),
    };
  },
};
