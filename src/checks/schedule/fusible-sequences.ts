import { fusedEdit } from "../../graph/fused-edit.js";
import { inputShapesOf, type KernelSequence, repeatedSequences } from "../../graph/sequences.js";
import type { TableBlock } from "../../model/blocks.js";
import { formatNumber } from "../../model/format.js";
import { type Listing, listing, tableOf } from "../../model/listing.js";
import type { Profile } from "../../model/profile.js";
import { NONE } from "../../model/table.js";
import { shapesText } from "../../model/tensors.js";
import { type Text, text } from "../../model/text.js";
import type { Workload } from "../../model/workload.js";
import { type Edit, withGain } from "../../rank/edit.js";
import type { Facts } from "../../rank/facts.js";
import { withoutTracerOf } from "../../rank/root-causes.js";
import { steadinessOf } from "../../rank/steps.js";
import type { Check, Need, Problem } from "../check.js";
import { locationOf, perStep, sourceColumn, sumNs } from "../evidence.js";
import { deviceEvents, kernelDetails, shapes } from "../needs.js";
import { ownModel } from "../workload.js";
import { guessed } from "../worth.js";

interface Figures {
  sequenceCount: number;
  count: number;
  kernelCount: number;
  timeNs: number;
  sequences: Listing<{
    operators: string[];
    shapes: string;
    count: number;
    totalNs: number;
    spanNs: number;
    bound: "host" | "memory";
    location: string | null;
  }>;
}

/** Rewriting a model is real work: a smaller gain is not worth the advice. */
const MIN_SAVING_SHARE = 0.01;
/** Below this share of busy time, a sequence waits for its launches rather than for memory. */
const HOST_BOUND_SHARE = 0.4;
const LISTED = 10;

interface Measured extends KernelSequence {
  kernelNs: number;
  spanNs: number;
}

const kernelShapes: Need = (context) => (context.profile.meta.vendor === "ascend" ? kernelDetails : shapes)(context);

function endOf({ device }: Profile, run: number[]): number {
  const last = run[run.length - 1];
  return device.startNs[last] + device.durationNs[last];
}

/** The occurrences after warm-up, with their times. */
function measure(facts: Facts, sequence: KernelSequence): Measured {
  const { profile } = facts;
  const { startNs } = profile.device;
  const isSteady = facts.of(steadinessOf).device;
  const runs = sequence.runs.filter(([first]) => isSteady(startNs[first]));
  return {
    runs,
    kernelNs: runs.reduce((total, run) => total + sumNs(profile.device, run), 0),
    spanNs: runs.reduce((total, run) => total + endOf(profile, run) - startNs[run[0]], 0),
  };
}

/** Every kernel of each run but the one that is longest over all runs. */
function absorbedRows({ device }: Profile, sequences: Measured[]): number[] {
  const absorbed: number[] = [];
  for (const { runs } of sequences) {
    const totals = runs[0].map((_, place) => runs.reduce((total, run) => total + device.durationNs[run[place]], 0));
    const longest = totals.indexOf(Math.max(...totals));
    for (const run of runs) {
      for (let place = 0; place < run.length; place++) if (place !== longest) absorbed.push(run[place]);
    }
  }
  return absorbed;
}

/** What the user wrote (`aten::mul`) says more than a GPU kernel's name. */
function operatorName({ device, host, kernelDetails, strings }: Profile, row: number): string {
  const own = device.detail[row] === NONE ? host.name[device.operator[row]] : kernelDetails.opType[device.detail[row]];
  return strings.get(own || device.name[row]);
}

function listed(facts: Facts, sequences: Measured[]): Figures["sequences"] {
  const { profile } = facts;
  return listing(sequences, LISTED, ({ runs, kernelNs, spanNs }) => ({
    operators: runs[0].map((row) => operatorName(profile, row)),
    shapes: shapesText(profile.strings.get(inputShapesOf(profile, runs[0][0]))),
    count: runs.length,
    totalNs: kernelNs,
    spanNs,
    bound: kernelNs < HOST_BOUND_SHARE * spanNs ? "host" : "memory",
    location: locationOf(facts, "device", runs[0][0]) ?? null,
  }));
}

function sequenceTable(sequences: Figures["sequences"]): TableBlock[] {
  return tableOf(
    sequences,
    {
      operators: { label: text("Operators", "算子"), cell: ({ operators }) => operators.join(" > ") },
      shapes: text("Inputs of the first", "首个算子的输入"),
      count: text("Count", "次数"),
      totalNs: text("Kernel time", "kernel 耗时"),
      spanNs: text("With gaps", "含空隙耗时"),
      bound: {
        label: text("Bound by", "瓶颈"),
        cell: ({ bound }) => (bound === "host" ? text("Host", "主机下发") : text("Memory", "访存")),
      },
      ...sourceColumn,
    },
    text("Repeated sequences", "重复的算子序列"),
  );
}

