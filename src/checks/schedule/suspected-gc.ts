import { HostRole } from "../../dialects/dialect.js";
import { maskOf } from "../../model/columns.js";
import { HostKind } from "../../model/events.js";
import type { TimeWindow } from "../../model/finding.js";
import { formatNs } from "../../model/format.js";
import { type Listing, listing, tableOf } from "../../model/listing.js";
import { lowerBound, rowsWhere } from "../../model/table.js";
import { text } from "../../model/text.js";
import { busyOf } from "../../rank/busy.js";
import type { Facts } from "../../rank/facts.js";
import { rowsInRole } from "../../rank/host-roles.js";
import { hostRowsNamed, labelsByName } from "../../rank/host-rows.js";
import {
  coveredNs,
  type Intervals,
  intersect,
  spanOf,
  subtract,
  unionOf,
  unionOfRows,
  unionOfWindows,
  unite,
} from "../../rank/intervals.js";
import { hostOwnersOf } from "../../rank/ledger.js";
import { lengthNs, stepsOf } from "../../rank/steps.js";
import { steadyTimeOf } from "../../rank/work.js";
import { median } from "../../stats/descriptive.js";
import type { Check } from "../check.js";
import { perStep } from "../evidence.js";
import { deviceEvents, runtimeCalls, steps } from "../needs.js";
import { recordedWith } from "../recording.js";
import { matters } from "../worth.js";

interface Figures {
  count: number;
  timeNs: number;
  onAscend: boolean;
  /** Longest first. */
  gaps: Listing<{ startNs: number; durationNs: number }>;
}

const EDGE_SHARE = 0.1;
const MAX_CALL_SHARE = 0.01;
const MAX_EXPLAINED_SHARE = 0.1;
/** Ten events in 100 ms. */
const MAX_EVENTS_PER_NS = 10 / 100e6;
const MAX_LISTED = 10;

/** The steps after warm-up, as far as the device was recorded. */
function watchedTime(facts: Facts): Intervals {
  const span = spanOf(facts.profile.device);
  return intersect(facts.of(steadyTimeOf), unionOfWindows(span ? [span] : []));
}

function longGaps(facts: Facts, minNs: number): TimeWindow[] {
  const { startNs, endNs, length } = subtract(watchedTime(facts), facts.of(busyOf).all);
  return rowsWhere(length, (at) => endNs[at] - startNs[at] > minNs).map((at) => ({
    startNs: startNs[at],
    endNs: endNs[at],
  }));
}

/** The calls of the functions that take about as long in most steps. A collection strikes now here, now there. */
function slowFunctionsOf(facts: Facts): number[] {
  const { kind } = facts.profile.host;
  const { steady } = facts.of(stepsOf);
  return facts.of(hostOwnersOf).flatMap(({ code, isAside, rows, time, timeNs }) => {
    if (!isAside || code?.origin === "framework" || kind[rows[0]] !== HostKind.Python) return [];
    const usualNs = median(steady.map(({ window }) => coveredNs(time, window.startNs, window.endNs)));
    return 2 * usualNs * steady.length > timeNs ? rows : [];
  });
}

/** Host time with a known cause. */
function explainedOf(facts: Facts): Intervals {
  const { host } = facts.profile;
  const named = [
    rowsInRole(facts, HostRole.DataLoader),
    rowsInRole(facts, HostRole.Compile),
    slowFunctionsOf(facts).sort((a, b) => a - b),
    hostRowsNamed(facts, /function sleep>|serialization\.py|^(gloo|mpi):/),
  ];
  // Ranges that run Python, such as DDP's forward on Ascend, are recorded as operators too.
  const isNative = labelsByName(facts, maskOf(HostKind.Operator), (name) => /^(?!autograd::)\w+::/.test(name));
  return named.map((rows) => unionOfRows(host, rows)).reduce(unite, unionOf(host, isNative, maskOf(1)));
}

