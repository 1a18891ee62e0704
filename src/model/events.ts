// The event tables of a profile. Times are integer nanoseconds from the profile's origin.
import { maskOf } from "./columns.js";
import type { Table } from "./table.js";

export const HostKind = {
  /** A framework operator: `aten::mm`, an autograd node. */
  Operator: 0,
  /** A named range: `Optimizer.step#…`, `enumerate(DataLoader)#…`, `gloo:all_reduce`, an NVTX range. */
  Annotation: 1,
  /** A step marked by the profiler: `ProfilerStep#N`. */
  Step: 2,
  /** A runtime or driver call: `cudaLaunchKernel`, `hipMemcpy`, `AscendCL@…`, `Node@launch`. */
  Runtime: 3,
  /** A Python frame. */
  Python: 4,
  /** A pause of Python's garbage collector. */
  Gc: 5,
  /** Putting a task on a queue for another thread (Ascend). */
  Enqueue: 6,
  /** Running a task from such a queue. */
  Dequeue: 7,
} as const;

export const hostSchema = {
  startNs: "f64",
  durationNs: "f64",
  name: "string",
  /** A `HostKind`. */
  kind: "u8",
  /** An index into `Profile.threads`. */
  thread: "u32",
  /** The innermost event around this one on its thread; always an earlier row. */
  parent: "row",
  /** Input shapes and types as the profiler spells them: decode with `model/tensors`. */
  shapes: "string",
  dtypes: "string",
  /** Scalar arguments, as a JSON list with one string for each input. */
  scalars: "string",
  /** Python frames, innermost first, joined by `;`. Newer Kineto traces have `Python` parents instead. */
  stack: "string",
  /** One more than the number that autograd's next node gets; 0 where gradients are off, or it is not recorded. */
  autogradNode: "u32",
} as const;

/** Sorted by start, longer first on a tie. */
export type HostEvents = Table<typeof hostSchema>;

export const DeviceKind = { Compute: 0, Communication: 1, Copy: 2, Set: 3 } as const;

/** The two sorts of `DeviceKind`, as masks. */
export const KERNELS = maskOf(DeviceKind.Compute, DeviceKind.Communication);
export const MOVES = maskOf(DeviceKind.Copy, DeviceKind.Set);

export function isKernel(kind: number): boolean {
  return kind === DeviceKind.Compute || kind === DeviceKind.Communication;
}

export const deviceSchema = {
  startNs: "f64",
  durationNs: "f64",
  /** Every reader names copies as Kineto does: `Memcpy HtoD (Pageable -> Device)`. */
  name: "string",
  /** A `DeviceKind`. Compute and communication events are the kernels. */
  kind: "u8",
  /** An index into `Profile.streams`. */
  stream: "u32",
  /** The host row of the runtime call that queued it. A graph launch queues many. */
  launch: "row",
  /** The host row of the innermost operator that it works for. */
  operator: "row",
  /** Size of a copy or set; 0 where unknown. */
  bytes: "f64",
  /** Thread blocks on a GPU, Block Dim on Ascend; 0 where unknown. */
  blocks: "u32",
  /** Estimated occupancy from 0 to 1; 0 where unknown. */
  occupancy: "f32",
  /** The row of `Profile.kernelDetails`. */
  detail: "row",
} as const;

/** Work that keeps the device busy, sorted by start, longer first on a tie. */
export type DeviceEvents = Table<typeof deviceSchema>;

export const kernelDetailSchema = {
  /** `MatMulV2`, `Cast`. */
  opType: "string",
  /** `AI_CORE`, `AI_VECTOR_CORE`, `MIX_AIC`, `MIX_AIV`, `AI_CPU`, `DSA_SQE`, `COMMUNICATION`. */
  core: "string",
  /** `static` or `dynamic`. */
  state: "string",
  mixBlocks: "u32",
  /** `;` between tensors and `,` between dimensions, without quotes. */
  inputShapes: "string",
  inputDtypes: "string",
  inputFormats: "string",
  outputShapes: "string",
  outputDtypes: "string",
  outputFormats: "string",
} as const;

/** What Ascend records about a kernel beyond its timing. `N/A` is the empty string. */
export type KernelDetails = Table<typeof kernelDetailSchema>;

