import { JAX_STAGING } from "../../dialects/jax.js";
import type { Code } from "../../dialects/python.js";
import { HostKind } from "../../model/events.js";
import { formatNs } from "../../model/format.js";
import { type Listing, listing, tableOf } from "../../model/listing.js";
import { NONE } from "../../model/table.js";
import { text } from "../../model/text.js";
import { idleHooksOf } from "../../rank/autograd.js";
import type { Edit } from "../../rank/edit.js";
import { excusedTimeOf, isSetUp } from "../../rank/excused.js";
import type { Facts } from "../../rank/facts.js";
import { hostCount, hostRowsNamed } from "../../rank/host-rows.js";
import {
  Collector,
  coveredNs,
  type Intervals,
  intersect,
  longestWindows,
  subtract,
  totalNs,
  unionOfRows,
  unionOfWindows,
  unite,
} from "../../rank/intervals.js";
import { hostOwnersOf, timeOfCause } from "../../rank/ledger.js";
import { forEachChild, type Owner, ownersWithin } from "../../rank/owners.js";
import { periodicCodeOf } from "../../rank/periodic.js";
import { tracerNs } from "../../rank/profiler-cost.js";
import { callersOf, sourceOf } from "../../rank/source.js";
import { lengthNs, stepsOf } from "../../rank/steps.js";
import { workOf } from "../../rank/work.js";
import { workloadOf } from "../../rank/workload.js";
import { max, median, sum } from "../../stats/descriptive.js";
import type { Check, Context, Problem, Wording } from "../check.js";
import {
  askForStacks,
  blame,
  type Culprit,
  culpritName,
  culpritSentence,
  DEAR_TRACER,
  partsTable,
  without,
} from "../culprit.js";
import { perStep, shareOfStep, steadyRows, sumNs } from "../evidence.js";
import { knownRemedy } from "../known-culprits.js";
import { launches, steps } from "../needs.js";
import { recordedWith } from "../recording.js";
import { guessed } from "../worth.js";
import { silentGaps } from "./suspected-gc.js";

interface Figures {
  timeNs: number;
  longestNs: number;
  hasStacks: boolean;
  culprit?: Culprit;
  /** The time lies in the culprit's own lines, between its calls. */
  inOwnLines?: boolean;
  /** Without a culprit: the ranges and operators in which the stalls lie. */
  within?: Listing<{ name: string; timeNs: number }>;
}
type Variant = "named" | "unnamed" | "staging";

const LEAST_SHARE = 0.05;
/** For what may happen only once, in a profile without steps; and for pauses, in which nothing is recorded. */
const LARGE_SHARE = 0.15;
/** On the CPU, a job also pauses when it has to share its cores. */
const LARGE_SHARE_ON_CPU = 0.3;
/** Python's way from one operator to the next is shorter than this. */
const LEAST_PAUSE_NS = 2_000_000;
/** What lies in one step of several by more than this share is an accident, or set-up. */
const ONE_OFF_SHARE = 0.8;
const LEAST_STEPS = 3;
const FAR_LONGER = 10;
const LISTED = 8;

function timesByStep(facts: Facts, time: Intervals): number[] {
  return facts.of(stepsOf).steady.map(({ window }) => coveredNs(time, window.startNs, window.endNs));
}

function recurs(facts: Facts, time: Intervals): boolean {
  const timesNs = timesByStep(facts, time);
  return timesNs.length < LEAST_STEPS || max(timesNs) <= ONE_OFF_SHARE * sum(timesNs);
}

/** The long stretches of some calls in which they call nothing. */
function pausesIn(facts: Facts, rows: number[]): Intervals {
  const { startNs, durationNs, thread } = facts.profile.host;
  const pauses = new Collector();
  for (const outer of rows.filter((row) => row !== NONE)) {
    let fromNs = startNs[outer];
    const reach = (toNs: number): unknown => toNs - fromNs >= LEAST_PAUSE_NS && pauses.add(fromNs, toNs);
    forEachChild(facts, outer, thread[outer], (row) => {
      reach(startNs[row]);
      fromNs = startNs[row] + durationNs[row];
    });
    reach(startNs[outer] + durationNs[outer]);
  }
  return pauses.build();
}

