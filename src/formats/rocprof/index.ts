// One GPU of a rocprofv3 recording, whichever of its outputs holds it.

import { withDatabase } from "../../io/sqlite.js";
import { FileError, type Notice, noticeOf } from "../../model/errors.js";
import { DeviceKind, HostKind } from "../../model/events.js";
import type { Profile, RankSource } from "../../model/profile.js";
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
import { NO_KERNELS, type ProcessRecords } from "./records.js";

async function readProcesses(source: RankSource, notices: Notice[], options: ReadOptions): Promise<ProcessRecords[]> {
  const output = outputOf(new Candidate(source.path));
  if (output === "database") return withDatabase(source.path, readDatabase);
  return output === "csv" ? readCsv(source.files, notices) : readJson(source.path, notices, options);
}

/** Each GPU of each process, busiest first. */
function usedGpus(processes: ProcessRecords[]): { records: ProcessRecords; agent: number; busyNs: number }[] {
  const gpus = processes.flatMap((records) => {
    const { agent, durationNs, length } = records.dispatches.build();
    const busy = new Map<number, number>();
    for (let row = 0; row < length; row++) busy.set(agent[row], (busy.get(agent[row]) ?? 0) + (durationNs[row] || 0));
    return [...busy].map(([id, busyNs]) => ({ records, agent: id, busyNs }));
  });
  return gpus.sort((a, b) => b.busyNs - a.busyNs);
}

/** Returns the host row of each correlation id. */
function addHostEvents(builder: DraftBuilder, records: ProcessRecords): IdIndex {
  const launches = new IdIndex();
  const calls = records.calls.build();
  for (let row = 0; row < calls.length; row++) {
    const name = builder.profile.strings.intern(records.callNames.get(calls.name[row]) ?? "");
    const thread = builder.thread(calls.thread[row]);
    launches.set(
      calls.correlation[row],
      builder.addHost(calls.startNs[row], calls.durationNs[row], HostKind.Runtime, name, thread),
    );
  }
  const labelOf = rangeLabeller(builder);
  const ranges = records.ranges.build();
  for (let row = 0; row < ranges.length; row++) {
    const text = records.rangeNames.get(ranges.name[row]);
    // Marks have no length, and ROCTx's other calls no text but their own names.
    if (!text || ranges.durationNs[row] === 0 || /^roctx[A-Z]/.test(text)) continue;
    const { kind, name, shapes } = labelOf(text);
    const event = builder.addHost(
      ranges.startNs[row],
      ranges.durationNs[row],
      kind,
      name,
      builder.thread(ranges.thread[row]),
    );
    builder.host.columns.shapes[event] = shapes;
  }
  return launches;
}

function addDeviceEvents(builder: DraftBuilder, records: ProcessRecords, agent: number, launches: IdIndex): void {
  const { strings } = builder.profile;
  const device = records.deviceOf(agent);
  // Without the calls that order streams, the few hardware queues say more about what ran after what.
  const trackOf = (stream: number, queue: number): number =>
    records.calls.length > 0 && stream >= 0
      ? builder.stream(stream, device)
      : builder.stream(-1 - queue, device, `queue ${queue}`);
  const kernels = records.dispatches.build();
  for (let row = 0; row < kernels.length; row++) {
    if (kernels.agent[row] !== agent) continue;
    const symbol = records.kernelNames.get(kernels.name[row]) || `kernel ${kernels.name[row]}`;
    const name = strings.intern(symbol.endsWith(".kd") ? symbol.slice(0, -3) : symbol);
    const event = builder.addDevice(
      kernels.startNs[row],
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
      copies.startNs[row],
      copies.durationNs[row],
      DeviceKind.Copy,
      name,
      builder.stream(copies.stream[row], device),
    );
    builder.device.columns.launch[event] = launches.get(copies.correlation[row]);
    builder.device.columns.bytes[event] = copies.bytes[row];
  }
}

export async function readRocprof(source: RankSource, options: ReadOptions): Promise<Profile> {
  const file = source.path;
  const builder = new DraftBuilder(source, "amd");
  const { notices, meta } = builder.profile;
  const gpus = usedGpus(await readProcesses(source, notices, options)).filter(
    ({ records, agent }) => source.part === undefined || records.deviceOf(agent) === Number(source.part),
  );
  if (gpus.length === 0) {
    const cause = notices.some(({ code }) => code === "cut-short")
      ? "is cut short before its first kernel"
      : NO_KERNELS;
    throw new FileError(file, cause);
  }
  const [{ records, agent }] = gpus;
  if (gpus.length > 1) {
    const said = text(
      `${gpus.length} processes share GPU ${records.deviceOf(agent)}; only the busiest was read.`,
      `有 ${gpus.length} 个进程共用 GPU ${records.deviceOf(agent)}；只读取了最忙的一个。`,
    );
    notices.push(noticeOf("other-recordings", file, said));
  }
  addDeviceEvents(builder, records, agent, addHostEvents(builder, records));
  Object.assign(meta, records.gpus.get(agent)?.meta, { hostName: records.hostName });
  builder.profile.originNs = records.originNs ?? 0n;
  return builder.build(file);
}
