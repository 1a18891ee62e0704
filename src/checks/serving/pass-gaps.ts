import { groupBy, largestBy } from "../../model/collections.js";
import type { Spelling } from "../../model/engine-settings.js";
import type { TimeWindow } from "../../model/finding.js";
import { formatNs, quoted } from "../../model/format.js";
import { lowerBound } from "../../model/table.js";
import { text } from "../../model/text.js";
import { busyOf } from "../../rank/busy.js";
import type { Facts } from "../../rank/facts.js";
import { hostCausesOf } from "../../rank/idle-causes.js";
import { type Intervals, intersect, longestWindows, subtract, totalNs, unionOfWindows } from "../../rank/intervals.js";
import { hostOwnersOf } from "../../rank/ledger.js";
import { type ModelRun, modelRunsOf } from "../../rank/model-runs.js";
import { profilerTimeOf } from "../../rank/profiler-cost.js";
import { sourceOf } from "../../rank/source.js";
import { stepsOf } from "../../rank/steps.js";
import type { Check } from "../check.js";
import { mainLocation, perStep, shareOfStep } from "../evidence.js";
import { deviceEvents, launches } from "../needs.js";
import { recordedWith } from "../recording.js";
import { blockingCalls, LEAST_FETCH_NS } from "../schedule/device-reads.js";
import { servedByEngine } from "../workload.js";
import { howTo, spellingsOf } from "./settings.js";

/** The host waits for a pass before it opens the next; it opens the next, but then waits; or it is late by itself. */
const variants = ["serial", "blocked", "slow-host"] as const;
type Variant = (typeof variants)[number];

interface Figures {
  count: number;
  timeNs: number;
  /** The idle time in the mean gap. */
  gapNs: number;
  hasStacks: boolean;
  /** The function or range that has most of the idle time, if one has. */
  mostly?: string;
  overlap: Spelling[];
}

interface Gap extends TimeWindow {
  variant: Variant;
  /** The call in which the host waits for the earlier pass. */
  wait?: number;
}

const LEAST_SHARE = 0.05;
const LEAST_GAPS = 2;

function gapsOf(facts: Facts): Gap[] {
  const { host } = facts.profile;
  const runs = facts.of(modelRunsOf);
  const isMarked = facts.of(stepsOf).source === "marked";
  const calls = blockingCalls(facts, LEAST_FETCH_NS);
  const startsNs = calls.map((row) => host.startNs[row]);
  function between(run: ModelRun, next: ModelRun): Gap[] {
    if (run.step.device.endNs !== next.step.device.startNs || next.device.startNs <= run.device.endNs) return [];
    const window = { startNs: run.device.endNs, endNs: next.device.startNs };
    const wait = calls
      .slice(lowerBound(startsNs, run.host.endNs), lowerBound(startsNs, Math.min(window.startNs, next.host.startNs)))
      .find((row) => host.thread[row] === next.thread && host.startNs[row] + host.durationNs[row] >= window.startNs);
    // A host that is late with every kernel is `host-bound`'s.
    if (wait === undefined) return run.graphs === "full" ? [{ ...window, variant: "slow-host" }] : [];
    return [{ ...window, wait, variant: isMarked && host.startNs[wait] >= next.step.startNs ? "blocked" : "serial" }];
  }
  return runs.slice(1).flatMap((next, at) => between(runs[at], next));
}

/** Without what has a cause of its own, such as kernels that load at first use. */
function idleIn(facts: Facts, gaps: Gap[]): Intervals {
  const idle = subtract(unionOfWindows(gaps), facts.of(busyOf).all);
  return facts.whole.of(hostCausesOf).reduce((rest, { time }) => subtract(rest, time), idle);
}