/** Whether it is the user's to change. Python's own functions are where the user calls them. */
function isUsers(facts: Facts, { code, isAside, rows }: Owner): boolean {
  if (!code || code.origin === "framework") return false;
  if (!isAside) return code.origin === "own" && code.location !== null;
  if (code.origin !== "python") return true;
  const caller = callersOf(facts, rows[0]).find(({ origin }) => origin !== "python");
  return caller?.origin !== "framework";
}

/** In the usual call, half the time may be the tracer's. What is left over is then mostly noise. */
function isMostlyTracer(facts: Facts, rows: number[]): boolean {
  const { startNs, durationNs } = facts.profile.host;
  // On a busy machine, other work lengthens many calls, so a short one tells most.
  const row = rows.toSorted((a, b) => durationNs[a] - durationNs[b])[rows.length >> 2];
  const usualNs = durationNs[row];
  // A few calls that are far longer do something else.
  return (
    2 * DEAR_TRACER * tracerNs(facts, startNs[row], startNs[row] + usualNs) > usualNs &&
    usualNs * rows.length > sumNs(facts.profile.host, rows) / FAR_LONGER
  );
}

function named(facts: Facts, owner: Owner, excused: Intervals): Problem<Figures, Variant>[] {
  const { host, device } = facts.profile;
  const { rows, isAside } = owner;
  const { source, steady } = facts.of(stepsOf);
  const leastShare = source === "none" || !isAside ? LARGE_SHARE : LEAST_SHARE;
  if (shareOfStep(facts, perStep(facts, owner.timeNs)) < leastShare || !isUsers(facts, owner)) return [];
  const code = owner.code as Code;
  // Without steps, nothing tells a range or a pause from set-up; a function's name may.
  if (source === "none" && (!isAside || host.kind[rows[0]] !== HostKind.Python)) return [];
  if (isAside && isMostlyTracer(facts, rows)) return [];
  if (steady.length < LEAST_STEPS && isSetUp(facts, rows[0])) return [];
  const own = subtract(isAside ? unionOfRows(host, rows) : pausesIn(facts, rows), excused);
  const time = intersect(owner.time, own);
  if (shareOfStep(facts, perStep(facts, totalNs(time))) < leastShare || !recurs(facts, time)) return [];

  // The replay knows what queued kernels hide. On the CPU, only the ledger knows what other threads do.
  const removable = device.length > 0 ? own : time;
  const editWith = (tracerFactor: number): Edit =>
    isAside
      ? { host: [without(facts, rows, removable, tracerFactor)] }
      : { hostTime: [{ intervals: removable, keep: 0 }] };
  const { figures: culprit, location } = blame(facts, code, { rows, time });
  const windows = longestWindows(time);
  return [
    {
      variant: "named",
      subject: culprit.name,
      evidence: {
        figures: {
          timeNs: culprit.timeNs,
          longestNs: lengthNs(windows[0]),
          hasStacks: recordedWith(facts, "stacks"),
          culprit,
          inOwnLines: !isAside,
        },
        windows,
        location,
      },
      edit: editWith(1),
      cautious: editWith(DEAR_TRACER),
      basis: "replayed",
      minSavingShare: leastShare,
    },
  ];
}