/** The long gaps on the device in which the host records next to nothing. */
export function silentGaps(facts: Facts, minNs: number): TimeWindow[] {
  const { host } = facts.profile;
  const gaps = recordedWith(facts, "gc") ? [] : longGaps(facts, minNs);
  if (gaps.length === 0) return [];
  const calls = unionOf(host, host.kind, maskOf(HostKind.Runtime));
  const explained = explainedOf(facts);
  return gaps.filter((gap) => {
    const { startNs, endNs } = gap;
    // At its edges the host is still, or again, at work.
    const edgeNs = EDGE_SHARE * lengthNs(gap);
    // A collection holds the interpreter's lock, so no Python frame begins during one either.
    const events = lowerBound(host.startNs, endNs - edgeNs) - lowerBound(host.startNs, startNs + edgeNs);
    return (
      events < Math.max(10, MAX_EVENTS_PER_NS * lengthNs(gap)) &&
      coveredNs(calls, startNs, endNs) < MAX_CALL_SHARE * lengthNs(gap) &&
      coveredNs(explained, startNs, endNs) < MAX_EXPLAINED_SHARE * lengthNs(gap)
    );
  });
}

export const suspectedGc: Check<Figures> = {
  id: "suspected-gc",
  section: "schedule",
  name: text("Suspected garbage collection", "疑似垃圾回收"),
  description: text(
    "With no GC events recorded, the device is idle for over 200 ms at a stretch (`FREE_DURATION_FOR_GC_ANALYSIS`) while the host records next to nothing.",
    "未采集 GC 事件时，设备连续空闲超过 200 ms（`FREE_DURATION_FOR_GC_ANALYSIS`），且期间主机几乎没有任何活动记录。",
  ),
  needs: [deviceEvents, runtimeCalls, steps],
  run({ profile: { meta }, facts, settings }) {
    const silent = silentGaps(facts, settings.suspectedGcGapNs);
    const totalNs = silent.reduce((sum, gap) => sum + lengthNs(gap), 0);
    if (!matters(facts, totalNs)) return [];

    const windows = silent.sort((a, b) => lengthNs(b) - lengthNs(a)).slice(0, MAX_LISTED);
    const timeNs = perStep(facts, totalNs);
    return [
      {
        priority: "medium",
        evidence: {
          figures: {
            count: silent.length,
            timeNs,
            onAscend: meta.vendor === "ascend",
            gaps: listing(silent, MAX_LISTED, (gap) => ({ startNs: gap.startNs, durationNs: lengthNs(gap) })),
          },
          windows,
        },
      },
    ];
  },
  word({ timeNs, onAscend, gaps }, { costOf }) {
    const [cost, longest] = [costOf(timeNs), formatNs(gaps.rows[0].durationNs)];
    const option = onAscend
      ? text("`_ExperimentalConfig(gc_detect_threshold=1)`", "`_ExperimentalConfig(gc_detect_threshold=1)`")
      : text(
          "`_ExperimentalConfig(record_python_gc_info=True)`, which takes stacks and PyTorch 2.9",
          "`_ExperimentalConfig(record_python_gc_info=True)`（需开启调用栈，且 PyTorch 不低于 2.9）",
        );
    return {
      title: text(
        "The host falls silent, as it does in a garbage collection",
        "主机长时间无活动，疑似 Python 垃圾回收",
      ),
      fix: text(
        `Confirm it by profiling with ${option.en}. If so, call \`gc.freeze()\` after set-up, or raise \`gc.set_threshold\`.`,
        `请用 ${option.cn} 重新采集以确认。若属实，可在初始化后调用 \`gc.freeze()\`，或调高 \`gc.set_threshold\`。`,
      ),
      summary: text(
        `Neither device nor host records any work for ${cost.en}; the longest pause is ${longest}.`,
        `设备和主机都没有活动记录的时间为${cost.cn}，最长一次为 ${longest}。`,
      ),
      blocks: tableOf(gaps, { startNs: text("Start", "开始时间"), durationNs: text("Length", "时长") }),
    };
  },
};
