// ONNX Runtime's own profile. Each run is a step, and each node a range of its name around an operator of its type.

import { FileError, noticeOf } from "../../model/errors.js";
import { DeviceKind, HostKind } from "../../model/events.js";
import type { Profile, RankSource, Vendor } from "../../model/profile.js";
import { NONE } from "../../model/table.js";
import { text } from "../../model/text.js";
import { verifyGzip } from "../chunks.js";
import { DraftBuilder } from "../draft-builder.js";
import { countOf, entriesOf, listOf, textOf } from "../loose-json.js";
import { type Event, forEachEvent } from "./events.js";
import { addWaits } from "./waits.js";

const NODE_ENDING = "_kernel_time";
/** The providers that return from a node before its work is done. */
const QUEUEING_PROVIDERS: [RegExp, Vendor][] = [
  [/^(CUDA|Tensorrt|NvTensorRTRTX)/i, "nvidia"],
  [/^(ROCM|MIGraphX)/i, "amd"],
  [/^(Dml|WebGpu|Js|CANN)Execution/i, "other"],
];
const COPY = /^(?:Memcpy|Copy)(Host|Device)(?:Array)?To(Host|Device)/;

class SessionReader {
  readonly providers = new Set<string>();
  /** By thread. */
  readonly runCounts = new Map<number, number>();
  runsOverlap = false;
  /** A kernel is written after the node that launched it. */
  private latestNode = { name: "", type: "", row: NONE };
  private latestRun = { number: -1, endNs: Number.NEGATIVE_INFINITY };

  constructor(readonly builder: DraftBuilder) {}

  read(event: Event): void {
    if (event.category === "Kernel") this.kernel(event);
    else if (event.category === "Node" && event.name.endsWith(NODE_ENDING)) this.node(event);
    else if (event.name === "model_run") this.run(event);
    else if (event.category === "Session") this.addHost(event, HostKind.Annotation, event.name);
  }

  /** The kernels that follow are of no node that is read. */
  passOver(): void {
    this.latestNode.row = NONE;
  }

  private addHost({ startNs, durationNs, thread }: Event, kind: number, name: string): number {
    const { builder } = this;
    return builder.addHost(startNs, durationNs, kind, builder.profile.strings.intern(name), builder.thread(thread));
  }

  private run(event: Event): void {
    const { thread, startNs, durationNs } = event;
    this.runCounts.set(thread, (this.runCounts.get(thread) ?? 0) + 1);
    this.runsOverlap ||= this.runCounts.size > 1 && startNs < this.latestRun.endNs;
    this.latestRun = { number: this.latestRun.number + 1, endNs: startNs + durationNs };
    this.addHost(event, HostKind.Step, `run ${this.latestRun.number}`);
  }

  private node(event: Event): void {
    const { host, profile } = this.builder;
    const { name, args } = event;
    const type = textOf(args.op_name) ?? "Node";
    this.addHost(event, HostKind.Annotation, name.slice(0, -NODE_ENDING.length));
    const row = this.addHost(event, HostKind.Operator, type);
    const inputs = listOf(args.input_type_shape).flatMap(entriesOf);
    if (inputs.length > 0) {
      host.columns.dtypes[row] = profile.strings.intern(JSON.stringify(inputs.map(([dtype]) => dtype)));
      host.columns.shapes[row] = profile.strings.intern(JSON.stringify(inputs.map(([, shape]) => shape)));
    }
    this.providers.add(textOf(args.provider) ?? "");
    this.latestNode = { name, type, row };
  }

  private kernel({ name, startNs, durationNs, args }: Event): void {
    const { builder, latestNode } = this;
    const [, from, to] = COPY.exec(name) ?? [];
    const label = builder.profile.strings.intern(from ? `Memcpy ${from[0]}to${to[0]} (${from} -> ${to})` : name);
    const stream = builder.stream(countOf(args.stream) ?? 0);
    const row = builder.addDevice(startNs, durationNs, from ? DeviceKind.Copy : DeviceKind.Compute, label, stream);
    const { columns } = builder.device;
    // In older versions a kernel names only its node's type.
    const isLatest = args.parent_name ? args.parent_name === latestNode.name : args.op_name === latestNode.type;
    if (isLatest) columns.operator[row] = latestNode.row;
    columns.blocks[row] = (countOf(args.grid_x) ?? 0) * (countOf(args.grid_y) ?? 1) * (countOf(args.grid_z) ?? 1);
  }
}

/** Reads the host events of all threads, or of one. The others' kernels stay, since they keep the device busy. */
function readSession(source: RankSource, onlyThread?: number): SessionReader {
  const reader = new SessionReader(new DraftBuilder(source, "cpu"));
  forEachEvent(source.path, reader.builder.profile.notices, (event) => {
    if (event.category === "Kernel" || (onlyThread ?? event.thread) === event.thread) reader.read(event);
    else reader.passOver();
  });
  return reader;
}

export async function readOnnxRuntime(source: RankSource): Promise<Profile> {
  const file = source.path;
  await verifyGzip(file);
  const whole = readSession(source);
  // Runs that overlap, as a server's do, cannot all be steps.
  const [busiest] = [...whole.runCounts].sort((a, b) => b[1] - a[1]);
  const { builder, providers } = whole.runsOverlap ? readSession(source, busiest[0]) : whole;
  addWaits(builder);
  const draft = builder.build(file);
  const { host, device, meta, notices } = draft;
  if (!host.kind.includes(HostKind.Operator))
    throw new FileError(file, "holds no run of the model; call end_profiling() after the runs");
  if (whole.runsOverlap) {
    const said = text(
      `${whole.runCounts.size} threads run the model at once; the steps are the runs of the one with the most.`,
      `有 ${whole.runCounts.size} 个线程同时运行该模型；以运行次数最多的那个线程的各次运行作为迭代。`,
    );
    notices.push(noticeOf("other-recordings", file, said));
  }
  const queueing = QUEUEING_PROVIDERS.find(([pattern]) => [...providers].some((name) => pattern.test(name)));
  meta.framework = "onnxruntime";
  meta.vendor = queueing?.[1] ?? (device.length > 0 ? "other" : "cpu");
  if (queueing && device.length === 0) {
    const said = text(
      "The nodes ran on a device, but its kernels were not recorded: a node's time is only that of its launch. " +
        "For CUDA, use a build with --enable_cuda_profiling, or Nsight Systems.",
      "节点在设备上运行，但未记录其 kernel：节点的时间只是下发的时间。CUDA 请使用带 --enable_cuda_profiling 的构建，或使用 Nsight Systems。",
    );
    notices.push(noticeOf("lost-records", file, said));
  }
  return draft;
}
