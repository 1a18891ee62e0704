// The processes on one GPU of a rocprofv3 recording, with all their GPUs, whichever of its outputs holds them.
import { withDatabase } from "../../io/sqlite.js";
import { largestBy } from "../../model/collections.js";
import { FileError, type Notice, noticeOf } from "../../model/errors.js";
import { DeviceKind, HostKind } from "../../model/events.js";
import type { Gpu, Profile, RankSource } from "../../model/profile.js";
import { text } from "../../model/text.js";
import { Candidate } from "../candidate.js";
import { DraftBuilder } from "../draft-builder.js";
import { IdIndex } from "../id-index.js";
import type { ReadOptions } from "../options.js";
import { rangeLabeller } from "../ranges.js";
import { readCsv } from "./csv.js";
import { readDatabase } from "./database.js";
import { readJson } from "./json.js";
import { outputOf } from "./outputs.js";
import { gpuNumbers, NO_KERNELS, type ProcessRecords } from "./records.js";

async function readProcesses(source: RankSource, notices: Notice[], options: ReadOptions): Promise<ProcessRecords[]> {
  const output = outputOf(new Candidate(source.path));
  if (output === "database") return withDatabase(source.path, readDatabase);
  return output === "csv" ? readCsv(source.files, notices) : readJson(source.path, notices, options);
}

/** A process, and how far its times lie from the profile's. */
interface Process {
  records: ProcessRecords;
  shiftNs: number;
}

/** The busiest process, and those that ran beside it. Any other is of another run, or has another machine's clock. */
function atOneTime<One extends { records: ProcessRecords }>(processes: One[]): One[] {
  if (processes.length === 1) return processes;
  const spans = processes.map(({ records }) => {
    const { startNs, durationNs, length } = records.dispatches.build();
    const span = { startNs: Infinity, endNs: -Infinity, busyNs: 0 };
    for (let row = 0, originNs = Number(records.originNs); row < length; row++) {
      if (!(durationNs[row] >= 0)) continue;
      span.startNs = Math.min(span.startNs, originNs + startNs[row]);
      span.endNs = Math.max(span.endNs, originNs + startNs[row] + durationNs[row]);
      span.busyNs += durationNs[row];
    }
    return span;
  });
  const busiest = largestBy(spans, ({ busyNs }) => busyNs);
  return processes.filter(
    (_, at) => spans[at] === busiest || (spans[at].startNs < busiest.endNs && busiest.startNs < spans[at].endNs),
  );
}

/** Returns the host row of each correlation id. */
function addHostEvents(builder: DraftBuilder, { records, shiftNs }: Process): IdIndex {
  const launches = new IdIndex();
  const calls = records.calls.build();
  for (let row = 0; row < calls.length; row++) {
    const name = builder.profile.strings.intern(records.callNames.get(calls.name[row]) ?? "");
    const thread = builder.thread(calls.thread[row]);
    launches.set(
      calls.correlation[row],
      builder.addHost(calls.startNs[row] + shiftNs, calls.durationNs[row], HostKind.Runtime, name, thread),
    );
  }
  const labelOf = rangeLabeller(builder);
  const ranges = records.ranges.build();
  for (let row = 0; row < ranges.length; row++) {
    const label = records.rangeNames.get(ranges.name[row]);
    // Marks have no length, and ROCTx's other calls no text but their own names.
    if (!label || ranges.durationNs[row] === 0 || /^roctx[A-Z]/.test(label)) continue;
    const { kind, name, shapes } = labelOf(label);
    const event = builder.addHost(
      ranges.startNs[row] + shiftNs,
      ranges.durationNs[row],
      kind,
      name,
      builder.thread(ranges.thread[row]),
    );
    builder.host.columns.shapes[event] = shapes;
  }
  return launches;
}