export const passGaps: Check<Figures, Variant> = {
  id: "pass-gaps",
  section: "schedule",
  name: text("Gaps between a server's passes", "推理引擎前向之间的间隙"),
  description: text(
    "From the last layer of one pass to the first of the next, the device is idle for 5% of the time. Waiting for a request does not count.",
    "从一次前向的最后一层到下一次的第一层，设备空闲时间占 5% 以上；等待请求的时间不计。",
  ),
  variants,
  needs: [servedByEngine, deviceEvents, launches],
  async run(context) {
    const { facts } = context;
    const groups = [...groupBy(gapsOf(facts), ({ variant }) => variant).values()];
    // A server is in one mode, so the most usual kind of gap speaks for it.
    const gaps = largestBy([[], ...groups], ({ length }) => length);
    const idle = idleIn(facts, gaps);
    const timeNs = Math.round(perStep(facts, totalNs(idle)));
    if (gaps.length < LEAST_GAPS || shareOfStep(facts, timeNs) < LEAST_SHARE) return [];
    const unprofiledNs = perStep(facts, totalNs(subtract(idle, facts.ofHost(profilerTimeOf))));
    if (shareOfStep(facts, unprofiledNs) < LEAST_SHARE) return [];
    const [{ variant }] = gaps;
    const waits = gaps.flatMap(({ wait }) => wait ?? []);
    const owner = facts
      .of(hostOwnersOf)
      .find(({ code, time }) => code && 2 * totalNs(intersect(time, idle)) > totalNs(idle));
    const figures = {
      mostly: owner?.code?.name,
      count: gaps.length,
      timeNs,
      gapNs: Math.round(totalNs(idle) / gaps.length),
      hasStacks: recordedWith(facts, "stacks"),
      overlap: variant === "serial" ? await spellingsOf(context, "overlap") : [],
    };
    const location = owner ? sourceOf(facts, owner.rows[0]) : mainLocation(facts, "host", waits);
    const evidence = { figures, windows: longestWindows(idle), location };
    if (variant !== "serial") return [{ variant, evidence, priority: "medium" }];
    // Some requests, such as those with a grammar, need the last token before the next pass can be prepared.
    const cautious = { unblock: waits.filter((_, at) => at % 2 === 0) };
    return [
      {
        variant,
        evidence,
        edit: { unblock: waits },
        cautious,
        sparesOperators: true,
        minSavingShare: LEAST_SHARE / 2,
        staysUnpriced: true,
      },
    ];
  },
  word({ count, timeNs, gapNs, hasStacks, mostly, overlap }, { variant, costOf }) {
    const [cost, gap, how] = [costOf(timeNs), formatNs(gapNs), howTo(overlap)];
    const stacks = hasStacks
      ? text(
          " Stacks were recorded, which slows the host: the gaps are shorter without them.",
          "采集时开启了调用栈，会拖慢主机；关闭后间隙更短。",
        )
      : text("", "");
    const name = mostly && quoted(mostly);
    const owner = name
      ? text(
          ` Most of the gap is spent in ${name}; only making that faster wins it all.`,
          `间隙大部分花在 ${name} 中；只有加快它才能全部消除。`,
        )
      : text("", "");
    const summary = text(
      `Between two passes the device is idle for ${gap}, ${count} times. That is ${cost.en}.${stacks.en}`,
      `两次前向之间设备空闲 ${gap}，共 ${count} 次，即${cost.cn}。${stacks.cn}`,
    );
    if (variant === "serial") {
      return {
        summary,
        title: text("The device waits while the engine prepares the next pass", "引擎准备下一次前向时设备在等待"),
        fix: text(
          `Let it prepare each pass while the one before still runs${how.en}.${owner.en}`,
          `让引擎在上一次前向仍在运行时就准备下一次${how.cn}。${owner.cn}`,
        ),
      };
    }
    if (variant === "blocked") {
      return {
        summary,
        title: text(
          "The engine starts each pass early, but then waits for the one before",
          "引擎提前开始准备前向，却又等待上一次完成",
        ),
        fix: text(
          "A blocking call undoes the overlap of passes. Its source line tells which feature makes it: try without that feature, or with another attention backend.",
          "一个阻塞调用抵消了前向之间的重叠。可从其代码位置看出它来自哪项功能：尝试关闭该功能，或更换注意力后端。",
        ),
      };
    }
    return {
      summary,
      title: text(
        "The host takes longer to prepare a pass than the device to run it",
        "主机准备一次前向的时间比设备执行更长",
      ),
      fix: text(
        `Give the engine's processes fast cores of their own. More requests at once also give the device more to do in that time.${owner.en}${stacks.en}`,
        `为引擎的进程分配独占且更快的核；同时发送更多请求，也能让设备在这段时间内做更多工作。${owner.cn}${stacks.cn}`,
      ),
    };
  },
};
