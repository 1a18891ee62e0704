import { scaledTransfers } from "../../job/edits.js";
import { matchedOf } from "../../job/match.js";
import type { JobEdit } from "../../job/replay.js";
import type { Spelling } from "../../model/engine-settings.js";
import { formatNs, formatShare } from "../../model/format.js";
import { type Listing, listing, tableOf } from "../../model/listing.js";
import { type Text, text } from "../../model/text.js";
import type { JobCheck } from "../check.js";
import { lessExposed } from "../serving/ranks.js";
import { spellingsOf } from "../serving/settings.js";
import { workloadFor } from "../workload.js";
import { GUESSED_GAINS } from "../worth.js";
import {
  byOperation,
  certaintyText,
  communication,
  exposedTransfersOf,
  longestCalls,
  supportedNs,
  type Traffic,
  type TransferFigures,
  trafficOf,
  traffics,
} from "./exposure.js";

interface Figures extends TransferFigures {
  share: number;
  count: number;
  hideableNs: number;
  /** Of a serving engine. */
  setting?: Spelling[];
  /** Gloo runs the calls, on the cores that compute. */
  onHost?: boolean;
  operations: Listing<{ operation: string; count: number; timeNs: number }>;
}

const LEAST_SHARE = 0.1;
const LEAST_SAVING_SHARE = 0.02;
/** From this share on it is reported even where overlap alone wins little: the fix then lies with the host, or the other ranks. */
const LARGE_SHARE = 0.2;
const MAX_ROWS = 10;

const fixes: Record<Traffic, Text> = {
  ddp: text(
    "Tune DDP's `bucket_cap_mb`, so that gradients are reduced while the backward pass runs. Or send less: accumulate gradients under `no_sync()`, reduce in bf16.",
    "调整 DDP 的 `bucket_cap_mb`，使梯度规约与反向计算重叠。也可减少通信量：在 `no_sync()` 下累积梯度，或用 bf16 规约。",
  ),
  fsdp: text(
    "Let FSDP prefetch the next layer's weights, and shard the model in several units. Or send less: gather and reduce in bf16, or shard within each node only.",
    "让 FSDP 预取下一层的权重，并把模型切分为多个单元。也可减少通信量：用 bf16 收集和规约，或只在节点内分片。",
  ),
  tensor: text(
    "Turn on your framework's overlap of tensor-parallel collectives with their matmuls, or split each layer over fewer ranks, all in one node.",
    "开启框架的张量并行通信与矩阵乘重叠，或把每层切分到更少的 rank 上，且都位于同一节点。",
  ),
  pipeline: text(
    "Start the sends and receives between stages early and asynchronously, so that they run beside the next micro-batch.",
    "提前异步发起 stage 之间的收发，使其与下一个 micro-batch 的计算重叠。",
  ),
  experts: text(
    "Split the batch, so that one part's tokens travel while the experts work on another's.",
    "拆分 batch，使一部分 token 的传输与另一部分的专家计算重叠。",
  ),
  other: text(
    "Start these calls as soon as their inputs exist, asynchronously, and wait only where the result is needed. Or send less, in a narrower type.",
    "输入就绪后立即异步发起这些通信，仅在需要结果处等待。也可改用更窄的数据类型以减少通信量。",
  ),
};

function onHostFix(traffic: Traffic): Text {
  const less =
    traffic === "ddp"
      ? text("accumulate gradients under `no_sync()`", "在 `no_sync()` 下累积梯度")
      : text("make fewer calls, or use a narrower type", "减少调用次数，或改用更窄的数据类型");
  return text(
    `Send less: ${less.en}. Gloo works on the cores that compute, so overlap wins time only if each rank has a core beyond its \`OMP_NUM_THREADS\`.`,
    `减少通信量：${less.cn}。Gloo 与计算共用 CPU 核，只有每个 rank 在 \`OMP_NUM_THREADS\` 之外还有空闲核时，重叠才有收益。`,
  );
}

const [least, large, saving] = [LEAST_SHARE, LARGE_SHARE, LEAST_SAVING_SHARE].map(formatShare);

