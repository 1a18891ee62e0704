import { DECIDING_READ } from "../../dialects/pytorch.js";
import { HostKind } from "../../model/events.js";
import { formatShare } from "../../model/format.js";
import { text } from "../../model/text.js";
import type { Workload } from "../../model/workload.js";
import { steadyBreakdownOf } from "../../rank/breakdown.js";
import type { Edit } from "../../rank/edit.js";
import { hostCount } from "../../rank/host-rows.js";
import { withoutRootCausesOrTracerOf } from "../../rank/root-causes.js";
import { replayOf } from "../../replay/replay.js";
import type { Check, Wording } from "../check.js";
import {
  byName,
  type EventFigures,
  mainLocation,
  nameTable,
  perStep,
  shareOfStep,
  steadyRows,
  sumNs,
  worstWindows,
} from "../evidence.js";
import { deviceEvents, launches } from "../needs.js";
import { shrinkBy } from "../worth.js";
import { blockingCalls, LEAST_FETCH_NS, neededTestOf, readsOf } from "./device-reads.js";

const MIN_SAVING_SHARE = 0.03;
/** A read gives way to an operator that keeps the value on the device, and launching that costs about this much. */
const LAUNCH_NS = 8_000;
/** In real pairs of jobs that were bound by the device, dropping reads won about half of the idle time that it removed. */
const BUSY_DEVICE_SHARE = 0.5;

function remedyFor({ task, framework }: Workload): Pick<Wording, "fix" | "code"> {
  if (framework === "jax") {
    return {
      fix: text(
        "Keep values on the device and read them every few steps, or a step late: avoid `float(x)`, `np.asarray(x)`, `print(x)` and `block_until_ready()` in the loop.",
        "让数值留在设备上，每隔几步或延后一步再读取：避免在循环中使用 `float(x)`、`np.asarray(x)`、`print(x)` 和 `block_until_ready()`。",
      ),
    };
  }
  if (task === "training") {
    return {
      fix: text(
        "Keep values on the device and read them every few steps, or a step late: avoid `.item()`, `.cpu()`, `print(tensor)`, `if tensor:` and `synchronize()` in the loop, and copy to the device from pinned memory with `non_blocking=True`.",
        "让数值留在设备上，每隔几步或延后一步再读取：避免在循环中使用 `.item()`、`.cpu()`、`print(tensor)`、`if tensor:` 和 `synchronize()`，向设备拷贝时使用锁页内存和 `non_blocking=True`。",
      ),
      code: "running_loss += loss.detach().float()  # not loss.item(); a sum in 16 bits would drift",
    };
  }
  return {
    fix: text(
      "Keep values on the device, and read them once, at the end. `.item()`, `.cpu()`, `.tolist()`, `if tensor:` and indexing by a mask each wait for the device; `torch.where` does not. Copy to the device from pinned memory with `non_blocking=True`.",
      "让数值留在设备上，最后一次性读取。`.item()`、`.cpu()`、`.tolist()`、`if tensor:` 和按掩码索引都会等待设备，`torch.where` 则不会。向设备拷贝时使用锁页内存和 `non_blocking=True`。",
    ),
  };
}

export const blockingSync: Check<EventFigures> = {
  id: "blocking-sync",
  section: "schedule",
  name: text("Blocking synchronisation", "阻塞式同步"),
  description: text(
    `Calls that wait for the device (\`.item()\`, synchronisation, synchronous copies and sets) cost ${formatShare(MIN_SAVING_SHARE)} of the step, in the host's own time and because the device's queue runs empty. Calls inside a library, and the read of a request's result, do not count.`,
    `等待设备的调用（\`.item()\`、同步、同步拷贝和置位）占用主机并使设备队列排空，拖慢迭代 ${formatShare(MIN_SAVING_SHARE)} 以上。库内部的调用以及读取请求结果的调用不计入。`,
  ),
  alsoFor: ["jax"],
  needs: [deviceEvents, launches],
  run({ profile: { host, strings }, facts }) {
    const isNeeded = facts.of(neededTestOf);
    const droppable = (rows: number[]): number[] => rows.filter((row) => !isNeeded(row));
    const calls = steadyRows(facts, "host", droppable(blockingCalls(facts, LEAST_FETCH_NS)));
    if (calls.length === 0) return [];
    // A short fetch may only be short because a long one has just drained the device.
    const unblock = hostCount(facts, HostKind.Runtime) > 0 ? calls : droppable(blockingCalls(facts, 0));
    const reads = droppable(facts.of(readsOf));
    const replacedBy = (leftNs: number, goes = (_call: number): boolean => true): Edit => ({
      unblock: unblock.filter(goes),
      host: [shrinkBy(host, reads.filter(goes), (row) => host.durationNs[row] - leftNs)],
      after: facts.of(withoutRootCausesOrTracerOf),
    });
    const edit = replacedBy(LAUNCH_NS);
    const decides = strings.memo((name) => DECIDING_READ.test(name));
    const isBusy = shareOfStep(facts, facts.of(steadyBreakdownOf).idleNs) < 0.5;
    const timeNs = perStep(facts, sumNs(host, calls));
    return [
      {
        evidence: {
          figures: { count: calls.length, timeNs: Math.round(timeNs), byName: byName(facts, "host", calls) },
          windows: worstWindows(host, calls),
          location: mainLocation(facts, "host", calls),
        },
        edit,
        cautious: replacedBy(2 * LAUNCH_NS, (call) => !decides(host.name[call])),
        hopeful: reads.length > 0 ? replacedBy(0) : undefined,
        formsNs: isBusy ? [BUSY_DEVICE_SHARE * (facts.of(replayOf).savingNs(edit) ?? 0)] : [],
        basis: "calibrated",
        sparesOperators: true,
        minSavingShare: MIN_SAVING_SHARE,
      },
    ];
  },
  word({ timeNs, byName }, { workload, costOf }) {
    const cost = costOf(timeNs);
    return {
      title: text("The host stops to wait for the device, which then runs dry", "主机停下来等待设备，随后设备无事可做"),
      ...remedyFor(workload),
      summary: text(
        `The host is in blocking calls for ${cost.en}, and cannot queue work meanwhile. The saving assumes that all of them can go.`,
        `主机处于阻塞调用中的时间为${cost.cn}，期间无法下发任务。预计收益以这些调用都能去掉为前提。`,
      ),
      blocks: nameTable(byName, { label: text("Call", "调用") }),
    };
  },
};
