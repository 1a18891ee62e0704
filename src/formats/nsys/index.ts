// The processes on one GPU of an Nsight Systems SQLite export, with all their GPUs.
// The tables that hold the user's environment are never opened.
import { type Database, withDatabase } from "../../io/sqlite.js";
import { FileError } from "../../model/errors.js";
import type { Profile, ProfileMeta, RankSource } from "../../model/profile.js";
import { DraftBuilder } from "../draft-builder.js";
import { strayNotice } from "../gpus.js";
import type { ReadOptions } from "../options.js";
import { StringTable } from "../string-table.js";
import { Calls, DEVICE_TABLES, type Target } from "./context.js";
import { nsysDevices } from "./devices.js";
import { readCalls, readRanges } from "./host.js";
import { readWaits } from "./waits.js";
import { readDeviceWork } from "./work.js";

const HOST_TABLES = ["CUPTI_ACTIVITY_KIND_RUNTIME", "NVTX_EVENTS"];

function describeDevice(database: Database, device: number): Partial<ProfileMeta> {
  const table = database.table("TARGET_INFO_GPU");
  const at = table.columns("id", "name", "totalMemory", "memoryBandwidth", "smCount", "computeMajor", "computeMinor");
  const devices = table.map((row) => ({
    id: row.number(at.id),
    deviceName: row.text(at.name) || undefined,
    deviceMemoryBytes: row.number(at.totalMemory) || undefined,
    deviceBandwidth: row.number(at.memoryBandwidth) || undefined,
    coreCount: row.number(at.smCount) || undefined,
    computeCapability: row.number(at.computeMajor) + row.number(at.computeMinor) / 10 || undefined,
  }));
  const { id: _, ...meta } = devices.find(({ id }) => id === device) ?? {};
  return meta;
}

function read(source: RankSource, database: Database, { onProgress }: ReadOptions): Profile {
  const devices = nsysDevices(database);
  const [device = 0] = source.part === undefined ? devices.keys() : [Number(source.part)];
  const uses = devices.get(device) ?? [];
  const processes = new Map(uses.map(({ process }) => [process, new Map<number, Target>()]));
  const driven = [...devices].filter(([, all]) => all.some(({ process }) => processes.has(process)));
  for (const [number, all] of driven) {
    for (const { process, cudaId } of all) processes.get(process)?.set(cudaId, { device: number, streams: new Map() });
  }
  const builder = new DraftBuilder(
    source,
    "nvidia",
    HOST_TABLES.reduce((sum, name) => sum + database.table(name).expectedRows(), 0),
  );
  const sessionNs = database.table("TARGET_INFO_SESSION_START_TIME").firstPositive("utcEpochNs");
  const normalised = [DEVICE_TABLES.kernels, ...HOST_TABLES].some(
    (name) => database.table(name).firstPositive("start") > 2 ** 53,
  );
  const context = {
    database,
    builder,
    texts: new StringTable(database.table("StringIds")),
    origin: normalised ? sessionNs : 0n,
    processes,
    strayCount: 0,
    calls: new Calls(),
  };
  const readers = [readCalls, readRanges, readDeviceWork, readWaits];
  for (const [done, reader] of readers.entries()) {
    reader(context);
    onProgress?.((done + 1) / readers.length);
  }
  const draft = builder.build(source.path);
  if (draft.host.length + draft.device.length === 0) {
    throw new FileError(source.path, "holds no CUDA or NVTX events; record with nsys profile --trace=cuda,nvtx");
  }
  draft.originNs = sessionNs;
  Object.assign(draft.meta, describeDevice(database, uses[0]?.gpuId ?? device));
  if (driven.length > 1) {
    draft.gpus = driven.map(([number, [{ gpuId }]]) => ({
      number,
      part: String(number),
      meta: describeDevice(database, gpuId ?? number),
    }));
  }
  if (context.strayCount > 0) draft.notices.push(strayNotice(source.path, context.strayCount));
  return draft;
}

export async function readNsys(source: RankSource, options: ReadOptions): Promise<Profile> {
  return withDatabase(source.path, (database) => read(source, database, options));
}