export const exposedCommunication: JobCheck<Figures, Traffic> = {
  id: "exposed-communication",
  scope: "job",
  section: "communication",
  name: text("Exposed communication", "未被掩盖的通信"),
  description: text(
    `Data moves while nothing computes for ${large} of the step, or for ${least} if overlap would win ${saving} back. Waiting for another recorded rank does not count.`,
    `未与计算重叠的数据传输占迭代的 ${large} 以上；或占 ${least} 以上，且重叠后可节省 ${saving} 以上。等待其他已采集 rank 的时间不计入。`,
  ),
  variants: traffics,
  needs: [communication],
  async run(context) {
    const { job } = context;
    const { all, usual } = exposedTransfersOf(job);
    const { member, spareComputeNs, ...figures } = usual;
    const share = figures.timeNs / member.summary.stepNs;
    // Gloo reduces on the cores that compute, and the replay cannot tell whether one is free.
    const onDevice = member.calls.groups.some(({ onHost }) => !onHost);
    const traffic = trafficOf(job, member);
    const setting = traffic === "experts" ? await spellingsOf(context, "overlap-experts") : [];
    // A server's next layer needs the result of each all-reduce at once.
    const canHide = onDevice && (!workloadFor(context).engine || setting.length > 0);
    if (!(share >= (canHide ? LEAST_SHARE : LARGE_SHARE))) return [];

    const hideableNs = canHide ? Math.min(figures.transmitNs ?? 0, spareComputeNs) : 0;
    const hiddenShares = new Map(
      all.map((one) => [one.member, Math.min(1, one.spareComputeNs / (one.transmitNs ?? Infinity))]),
    );
    const hiding = (gain: number): JobEdit =>
      scaledTransfers((one, row) => {
        const transferNs = one.calls.durationNs[row] - matchedOf(job.matching, one).waitNs[row];
        return 1 - (gain * (hiddenShares.get(one) ?? 0) * supportedNs(job, one, row)) / (transferNs || 1);
      });
    const operations = byOperation(job, member);
    return [
      {
        variant: traffic,
        rank: member.rank,
        ranks: all.filter((one) => one.timeNs >= LEAST_SHARE * one.member.summary.stepNs).map((one) => one.member.rank),
        jobEdit: canHide ? hiding(1) : undefined,
        // A transfer cannot hide behind a kernel that needs its result, and a trace does not show which do.
        formsNs: canHide ? [job.replay.savingNs(hiding(GUESSED_GAINS.cautious)) ?? 0] : [],
        minSavingShare: LEAST_SAVING_SHARE,
        staysUnpriced: share >= LARGE_SHARE,
        priority:
          canHide && Math.min(figures.timeNs, spareComputeNs) >= LEAST_SHARE * member.summary.stepNs ? "medium" : "low",
        evidence: {
          figures: {
            ...figures,
            share,
            count: member.calls.step.filter((step) => !member.summary.steps[step].warmup).length,
            hideableNs,
            setting,
            onHost: !canHide,
            operations: listing(operations, MAX_ROWS, ({ operation, count, timeNs }) => ({ operation, count, timeNs })),
          },
          windows: longestCalls(job, member),
          location: member.callLocation ?? undefined,
        },
      },
    ];
  },
  word(figures, { variant, workload, costOf }) {
    const usual = figures.onHost ? onHostFix(variant) : fixes[variant];
    const fix = workload.engine ? lessExposed(figures.setting ?? []) : usual;
    const [cost, certainty, hideable] = [costOf(figures.timeNs), certaintyText(figures), formatNs(figures.hideableNs)];
    const room =
      figures.hideableNs > 0
        ? text(
            ` There is compute enough to hide ${hideable}, which shortens the step only as far as the host keeps up.`,
            `现有计算最多可掩盖 ${hideable}；迭代能缩短多少，还取决于主机的下发能否跟上。`,
          )
        : text("", "");
    const first = figures.toldApart
      ? text("", "")
      : text(
          "Give whyslow every rank first, since this may be waiting for a late one. Otherwise: ",
          "这可能是在等待慢卡，请先提供所有 rank 的数据。若不是：",
        );
    return {
      title: text("Communication is not hidden behind compute", "通信没有被计算掩盖"),
      fix: text(first.en + fix.en, first.cn + fix.cn),
      summary: text(
        `Communication runs with no compute beside it for ${cost.en}. ${certainty.en}${room.en}`,
        `未与计算重叠的通信耗时${cost.cn}。${certainty.cn}${room.cn}`,
      ),
      blocks: tableOf(figures.operations, {
        operation: text("Collective", "通信算子"),
        count: text("Calls per step", "每步次数"),
        timeNs: text("Exposed per step", "每步未掩盖耗时"),
      }),
    };
  },
};
