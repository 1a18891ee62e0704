import { HostRole } from "../../dialects/dialect.js";
import { pytorchNames } from "../../dialects/pytorch.js";
import { DeviceKind } from "../../model/events.js";
import type { TimeWindow } from "../../model/finding.js";
import { formatNumber } from "../../model/format.js";
import { KernelClass } from "../../model/kernel-class.js";
import { elementCount, firstInputElements, parseShapes } from "../../model/tensors.js";
import { text } from "../../model/text.js";
import type { Edit } from "../../rank/edit.js";
import type { Facts } from "../../rank/facts.js";
import { rowsInRole } from "../../rank/host-roles.js";
import { coveredNs, unionOfWindows } from "../../rank/intervals.js";
import { kernelClassesOf } from "../../rank/kernel-class.js";
import { sourceOf } from "../../rank/source.js";
import { launchedIn, outermostOperatorsOf } from "../../rank/work.js";
import { workloadOf } from "../../rank/workload.js";
import { max, mean } from "../../stats/descriptive.js";
import type { Check } from "../check.js";
import { hostOperators, shapes } from "../needs.js";
import { withArguments } from "../snippets.js";
import { ownModel } from "../workload.js";
import { MIN_SHARE, shrinkBy } from "../worth.js";

interface Figures {
  /** The passes whose input is one token longer than the one before. */
  count: number;
  shortestLength: number;
  longestLength: number;
}

interface Pass extends TimeWindow {
  row: number;
  batch: number;
  length: number;
}

/** Inputs that are sorted by length may grow by one a few times in a row. */
const LEAST_GROWTHS = 4;
/** What no cache takes from a kernel or an operator; and the tokens up to which a matmul only reads its weights. */
const FLOORS = { device: { leastNs: 3000, freeTokens: 128 }, host: { leastNs: 10_000, freeTokens: 8 } };
/** The cautious and hopeful forms have floors this many times as high, and as low. */
const SPREAD = 3;

/** The look-ups in the largest table. Positions have a smaller one, and may grow under a cache too. */
function passesOf(facts: Facts): Pass[] {
  const { host, strings } = facts.profile;
  const shapesOf = strings.memo(parseShapes);
  const elementsIn = strings.memo(firstInputElements);
  const sizeOf = (row: number): number => elementsIn(host.shapes[row]);
  const lookUps = rowsInRole(facts, HostRole.Embedding);
  const largest = max(lookUps.map(sizeOf));
  const rows = lookUps.filter((row) => sizeOf(row) === largest);
  return rows.map((row, at) => {
    const tokens = shapesOf(host.shapes[row])[1] ?? [];
    const before = shapesOf(host.shapes[rows[at - 1]] ?? 0)[1] ?? [];
    // Some models put the sequence first.
    const axis = tokens.length === 2 && tokens[0] === before[0] + 1 && tokens[1] === before[1] ? 0 : tokens.length - 1;
    const length = tokens[axis] ?? 0;
    const startNs = host.startNs[row];
    // The last pass of all, or of a request, is taken to last no longer than twice the one before.
    const endNs = Math.min(host.startNs[rows[at + 1]] ?? Infinity, 3 * startNs - 2 * (host.startNs[rows[at - 1]] ?? 0));
    return { row, startNs, endNs, length, batch: elementCount(tokens) / length };
  });
}

function growing(passes: Pass[]): Pass[] {
  const runs: Pass[][] = [[]];
  for (const [at, pass] of passes.entries()) {
    const grows = pass.length === passes[at - 1]?.length + 1 && pass.batch === passes[at - 1].batch;
    if (grows) runs[runs.length - 1].push(pass);
    else if (runs[runs.length - 1].length > 0) runs.push([]);
  }
  return runs.filter((run) => run.length >= LEAST_GROWTHS).flat();
}

/** Each kernel, or on the CPU each operator, works on one token, by a factor on its floors. */
function cachedEdits(facts: Facts, passes: Pass[]): (floorFactor: number) => Edit {
  const { host, device, strings } = facts.profile;
  const side = device.length > 0 ? "device" : "host";
  const events = facts.profile[side];
  const time = unionOfWindows(passes);
  const [length, batch] = [mean(passes.map((pass) => pass.length)), mean(passes.map((pass) => pass.batch))];
  const rows =
    side === "device"
      ? launchedIn(facts, time).filter((row) => device.kind[row] === DeviceKind.Compute)
      : [...facts.of(outermostOperatorsOf).filter((row) => coveredNs(time, host.startNs[row], host.startNs[row] + 1))];
  const isLayer = strings.memo((name) => pytorchNames.layer.test(name));
  const readsWeights = (row: number): boolean =>
    side === "device" ? facts.of(kernelClassesOf)[row] === KernelClass.Matmul : isLayer(host.name[row]);
  return (floorFactor) => {
    const [leastNs, freeTokens] = [FLOORS[side].leastNs * floorFactor, FLOORS[side].freeTokens * floorFactor];
    const lostNs = (row: number): number =>
      Math.max(0, events.durationNs[row] - leastNs) *
      Math.max(0, 1 - Math.max(batch, readsWeights(row) ? freeTokens : 0) / (batch * length));
    return { [side]: [shrinkBy(events, rows, lostNs)] };
  };
}

export const noKvCache: Check<Figures> = {
  id: "no-kv-cache",
  section: "computation",
  name: text("Generating without a KV cache", "生成时未使用 KV cache"),
  description: text(
    "Outside training, a language model's input grows by exactly one token, four passes in a row or more.",
    "在非训练任务中，语言模型的输入连续四次及以上每次恰好增加一个 token。",
  ),
  needs: [ownModel, hostOperators, shapes],
  run({ facts }) {
    const passes = growing(passesOf(facts));
    if (passes.length === 0 || facts.of(workloadOf).task === "training") return [];
    const lengths = passes.map(({ length }) => length).sort((a, b) => a - b);
    const cached = cachedEdits(facts, passes);
    return [
      {
        evidence: {
          figures: { count: passes.length, shortestLength: lengths[0], longestLength: lengths[lengths.length - 1] },
          windows: passes.slice(-1).map(({ startNs, endNs }) => ({ startNs, endNs })),
          location: sourceOf(facts, passes[0].row),
        },
        edit: cached(1),
        cautious: cached(SPREAD),
        hopeful: cached(1 / SPREAD),
        minSavingShare: MIN_SHARE,
        // The cost grows with the text, and a profile is mostly of a short one.
        staysUnpriced: true,
      },
    ];
  },
  word({ count, shortestLength, longestLength }, { workload }) {
    const [passes, from, to] = [count, shortestLength, longestLength].map(formatNumber);
    return {
      title: text("Each new token runs the model over the whole text again", "每生成一个 token 都要重新计算整段文本"),
      fix: text(
        "Use a KV cache: keep each layer's keys and values, and pass only the newest token. A pass then takes the host's own time at best.",
        "请使用 KV cache：保留每一层的 key 和 value，每次只输入最新的 token。之后每次前向最快也需要主机自身的耗时。",
      ),
      code: workload.libraries.includes("generate")
        ? withArguments("model.generate(inputs, use_cache=True)")
        : undefined,
      summary: text(
        `In ${passes} passes the input is one token longer than in the pass before, from ${from} to ${to} tokens. With a cache, it would be one token long.`,
        `有 ${passes} 次前向的输入比上一次多一个 token，长度从 ${from} 增至 ${to}。使用缓存时，输入长度应为 1。`,
      ),
    };
  },
};
