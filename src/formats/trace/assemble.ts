import { noticeOf } from "../../model/errors.js";
import { isKernel } from "../../model/events.js";
import { DROPPED } from "../../model/order.js";
import type { Profile } from "../../model/profile.js";
import { type Text, text } from "../../model/text.js";
import { sortEvents } from "../draft.js";
import { startAtZero } from "../origin.js";
import type { Collector } from "./collector.js";
import { applyHeaders } from "./headers.js";
import { bindFlows, joinIds, linksOf } from "./links.js";
import { dropOutliers } from "./outliers.js";
import { dropStrayGpus } from "./stray-gpus.js";
import { Stranger, type TraceTables } from "./tables.js";

const FRAMEWORK_PROCESS = /^(python|mindspore|cann|mstx|cpu op|scope layer|dataset)/i;

function dropStrangers(tables: TraceTables): void {
  const { host } = tables.profile;
  const kept = tables.threadKeys.map(
    ({ process }) => tables.fromAscend && FRAMEWORK_PROCESS.test(tables.processNames.get(process) ?? ""),
  );
  for (const row of tables.strangers.build().target) if (!kept[host.thread[row]]) host.startNs[row] = DROPPED;
}

/** Without this, a job on a device whose events are of an unknown kind would pass for one on the CPU. */
function noteUnreadDevice({ profile: { device, meta, notices, source }, strangers }: TraceTables): void {
  const hasStrangeCalls = meta.vendor === "other" && !notices.some(({ code }) => code === "cut-short");
  if (device.kind.some(isKernel) || !(hasStrangeCalls || strangers.build().id.includes(Stranger.OfDevice))) return;
  if (meta.vendor === "cpu") meta.vendor = "other";
  const said = text(
    "The job used a device, but the trace has none of its kernels in a category that whyslow reads.",
    "任务使用了设备，但 trace 中没有 whyslow 能读取的类别的 kernel。",
  );
  notices.push(noticeOf("lost-records", source.path, said));
}

/** Ascend shows one thread twice, under the framework's process and under CANN's. */
function uniteThreads(tables: TraceTables): void {
  const { profile, threadKeys } = tables;
  const united = new Map<number, number>();
  const indexOf = threadKeys.map(({ thread }) => {
    if (!united.has(thread)) united.set(thread, united.size);
    return united.get(thread) as number;
  });
  const threads: Profile["threads"] = [];
  for (const [index, thread] of profile.threads.entries()) threads[indexOf[index]] = thread;
  profile.threads = threads;
  const flows = [tables.operatorEnds, tables.forwardEnds, tables.backwardEnds].map((ends) => ends.build().target);
  for (const column of [profile.host.thread, ...flows]) {
    for (let row = 0; row < column.length; row++) column[row] = indexOf[column[row]];
  }
}

/** Turns the gathered events into a sorted and linked draft. Returns what the user must be told. */
export function assemble({ tables, ascend, kineto, pairs }: Collector): Text[] {
  const { profile, leftOut } = tables;
  pairs.finish();
  if (tables.fromAscend) ascend.findPlainCollectives();
  tables.build();
  const { host, device } = profile;
  const originUs = tables.originUs ?? 0;
  profile.originNs = BigInt(originUs) * 1000n;
  dropStrangers(tables);
  if (tables.fromAscend) uniteThreads(tables);
  const impossible = leftOut.impossible + leftOut.far + dropOutliers([host, device], -originUs * 1000);

  const calls = tables.calls.build();
  const launched = tables.launched.build();
  joinIds(calls, launched, (call, event) => {
    device.launch[launched.target[event]] = calls.target[call];
  });
  if (!tables.fromAscend) dropStrayGpus(profile);
  sortEvents(profile, [calls.target, tables.enqueues.build().target, tables.dequeues.build().target]);
  profile.backward = linksOf(bindFlows(tables.forwardEnds.build(), host), bindFlows(tables.backwardEnds.build(), host));
  if (tables.fromAscend) {
    ascend.link();
    profile.meta.vendor = "ascend";
  } else {
    kineto.link();
    applyHeaders(profile, tables.headers);
    noteUnreadDevice(tables);
  }
  startAtZero(profile);

  return [
    leftOut.incomplete > 0 &&
      text(
        `${leftOut.incomplete} event(s) without a type, time or duration were skipped.`,
        `已跳过 ${leftOut.incomplete} 个缺少类型、时间或耗时的事件。`,
      ),
    pairs.unpaired > 0 &&
      text(
        `${pairs.unpaired} event(s) with only a begin or only an end were skipped.`,
        `已跳过 ${pairs.unpaired} 个只有开始或只有结束的事件。`,
      ),
    impossible > 0 &&
      text(
        `${impossible} event(s) with an impossible time or duration were left out.`,
        `已略去 ${impossible} 个时间或耗时不可能成立的事件。`,
      ),
  ].filter((message): message is Text => !!message);
}
