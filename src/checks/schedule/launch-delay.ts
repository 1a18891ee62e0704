import { seriesOf } from "../../model/insights.js";
import { finite, listing, rounded } from "../../model/listing.js";
import { FULL_QUEUE, LONG_DELAY_NS, launchesOf, SLOW_CALL_NS } from "../../rank/launches.js";
import { max, median, quantile } from "../../stats/descriptive.js";
import type { InsightSource } from "../check.js";
import { perStep } from "../evidence.js";

const LISTED_STREAMS = 8;
const PLOTTED_STREAMS = 3;

function countOver(valuesNs: Float64Array, limitNs: number): number {
  let count = 0;
  for (let index = 0; index < valuesNs.length; index++) if (valuesNs[index] > limitNs) count++;
  return count;
}

export const launchDelay: InsightSource<"launches"> = ({ profile: { streams }, facts }) => {
  const { callsNs, delaysNs, leadsNs, outlastingCount, unattributedCount, queues } = facts.of(launchesOf);
  if (queues.length === 0) return null;
  const shareOf = (count: number): number | null => finite(rounded(count / callsNs.length));
  const stages = (
    [
      ["lead", leadsNs],
      ["call", callsNs],
      ["delay", delaysNs],
    ] as const
  ).filter(([, valuesNs]) => valuesNs.length > 0);
  return {
    outlastingShare: shareOf(outlastingCount),
    slowCallShare: shareOf(countOver(callsNs, SLOW_CALL_NS)),
    longDelayShare: shareOf(countOver(delaysNs, LONG_DELAY_NS)),
    slowCallNs: SLOW_CALL_NS,
    longDelayNs: LONG_DELAY_NS,
    unattributedCount,
    delays: listing(stages, stages.length, ([stage, valuesNs]) => {
      return { stage, medianNs: median(valuesNs), p95Ns: quantile(valuesNs, 0.95), longestNs: max(valuesNs) };
    }),
    queues: listing(queues, LISTED_STREAMS, ({ stream, launchCount, meanDepth, maxDepth, fullCount }) => ({
      stream: streams[stream].name,
      count: perStep(facts, launchCount),
      meanDepth,
      maxDepth,
      fullShare: fullCount / launchCount || null,
    })),
    fullDepth: FULL_QUEUE,
    depths: queues
      .filter(({ depths }) => depths.length > 0)
      .slice(0, PLOTTED_STREAMS)
      .map(({ stream, depths }) => ({ stream: streams[stream].name, ...seriesOf(depths) })),
  };
};
