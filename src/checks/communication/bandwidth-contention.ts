import { maskOf } from "../../model/columns.js";
import { KernelClass } from "../../model/kernel-class.js";
import { NONE } from "../../model/table.js";
import { text } from "../../model/text.js";
import { collectivesOf } from "../../rank/collectives.js";
import { coveredNs, unionOf } from "../../rank/intervals.js";
import { kernelClassesOf } from "../../rank/kernel-class.js";
import type { Check } from "../check.js";
import { perStep, worstWindows } from "../evidence.js";
import { ascendOnly, communication, deviceEvents } from "../needs.js";
import {
  bandwidthOf,
  excessNs,
  type ListedMessages,
  longestMessages,
  messageSizes,
  messageTable,
  transitNs,
  transportsOf,
  worthSpeeding,
} from "./messages.js";

interface Figures {
  count: number;
  timeNs: number;
  messages: ListedMessages;
}

const SDMA_GIGABYTES_PER_SECOND = 18;
const MIN_SHARE_OF_BANDWIDTH = 0.8;
/** Smaller messages are slow whatever runs beside them. */
const MIN_BYTES = 1e6;

export const bandwidthContention: Check<Figures> = {
  id: "bandwidth-contention",
  section: "communication",
  name: text("Bandwidth contention", "带宽抢占"),
  description: text(
    "SDMA collectives of 1 MB or more overlap a matmul and run under 14.4 GB/s, at a cost of 1% of the step.",
    "数据量不小于 1 MB 的 SDMA 通信与矩阵乘并行，带宽低于 14.4 GB/s，且损失达到单步耗时的 1%。",
  ),
  needs: [ascendOnly, communication, deviceEvents, messageSizes],
  run({ profile: { device }, facts }) {
    const classes = facts.of(kernelClassesOf);
    const matmuls = unionOf(device, classes, maskOf(KernelClass.Matmul));
    const table = facts.of(collectivesOf);
    const local = facts.of(transportsOf).find(({ name }) => name === "SDMA");
    if (!local) return [];
    const rows = local.rows.filter((row) => {
      if (local.bytes[row] < MIN_BYTES || table.device[row] === NONE) return false;
      const slow = bandwidthOf(local, row) < MIN_SHARE_OF_BANDWIDTH * SDMA_GIGABYTES_PER_SECOND;
      // A collective waits first and transmits last; a matmul during its wait takes nothing from it.
      const endNs = table.startNs[row] + table.durationNs[row];
      return slow && coveredNs(matmuls, endNs - excessNs(facts, local, row, Infinity), endNs) > 0;
    });
    const slowed = [{ ...local, rows }];
    if (!worthSpeeding(facts, slowed, () => SDMA_GIGABYTES_PER_SECOND)) return [];

    const timeNs = perStep(facts, transitNs(facts, slowed));
    const figures = { count: rows.length, timeNs, messages: longestMessages(facts, slowed) };
    return [{ evidence: { figures, windows: worstWindows(table, rows) } }];
  },
  word({ timeNs, messages }, { costOf }) {
    const cost = costOf(timeNs);
    return {
      title: text("Collectives slow down while matmuls run", "集合通信与矩阵乘并行时带宽下降"),
      fix: text(
        "Both draw on memory bandwidth. Time a run with the overlap of communication and compute turned off, and keep the faster one.",
        "两者会争抢内存带宽。请关闭通信与计算的并行后再测一次，保留更快的配置。",
      ),
      summary: text(
        `SDMA transfers that overlap a matmul and stay under 14.4 GB/s take ${cost.en}.`,
        `与矩阵乘并行且带宽低于 14.4 GB/s 的 SDMA 传输耗时${cost.cn}。`,
      ),
      blocks: messageTable(messages),
    };
  },
};
