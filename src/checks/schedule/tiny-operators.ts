import { HostRole } from "../../dialects/dialect.js";
import { pytorchNames } from "../../dialects/pytorch.js";
import { groupBy, largestBy } from "../../model/collections.js";
import type { TimeWindow } from "../../model/finding.js";
import { formatNs, formatNumber, quoted } from "../../model/format.js";
import { text } from "../../model/text.js";
import type { Edit } from "../../rank/edit.js";
import type { Facts } from "../../rank/facts.js";
import { blockingRolesOf, timeInRole } from "../../rank/host-roles.js";
import { coveredNs, longestWindows, unionOfWindows } from "../../rank/intervals.js";
import { withoutRootCausesOrTracerOf } from "../../rank/root-causes.js";
import { sourceOf } from "../../rank/source.js";
import { lengthNs, steadinessOf } from "../../rank/steps.js";
import { inclusiveWorkOf, launchedIn, outermostOperatorsOf } from "../../rank/work.js";
import { median, sum } from "../../stats/descriptive.js";
import type { Check } from "../check.js";
import { perStep, shareOfStep } from "../evidence.js";
import { hostOperators } from "../needs.js";
import { ownModel } from "../workload.js";

interface Figures {
  timeNs: number;
  /** The operators of one round. */
  body: string[];
  stepRoundCount: number;
  roundNs: number;
}

interface Loop extends TimeWindow {
  rows: Int32Array;
  period: number;
}

const LEAST_ROUNDS = 100;
const LONGEST_BODY = 24;
/** An operator that works for no longer than this is all overhead. */
const TINY_NS = 20_000;
const LEAST_SHARE = 0.1;
/** What remains of a loop that has become a few operators over whole tensors. */
const KEEP = { cautious: 0.5, usual: 0.1, hopeful: 0.01 };

/** Any loop of enough rounds holds one of every `LEAST_ROUNDS / 2` operators, so only those are tried. */
function loopsOf(facts: Facts): Loop[] {
  const { name, startNs, durationNs } = facts.profile.host;
  const rows = facts.of(outermostOperatorsOf);
  const loops: Loop[] = [];
  for (let at = 0, floor = 0; at < rows.length; at += LEAST_ROUNDS / 2) {
    for (let period = 1; period <= LONGEST_BODY; period++) {
      const repeats = (index: number): boolean =>
        index + period < rows.length && name[rows[index]] === name[rows[index + period]];
      let [first, last] = [at, at];
      while (repeats(last)) last++;
      while (first > floor && repeats(first - 1)) first--;
      const end = last + period;
      if (end - first < LEAST_ROUNDS * period) continue;
      const endNs = startNs[rows[end - 1]] + durationNs[rows[end - 1]];
      loops.push({ rows: rows.subarray(first, end), period, startNs: startNs[rows[first]], endNs });
      at = floor = end;
      break;
    }
  }
  return loops;
}

function bodyOf({ profile: { host, strings } }: Facts, { rows, period }: Loop): string[] {
  return Array.from(rows.subarray(0, period), (row) => strings.get(host.name[row]));
}

/** It goes through a tensor's elements, and does next to nothing with each. */
function isOverElements(facts: Facts, loop: Loop): boolean {
  const { host, strings } = facts.profile;
  const all = facts.of(outermostOperatorsOf);
  const body = bodyOf(facts, loop);
  // Iterating over a tensor takes it apart at once, before the first round.
  const first = (loop.rows.byteOffset - all.byteOffset) / all.BYTES_PER_ELEMENT;
  const before = Array.from(all.subarray(Math.max(0, first - 2), first), (row) => strings.get(host.name[row]));
  if (body.some((name) => pytorchNames.layer.test(name))) return false;
  if (![...body, ...before].some((name) => pytorchNames.takesElement.test(name))) return false;
  const workNs = facts.of(inclusiveWorkOf);
  const placesNs = body.map((_, place) =>
    median(Array.from({ length: LEAST_ROUNDS }, (_, round) => workNs[loop.rows[round * loop.period + place]])),
  );
  return sum(placesNs) <= TINY_NS * loop.period;
}