function addDeviceEvents(
  builder: DraftBuilder,
  { records, shiftNs }: Process,
  agent: number,
  device: number,
  launches: IdIndex,
): void {
  const { strings } = builder.profile;
  // Each process numbers its streams by itself, and has a stream 0 on each GPU.
  const known = new Map<number, number>();
  function streamOf(id: number): number {
    if (!known.has(id)) known.set(id, builder.addStream(device, id < 0 ? `queue ${-1 - id}` : id));
    return known.get(id) as number;
  }
  // Without the calls that order streams, the few hardware queues say more about what ran after what.
  const trackOf = (stream: number, queue: number): number =>
    streamOf(records.calls.length > 0 && stream >= 0 ? stream : -1 - queue);
  const kernels = records.dispatches.build();
  for (let row = 0; row < kernels.length; row++) {
    if (kernels.agent[row] !== agent) continue;
    const symbol = records.kernelNames.get(kernels.name[row]) || `kernel ${kernels.name[row]}`;
    const name = strings.intern(symbol.endsWith(".kd") ? symbol.slice(0, -3) : symbol);
    const event = builder.addDevice(
      kernels.startNs[row] + shiftNs,
      kernels.durationNs[row],
      DeviceKind.Compute,
      name,
      trackOf(kernels.stream[row], kernels.queue[row]),
    );
    builder.device.columns.launch[event] = launches.get(kernels.correlation[row]);
    builder.device.columns.blocks[event] = kernels.blocks[row];
  }
  const copies = records.copies.build();
  for (let row = 0; row < copies.length; row++) {
    const ends = [copies.sourceAgent[row], copies.agent[row]];
    if (!ends.includes(agent)) continue;
    const [from, to] = ends.map((end) => (records.gpus.has(end) ? "Device" : "Host"));
    const name = strings.intern(`Memcpy ${from[0]}to${to[0]} (${from} -> ${to})`);
    const event = builder.addDevice(
      copies.startNs[row] + shiftNs,
      copies.durationNs[row],
      DeviceKind.Copy,
      name,
      streamOf(copies.stream[row]),
    );
    builder.device.columns.launch[event] = launches.get(copies.correlation[row]);
    builder.device.columns.bytes[event] = copies.bytes[row];
  }
}

export async function readRocprof(source: RankSource, options: ReadOptions): Promise<Profile> {
  const file = source.path;
  const builder = new DraftBuilder(source, "amd");
  const { notices, meta } = builder.profile;
  const all = await readProcesses(source, notices, options);
  const agents = all.map((records) => [...new Set(records.dispatches.build().agent)]);
  const numbers = gpuNumbers(all.map((records, at) => ({ records, agents: agents[at] })));
  const onGpu = all
    .map((records, at) => ({ records, gpus: new Map(agents[at].map((agent, place) => [agent, numbers[at][place]])) }))
    .filter(({ gpus }) => [...gpus.values()].some((number) => (source.part ?? String(number)) === String(number)));
  if (onGpu.length === 0) {
    const cause = notices.some(({ code }) => code === "cut-short")
      ? "is cut short before its first kernel"
      : NO_KERNELS;
    throw new FileError(file, cause);
  }
  const own = atOneTime(onGpu);
  if (own.length < onGpu.length) {
    const said = text(
      `${onGpu.length - own.length} process(es) used the GPU at another time than the busiest, and were left out.`,
      `有 ${onGpu.length - own.length} 个进程使用该 GPU 的时间与最忙的进程不重叠，已略去。`,
    );
    notices.push(noticeOf("other-recordings", file, said));
  }
  const { originNs = 0n, hostName } = own[0].records;
  const driven = new Map<number, Gpu>();
  for (const { records, gpus } of own) {
    const process = { records, shiftNs: Number((records.originNs ?? originNs) - originNs) };
    const launches = addHostEvents(builder, process);
    for (const [agent, number] of gpus) {
      addDeviceEvents(builder, process, agent, number, launches);
      driven.set(number, { number, part: String(number), meta: records.gpus.get(agent)?.meta ?? {} });
    }
  }
  const gpus = [...driven.values()];
  Object.assign(meta, gpus.length === 1 && gpus[0].meta, { hostName });
  Object.assign(builder.profile, { originNs }, gpus.length > 1 && { gpus });
  return builder.build(file);
}
