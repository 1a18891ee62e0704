// A process often touches a GPU that is not its own, as when it makes a tensor before it has chosen its device.

import { type Notice, noticeOf } from "../model/errors.js";
import { text } from "../model/text.js";

/** The kernels that one GPU ran. */
export interface GpuLoad {
  count: number;
  busyNs: number;
}

/** So few kernels, beside ten times as many elsewhere, are no work however long they last: a barrier can wait. */
const FEW_KERNELS = 10;
/** Below this share of the busiest GPU's time, a GPU would only show as idle. */
const LEAST_BUSY_SHARE = 0.01;

export function addKernel(loads: Map<number, GpuLoad>, gpu: number, durationNs: number): void {
  const load = loads.get(gpu) ?? { count: 0, busyNs: 0 };
  if (load.count++ === 0) loads.set(gpu, load);
  load.busyNs += durationNs;
}

/** The GPUs with more than stray kernels, busiest first. */
export function workingGpus(loads: Map<number, GpuLoad>): number[] {
  const most = [...loads.values()].reduce((count, load) => Math.max(count, load.count), 0);
  const used = [...loads]
    .filter(([, { count }]) => count >= FEW_KERNELS || count * FEW_KERNELS > most)
    .sort(([, a], [, b]) => b.busyNs - a.busyNs);
  return used.filter(([, { busyNs }]) => busyNs >= LEAST_BUSY_SHARE * used[0][1].busyNs).map(([gpu]) => gpu);
}

export function strayNotice(file: string, count: number): Notice {
  const said = text(
    `${count} stray event(s) on another GPU were left out.`,
    `已略去另一个 GPU 上的 ${count} 个零星事件。`,
  );
  return noticeOf("skipped-events", file, said);
}