function fixFor({ vendor, framework, compiled }: Workload): Text {
  if (vendor === "ascend") {
    const fused = framework === "pytorch" ? " torch_npu " : " ";
    return text(
      `Replace the listed sequences with fused${fused}operators, or run them in graph mode.`,
      `用${fused.trim() && `${fused}的`}融合算子替换所列序列，或以图模式运行它们。`,
    );
  }
  return compiled
    ? text(
        "These sequences run outside the job's compiled regions. Bring them inside, or use a library's fused kernels.",
        "这些序列在已编译的区域之外运行。请把它们纳入其中，或改用库中的融合 kernel。",
      )
    : text(
        "Compile the code around the listed sequences with `torch.compile`, or use a library's fused kernels.",
        "用 `torch.compile` 编译所列序列所在的代码，或改用库中的融合 kernel。",
      );
}

/** On a GPU, the compiler makes one pass of a whole chain, and reads again only the operands that are new. */
const COMPILED_GAINS = { cautious: 0.75, likely: 1.25, hopeful: 1.5 };

function formsOf(facts: Facts, absorbed: number[]): Pick<Problem, "edit" | "cautious" | "hopeful"> {
  const fused = { ...fusedEdit(facts, absorbed), after: facts.of(withoutTracerOf) };
  const forms = guessed(fused);
  if (facts.profile.meta.vendor === "ascend") return forms;
  const onDevice = (form: Edit, gain: number): Edit => ({ ...form, device: withGain(fused, gain).device });
  return {
    edit: onDevice(forms.edit, COMPILED_GAINS.likely),
    cautious: onDevice(forms.cautious, COMPILED_GAINS.cautious),
    hopeful: onDevice(forms.hopeful, COMPILED_GAINS.hopeful),
  };
}

export const fusibleSequences: Check<Figures> = {
  id: "fusible-sequences",
  section: "schedule",
  name: text("Fusible kernel sequences", "可融合的算子序列"),
  description: text(
    "Runs of 3 to 10 elementwise, reduction or layout kernels repeat more than 5 times with the same shapes, and fusing them wins 1% of the step.",
    "3 到 10 个逐元素、归约或搬运算子以相同形状重复出现 5 次以上，且融合后可节省 1% 的单步耗时。",
  ),
  needs: [ownModel, deviceEvents, kernelShapes],
  run({ profile, facts, graph }) {
    // Where a graph knows the kernels, graph-fusion has the true data flow.
    const sequences = repeatedSequences(facts, (name) => graph?.hasNode(name) ?? false)
      .map((sequence) => measure(facts, sequence))
      .filter(({ runs }) => runs.length > 0)
      .sort((a, b) => b.spanNs - a.spanNs);
    if (sequences.length === 0) return [];

    const total = (of: (sequence: Measured) => number): number => sequences.reduce((sum, each) => sum + of(each), 0);
    const count = total(({ runs }) => runs.length);
    const kernelCount = total(({ runs }) => runs.length * runs[0].length);
    const timeNs = perStep(
      facts,
      total(({ kernelNs }) => kernelNs),
    );
    return [
      {
        evidence: {
          figures: {
            sequenceCount: sequences.length,
            count,
            kernelCount,
            timeNs,
            sequences: listed(facts, sequences),
          },
          windows: sequences
            .slice(0, 5)
            .map(({ runs: [run] }) => ({ startNs: profile.device.startNs[run[0]], endNs: endOf(profile, run) })),
          location: locationOf(facts, "device", sequences[0].runs[0][0]),
        },
        ...formsOf(facts, absorbedRows(profile, sequences)),
        minSavingShare: MIN_SAVING_SHARE,
        sparesOperators: true,
      },
    ];
  },
  word({ count, kernelCount, timeNs, sequences }, { workload, costOf }) {
    const cost = costOf(timeNs);
    const [runs, kernels] = [count, kernelCount].map(formatNumber);
    return {
      title: text("Repeated runs of small kernels could be fused", "重复出现的小算子序列可以融合"),
      fix: fixFor(workload),
      summary: text(
        `${kernels} kernels in ${runs} runs take ${cost.en}. Their order and shapes suggest that each reads the result of the one before.`,
        `${runs} 段序列中的 ${kernels} 个 kernel 耗时${cost.cn}。从顺序和形状推断，每个 kernel 都读取前一个的结果。`,
      ),
      blocks: sequenceTable(sequences),
    };
  },
};