export const WaitKind = {
  /** The host waits for one stream. */
  Stream: 0,
  /** The host waits for the whole device. */
  Device: 1,
  /** The host waits for an event. */
  Event: 2,
  /** A stream waits for an event of another stream. */
  StreamForEvent: 3,
} as const;

export const waitSchema = {
  /** A `WaitKind`. */
  kind: "u8",
  startNs: "f64",
  durationNs: "f64",
  /** The host row of the call that asked for the wait. */
  call: "row",
  /** The stream that is waited for (`Stream`) or that waits (`StreamForEvent`). */
  stream: "row",
  /** The stream on which the event was recorded, and the host row of the call that recorded it. */
  eventStream: "row",
  eventRecord: "row",
} as const;

/** Synchronisations as the device saw them. Most profiles have only the host's calls. */
export type Waits = Table<typeof waitSchema>;

export const linkSchema = { from: "row", to: "row" } as const;

/** Pairs of host rows. */
export type Links = Table<typeof linkSchema>;

export const collectiveSchema = {
  /** Its kernel, if it has one: gloo works on the host. */
  device: "row",
  /** The host event that describes it, if any. */
  host: "row",
  /** Of its event, or in the vendor's summary. */
  name: "string",
  startNs: "f64",
  durationNs: "f64",
  /** An index into the rank's steps; and the step's number, where the vendor's summary states it. */
  step: "row",
  stepNumber: "row",
  /** In lower case, without punctuation: `allreduce`, `recv`. A reader may leave it as the profiler spells it. */
  operation: "string",
  /** The process group's id, the same on each of its ranks. */
  group: "string",
  /** 0 where unknown. */
  groupSize: "u32",
  /** The larger of input and output; 0 where unknown. */
  bytes: "f64",
  dtype: "string",
  /** Its number within the group, or `NONE`. */
  sequence: "row",
  /** The other rank of a send or receive, by its place in the group; or `NONE`. */
  peer: "row",
  /** The sizes of input and output; 0 where unknown. */
  inputElements: "f64",
  outputElements: "f64",
  /** Rows for each rank in an all-to-all, as JSON lists. PyTorch cuts long ones short with `...`. */
  inputSplits: "string",
  outputSplits: "string",
  /** What it moved within its server and between servers, where recorded. Times add up links that work side by side. */
  localBytes: "f64",
  localNs: "f64",
  remoteBytes: "f64",
  remoteNs: "f64",
  /** The most that this rank's record supports as time in which data moved; 0 where nothing tells. */
  transferNs: "f64",
  /** Its time with no compute beside it. */
  exposedNs: "f64",
} as const;

/**
 * Collectives, sends and receives. A reader fills in what its files state; `collectivesOf` gives every call a row,
 * and works out the rest.
 */
export type Collectives = Table<typeof collectiveSchema>;

export const transferSchema = {
  startNs: "f64",
  durationNs: "f64",
  /** `Memcpy`, `Reduce_Inline`. */
  name: "string",
  bytes: "f64",
  /** `SDMA`, `RDMA`, `LOCAL`. */
  transport: "string",
  /** `HCCS`, `PCIE`, `ROCE`, `ON_CHIP`. */
  link: "string",
  sourceRank: "row",
  targetRank: "row",
} as const;

/** The tasks of Ascend collectives that move data. */
export type Transfers = Table<typeof transferSchema>;

export const memorySchema = {
  timeNs: "f64",
  /** Negative for a release; 0 where only the totals are known. */
  bytes: "f64",
  /** The allocator's totals after the event; NaN where unknown. */
  allocatedBytes: "f64",
  reservedBytes: "f64",
  /** 1 for device memory, 0 for the host's. */
  onDevice: "u8",
  /** Which device, where the profiler tells. */
  device: "u8",
  /** The thread that asked for it, where recorded. */
  thread: "row",
  /** The operator that asked for it, where recorded. */
  operatorName: "string",
} as const;

/** Allocations and releases, sorted by time. */
export type MemoryEvents = Table<typeof memorySchema>;

export const frequencySchema = { timeNs: "f64", megahertz: "f32" } as const;

/** The core clock from each time on, sorted by time. */
export type Frequencies = Table<typeof frequencySchema>;
