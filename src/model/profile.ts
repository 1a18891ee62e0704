import type { Notice } from "./errors.js";
import type {
  Collectives,
  DeviceEvents,
  Frequencies,
  HostEvents,
  KernelDetails,
  Links,
  MemoryEvents,
  Transfers,
  Waits,
} from "./events.js";
import type { KernelRule } from "./kernel-class.js";
import type { RecordingOption } from "./recording.js";
import type { Strings } from "./strings.js";

export type Vendor = "nvidia" | "amd" | "ascend" | "tpu" | "cpu" | "other";
export type Framework = "pytorch" | "mindspore" | "jax" | "onnxruntime";
/** The id of a reader, such as `kineto`, `ascend-text`, `ascend-db` or `nsys`. A later release may add others. */
export type ProfileFormat = string;

/** Where one rank's data lies. Plain JSON, so that it can go to a worker or another machine. */
export interface RankSource {
  format: ProfileFormat;
  /** A file, or an Ascend folder. */
  path: string;
  /** The rank that the names of files and folders give, if any. */
  rank: number | null;
  /** Which device or rank, in a file that holds several. */
  part?: string;
  /** Every file that will be read, for progress and for telling when a digest is stale. */
  files: string[];
}

export interface ProcessGroup {
  id: string;
  /** `dp`, `tp`, `pp`, `default_pg`; empty where unknown. */
  description: string;
  ranks: number[];
}

export type ParallelSizes = Partial<Record<"data" | "tensor" | "pipeline" | "expert" | "context", number>>;

/** What a profile says about its job. Absent means not recorded. */
export interface ProfileMeta {
  vendor: Vendor;
  rank?: number;
  worldSize?: number;
  hostName?: string;
  framework?: Framework;
  frameworkVersion?: string;
  cannVersion?: string;
  /** Major and minor: `6.4`. */
  rocmVersion?: string;
  /** Ascend's profiler level. */
  level?: 0 | 1 | 2;
  /** The options that the profiler says were on. */
  recordedWith?: RecordingOption[];
  /** `nccl`, `gloo`, `hccl`. */
  backend?: string;
  groups?: ProcessGroup[];
  parallelSizes?: ParallelSizes;
  /** Unset variables are left out. Never copied to a result, but for the values that a finding cites. */
  environment?: Record<string, string>;
  deviceName?: string;
  deviceMemoryBytes?: number;
  /** Bytes per second. */
  deviceBandwidth?: number;
  /** 8.0 for an A100. */
  computeCapability?: number;
  /** SMs, compute units or AI Cores. */
  coreCount?: number;
  vectorCoreCount?: number;
  ratedMegahertz?: number;
}

/** A step as the vendor's own summary gives it (Ascend's step_trace_time). */
export interface RecordedStep {
  number: number | null;
  computeNs: number;
  exposedCommunicationNs: number;
  overlappedNs: number;
  idleNs: number;
  /** Time in pipeline receives. */
  bubbleNs: number;
  stageNs: number;
  preparingNs: number | null;
}

export interface Transit {
  /** `SDMA`, `RDMA`, `HCCS`, `PCIE`, `SIO`, `LOCAL`. SDMA repeats the in-server links. */
  transport: string;
  bytes: number;
  transitNs: number;
}

export function gigabytesPerSecond({ bytes, transitNs }: { bytes: number; transitNs: number }): number {
  return transitNs > 0 ? bytes / transitNs : 0;
}

/** An entry of Ascend's communication.json, kept only to write msprof-analyze's files. The analysis reads `Collectives`. */
export interface RecordedCollective {
  step: number | null;
  /** `hcom_allReduce__586_0_1`. */
  name: string;
  group: string;
  pointToPoint: boolean;
  startNs: number;
  elapsedNs: number;
  transitNs: number;
  waitNs: number;
  synchronizationNs: number;
  idleNs: number;
  transits: (Transit & { largePacketShare: number; sizes: { bytes: number; count: number; transitNs: number }[] })[];
}

/** One cell of the vendor's communication matrix. Ranks are positions within the group. */
export interface RecordedLink extends Transit {
  step: number | null;
  /** `allreduce-top1`, `allreduce-total`. */
  label: string;
  operationName: string;
  group: string;
  pointToPoint: boolean;
  source: number;
  target: number;
}

/** One of the GPUs that a process drives. */
export interface Gpu {
  /** As `Profile.streams` and `Profile.memory` state it. */
  number: number;
  /** As a source names it. */
  part: string;
  meta: Partial<ProfileMeta>;
}

/** One rank's recording, whichever profiler made it. */
export interface Profile {
  source: RankSource;
  /** Where the events are of several GPUs. No rank has this: `gpuProfile` makes one for each. */
  gpus?: Gpu[];
  /** Where the rank is one of a process's GPUs: the profile of them all, whose host it shares, and its own rows there. */
  process?: { profile: Profile; deviceRows: Uint32Array };
  meta: ProfileMeta;
  /** Time 0 on the profiler's clock: since 1970 where the format tells. */
  originNs: bigint;
  strings: Strings;
  threads: { name: string }[];
  streams: { name: string; device: number }[];
  host: HostEvents;
  /** Where several devices' profiles share one finished table of host events: what has been worked out from it. */
  hostFacts?: Map<unknown, unknown>;
  device: DeviceEvents;
  /** False where the files hold summaries alone, so that an empty `device` says nothing. */
  kernelsKnown: boolean;
  kernelDetails: KernelDetails;
  /** The rules that the profile was read with. */
  kernelRules: readonly KernelRule[];
  /**
   * Hardware counters, by row of `kernelDetails`; NaN where blank. Keys are kernel_details.csv's headers in lower
   * case (`aic_mac_ratio`, `mte2_ratio`), with `_ns` for `(us)`: `aicore_time_ns`.
   */
  counters: Map<string, Float32Array>;
  waits: Waits;
  /** From an `Enqueue` to its `Dequeue`. */
  handoffs: Links;
  /** From a forward operator to its backward one. */
  backward: Links;
  collectives: Collectives;
  transfers: Transfers;
  memory: MemoryEvents;
  frequencies: Frequencies;
  /** Step boundaries, for profiles that record them without `Step` host events. */
  stepMarks: { number: number; startNs: number; endNs: number }[];
  recordedSteps: RecordedStep[];
  recordedCollectives: RecordedCollective[];
  recordedLinks: RecordedLink[];
  notices: Notice[];
}
