// Hardware counters overflow, and are sometimes given to the wrong kernel.

import { noticeOf } from "../../model/errors.js";
import type { Profile } from "../../model/profile.js";
import { NONE } from "../../model/table.js";
import { text } from "../../model/text.js";

/** Times are worked out from cycles at the rated clock, so those of sound kernels overshoot by a percent or two. */
const TOLERANCE = 1.05;

/** The most that a counter can be, or for a time its share of the kernel's duration; null where it has no limit. */
function limitOf(key: string): number | null {
  if (/_(time_ns|ratio|miss_rate)$/.test(key)) return 1;
  return key.startsWith("cube_utilization") ? 100 : null;
}

/** Blanks all counters of a kernel that has an impossible one, since they are worked out from each other. */
export function dropImpossibleCounters({ device, counters, source, notices }: Profile): void {
  const impossible = new Set<number>();
  for (const [key, values] of counters) {
    const limit = limitOf(key);
    if (!limit) continue;
    const isTime = key.endsWith("_time_ns");
    for (let row = 0; row < device.length; row++) {
      const detail = device.detail[row];
      if (detail === NONE) continue;
      if (values[detail] < 0 || values[detail] > TOLERANCE * (isTime ? device.durationNs[row] : limit))
        impossible.add(detail);
    }
  }
  if (impossible.size === 0) return;
  for (const values of counters.values()) for (const detail of impossible) values[detail] = Number.NaN;
  const said = text(
    `Left out the hardware counters of ${impossible.size} ${impossible.size === 1 ? "kernel" : "kernels"}, which cannot be true: more core time than duration, a ratio above 1, or a negative value.`,
    `已略去 ${impossible.size} 个 kernel 的硬件计数，它们不可能成立：核上时间超过耗时、比例大于 1，或为负值。`,
  );
  notices.push(noticeOf("impossible-counters", source.path, said));
}