/** Nothing tells what the host does, so there is no telling how much of it can go. */
function unnamed({ profile: { device }, facts, settings }: Context, taken: Intervals): Problem<Figures, Variant>[] {
  const { source, steady } = facts.of(stepsOf);
  const { task, engine } = facts.of(workloadOf);
  const hasStacks = recordedWith(facts, "stacks");
  const onCpu = device.length === 0;
  if (source === "none" || engine || (onCpu && (hasStacks || task !== "training" || steady.length < LEAST_STEPS)))
    return [];
  const suspected = hostCount(facts, HostKind.Runtime) > 0 ? silentGaps(facts, settings.suspectedGcGapNs) : [];
  let stalls = subtract(timeOfCause(facts, "host"), unite(taken, unionOfWindows(suspected)));
  // A thread that waits for a collective on the CPU is not told from one that stalls.
  if (onCpu)
    stalls = intersect(
      stalls,
      pausesIn(
        facts,
        facts
          .of(hostOwnersOf)
          .flatMap(({ rows, code }) => (code?.origin === "framework" ? [] : rows))
          .sort((a, b) => a - b),
      ),
    );
  if (shareOfStep(facts, median(timesByStep(facts, stalls))) < (onCpu ? LARGE_SHARE_ON_CPU : LARGE_SHARE)) return [];

  const windows = longestWindows(stalls);
  const owners = facts
    .of(hostOwnersOf)
    .flatMap(({ code, rows, time }) => (code ? { code, rows, timeNs: totalNs(intersect(time, stalls)) } : []))
    .filter(({ timeNs }) => timeNs > 0)
    .sort((a, b) => b.timeNs - a.timeNs);
  // What a framework's own functions do between two launches is not the user's to move.
  const inFramework = owners.filter(({ code }) => code.origin === "framework" && code.location);
  if (2 * sum(inFramework.map(({ timeNs }) => timeNs)) > totalNs(stalls)) return [];
  const within = listing(owners, LISTED, ({ code, timeNs }) => ({ name: code.name, timeNs: perStep(facts, timeNs) }));
  const timeNs = Math.round(perStep(facts, totalNs(stalls)));
  return [
    {
      variant: "unnamed",
      evidence: {
        figures: { timeNs, longestNs: lengthNs(windows[0]), hasStacks, within },
        windows,
        location: owners[0] && sourceOf(facts, owners[0].rows[0]),
      },
      priority: "medium",
    },
  ];
}

/** JAX copies a NumPy argument anew in each call, on a thread of its own, while the call waits. */
function staging(facts: Facts): Problem<Figures, Variant>[] {
  if (facts.of(workloadOf).framework !== "jax") return [];
  const copying = unionOfRows(facts.profile.host, hostRowsNamed(facts, JAX_STAGING));
  const stalls = intersect(timeOfCause(facts, "host"), copying);
  const timeNs = Math.round(perStep(facts, totalNs(stalls)));
  if (shareOfStep(facts, timeNs) < LEAST_SHARE || !recurs(facts, stalls)) return [];
  const windows = longestWindows(stalls);
  const figures = { timeNs, longestNs: lengthNs(windows[0]), hasStacks: recordedWith(facts, "stacks") };
  return [
    {
      variant: "staging",
      evidence: { figures, windows },
      ...guessed({ hostTime: [{ intervals: copying, keep: 0 }] }),
      minSavingShare: LEAST_SHARE,
    },
  ];
}

const stagingRemedy = {
  title: text("Each call waits while its NumPy inputs are copied", "每次调用都在等待其 NumPy 输入被拷贝"),
  fix: text(
    "Put an input that stays the same on the device once, with `jax.device_put`. Send batches ahead the same way, from a background thread, and in the narrowest type.",
    "不变的输入只需用 `jax.device_put` 放到设备上一次。各个 batch 也应在后台线程中以同样方式提前发送，并使用尽量窄的数据类型。",
  ),
};

/** The ledger gives a hook's time to the backward pass, which calls it, on a GPU from a thread of its own. */
function hookOwners(facts: Facts): Owner[] {
  const hooks = steadyRows(facts, "host", facts.of(idleHooksOf));
  if (shareOfStep(facts, perStep(facts, sumNs(facts.profile.host, hooks))) < LEAST_SHARE) return [];
  const owners = ownersWithin(facts, hooks).filter(({ code }) => code?.origin === "own");
  if (facts.profile.device.length === 0) return owners;
  return owners.map((owner) => {
    const time = intersect(owner.time, timeOfCause(facts, "host"));
    return { ...owner, time, timeNs: totalNs(time) };
  });
}

