// The one list of what a moment of a step can be spent on. Each moment has one cause, so they add up to the step.
import { type Text, text } from "./text.js";

export type CauseGroup = "compute" | "communication" | "memory" | "idle";

/** `compute` and `idle` also stand for their whole group, where a profile cannot tell its parts. */
const table = {
  compute: ["compute", text("Compute", "计算")],
  attention: ["compute", text("Attention", "注意力")],
  convolution: ["compute", text("Convolution", "卷积")],
  matmul: ["compute", text("Matmul", "矩阵乘")],
  elementwise: ["compute", text("Elementwise", "逐元素运算")],
  vector: ["compute", text("Other vector work", "其他向量运算")],
  tensorMove: ["compute", text("Tensor move", "张量搬运")],
  otherKernels: ["compute", text("Other kernels", "其他算子")],
  earlierWork: ["compute", text("Kernels launched before the step", "step 开始前下发的 kernel")],
  communication: ["communication", text("Exposed communication", "未掩盖的通信")],
  copies: ["memory", text("Exposed copies", "未掩盖的拷贝")],
  idle: ["idle", text("Idle", "空闲")],
  freeCopies: ["idle", text("Copies that the vendor counts as free time", "厂商计为空闲的拷贝")],
  dataLoader: ["idle", text("Waiting for the DataLoader", "等待 DataLoader")],
  gc: ["idle", text("Garbage collection", "垃圾回收")],
  compile: ["idle", text("Waiting for compilation", "等待编译")],
  firstUse: ["idle", text("Loading kernels at first use", "首次使用时加载 kernel")],
  allocation: ["idle", text("Waiting for the allocator", "等待内存分配")],
  hostCollective: ["idle", text("Waiting for host collectives", "等待主机侧集合通信")],
  dispatch: ["idle", text("Waiting for launches", "等待算子下发")],
  blocked: ["idle", text("The host is in a blocking call", "主机处于阻塞调用中")],
  host: ["idle", text("Other host work", "其他主机侧工作")],
  backToBack: ["idle", text("Gaps between queued kernels", "已排队 kernel 的间隙")],
  dependency: ["idle", text("Waiting for a stream or event", "等待其他流或事件")],
  otherGpu: ["idle", text("Waiting for another GPU of the process", "等待同一进程的另一个 GPU")],
  unattributed: ["idle", text("Idle, cause not recorded", "空闲（原因未记录）")],
} satisfies Record<string, [CauseGroup, Text]>;

export type Cause = keyof typeof table;
export const causes = Object.keys(table) as Cause[];

/** Time by cause. One that took none is left out. */
export type CauseTimes = Partial<Record<Cause, number>>;

export function groupOf(cause: Cause): CauseGroup {
  return table[cause][0];
}

export function causeLabel(cause: Cause): Text {
  return table[cause][1];
}

export function groupNs(times: CauseTimes, group: CauseGroup): number {
  return causes.reduce((ns, cause) => ns + (groupOf(cause) === group ? (times[cause] ?? 0) : 0), 0);
}

/** Divides sums, which are by place in `causes`, into whole nanoseconds that still add up to their whole. */
export function meanTimes(sumsNs: ArrayLike<number>, count: number): CauseTimes {
  const times: CauseTimes = {};
  let soFarNs = 0;
  for (const [place, cause] of causes.entries()) {
    const ns = Math.round((soFarNs + sumsNs[place]) / count) - Math.round(soFarNs / count);
    soFarNs += sumsNs[place];
    if (ns !== 0) times[cause] = ns;
  }
  return times;
}