export const tinyOperators: Check<Figures> = {
  id: "tiny-operators",
  section: "schedule",
  name: text("Loops of tiny operators", "由微小算子组成的循环"),
  description: text(
    "A loop of 100 rounds or more goes through a tensor's elements with operators of under 20 µs, and 10% of the step can be won back. Not layers, an optimizer, a DataLoader, or a loop that reads from the device.",
    "100 轮以上的循环逐个处理张量的元素，其算子平均不足 20 µs，且可节省迭代的 10% 以上。不含网络层、优化器、DataLoader，以及从设备读取数值的循环。",
  ),
  needs: [ownModel, hostOperators],
  run({ facts }) {
    const isSteady = facts.of(steadinessOf).host;
    const candidates = loopsOf(facts).filter(({ startNs }) => isSteady(startNs));
    if (candidates.length === 0) return [];
    const { Backward, Optimizer, DataLoader, Compile } = HostRole;
    const others = timeInRole(facts, Backward, Optimizer, DataLoader, Compile, ...facts.of(blockingRolesOf));
    const found = candidates.filter(
      (loop) => coveredNs(others, loop.startNs, loop.endNs) === 0 && isOverElements(facts, loop),
    );
    if (found.length === 0) return [];
    const alike = [...groupBy(found, (loop) => bodyOf(facts, loop).sort().join()).values()];
    const loops = largestBy(alike, (same) => sum(same.map(lengthNs)));
    const timeNs = Math.round(perStep(facts, sum(loops.map(lengthNs))));
    if (shareOfStep(facts, timeNs) < LEAST_SHARE) return [];

    const intervals = unionOfWindows(loops);
    const rows = launchedIn(facts, intervals);
    const keeping = (keep: number): Edit => ({
      hostTime: [{ intervals, keep }],
      device: [{ rows, keep }],
      after: facts.of(withoutRootCausesOrTracerOf),
    });
    const stepRoundCount = perStep(facts, sum(loops.map(({ rows, period }) => Math.floor(rows.length / period))));
    return [
      {
        evidence: {
          figures: {
            timeNs,
            body: bodyOf(facts, loops[0]),
            stepRoundCount,
            roundNs: Math.round(timeNs / stepRoundCount),
          },
          windows: longestWindows(intervals),
          location: sourceOf(facts, loops[0].rows[loops[0].period]),
        },
        edit: keeping(KEEP.usual),
        cautious: keeping(KEEP.cautious),
        hopeful: keeping(KEEP.hopeful),
        sparesOperators: true,
        minSavingShare: LEAST_SHARE,
      },
    ];
  },
  word({ timeNs, body, stepRoundCount, roundNs }, { costOf }) {
    const [cost, rounds, round] = [costOf(timeNs), formatNumber(stepRoundCount), formatNs(roundNs)];
    const names = [...new Set(body)].map(quoted).join(", ");
    return {
      title: text("A Python loop works through a tensor one piece at a time", "Python 循环在逐个处理张量的元素"),
      fix: text(
        "Vectorise it: apply each operator once to the whole tensor, by broadcasting, indexing with a tensor or a reduction. If a round needs the one before, look for a scan such as `cumsum`.",
        "请向量化：借助广播、张量索引或规约，让每个算子一次处理整个张量。如果每一轮依赖上一轮的结果，可考虑 `cumsum` 等扫描算子。",
      ),
      summary: text(
        `${rounds} rounds of ${names}, at ${round} each, take ${cost.en}. The profiler itself adds to each operator.`,
        `${names} 循环了 ${rounds} 轮，每轮 ${round}，共耗时${cost.cn}。采集本身也会增加每个算子的耗时。`,
      ),
    };
  },
};