function stalled(context: Context): Problem<Figures, Variant>[] {
  const { facts, profile } = context;
  const owners = [...facts.of(hostOwnersOf), ...hookOwners(facts)];
  const worthLooking = shareOfStep(facts, perStep(facts, sum(owners.map(({ timeNs }) => timeNs)))) >= LEAST_SHARE;
  if (!worthLooking || facts.of(workOf).totalNs === 0) return [];
  const periodic = facts.of(periodicCodeOf).map(({ rows }) => unionOfRows(profile.host, rows));
  const excused = periodic.reduce(unite, facts.of(excusedTimeOf));
  const blamed = owners.map((owner) => ({ owner, problems: named(facts, owner, excused) }));
  const taken = blamed.flatMap(({ owner, problems }) => (problems.length > 0 ? owner.time : []));
  const staged = staging(facts);
  const rest = staged.length > 0 ? staged : unnamed(context, taken.reduce(unite, excused));
  return [...blamed.flatMap(({ problems }) => problems), ...rest];
}

export const hostStalls: Check<Figures, Variant> = {
  id: "host-stalls",
  section: "schedule",
  name: text("Other work on the host", "主机侧长时间停顿"),
  description: text(
    "Removing one function or range that runs none of the model would win 5% of the step (15% of a trace without steps), less the Python tracer's own cost. Or pauses of over 2 ms that nothing names or explains take 15% of the step (30% on the CPU).",
    "去掉某个不运行模型的函数或区间可节省迭代的 5% 以上（没有迭代划分时为整段采集的 15%），已扣除 Python 追踪本身的开销；或无法命名、也无法解释的 2 ms 以上的停顿占迭代的 15% 以上（CPU 任务为 30%）。",
  ),
  variants: ["named", "unnamed", "staging"],
  alsoFor: ["jax"],
  needs: [
    (context) => (context.profile.device.length > 0 ? launches(context) : null),
    (context) => (recordedWith(context.facts, "stacks") ? null : steps(context)),
  ],
  run: stalled,
  word({ timeNs, longestNs, hasStacks, culprit, inOwnLines, within }, { costOf, workload, variant }): Wording {
    const [cost, longest] = [costOf(timeNs), formatNs(longestNs)];
    const stacks = hasStacks ? text("", "") : askForStacks(workload.framework === "jax");
    const waits =
      workload.vendor === "cpu" ? text("No operator runs", "没有算子运行") : text("The device is idle", "设备空闲");
    const summary = text(
      `${waits.en} for ${cost.en}, at most ${longest} on end.`,
      `${waits.cn}的时间为${cost.cn}，最长一次 ${longest}。`,
    );
    if (variant === "staging") return { ...stagingRemedy, summary };
    if (!culprit) {
      return {
        title: text("The step waits while the host does other work", "主机忙于其他工作，迭代空等"),
        fix: text(
          `Move that work (preprocessing, logging, saving, metrics) to another thread or process, or do it less often. ${stacks.en}`.trim(),
          `把这些工作（预处理、日志、保存、指标计算）移到其他线程或进程，或降低其频率。${stacks.cn}`,
        ),
        summary,
        blocks: within && tableOf(within, { name: text("Within", "所在区间"), timeNs: text("Time", "耗时") }),
      };
    }
    const [name, where] = [culpritName(culprit), culpritSentence(culprit)];
    const what = inOwnLines ? text(`Code in ${name.en}`, `${name.cn} 自身的代码`) : text(name.en, `${name.cn} `);
    const general = workload.loops
      ? text(
          "Make it faster, or take it out of the step: prepare inputs ahead in another process, hand results to a background worker, or run it less often.",
          "加快它，或把它移出迭代：在其他进程中提前准备输入、把结果交给后台处理，或降低其频率。",
        )
      : text(
          "Make it faster, keep its result, or run it in another process while the model works on the previous input.",
          "加快它、缓存其结果，或在模型处理上一个输入时于其他进程中执行。",
        );
    const remedy = knownRemedy(culprit) ?? general;
    return {
      title: text(`${what.en} holds the ${workload.loops ? "step" : "run"} back`, `${what.cn}拖慢了任务`),
      fix: text(`${remedy.en} ${stacks.en}`.trim(), `${remedy.cn}${stacks.cn}`),
      summary: text(`${summary.en} ${where.en}`, `${summary.cn}${where.cn}`),
      blocks: partsTable(culprit),
    };
  },
};
