// The GPUs, or one TPU core, of a JAX or TensorFlow profile, with the host's threads.
import { FileError } from "../../model/errors.js";
import { DeviceKind } from "../../model/events.js";
import type { Profile, ProfileMeta, RankSource } from "../../model/profile.js";
import type { DraftBuilder } from "../draft-builder.js";
import type { IdIndex } from "../id-index.js";
import type { ReadOptions } from "../options.js";
import { Clock } from "./clock.js";
import { type Device, workLines, xplaneDevices } from "./devices.js";
import { type Host, readHost } from "./host.js";
import { openSpace, type Space } from "./planes.js";
import type { Stats } from "./stats.js";
import { readTpu } from "./tpu.js";

const DIRECTIONS: Record<string, string> = { H2D: "HtoD", D2H: "DtoH", D2D: "DtoD", P2P: "PtoP" };

/** A value from details such as `kind_src:pinned kind_dst:device size:512`. */
function detail(details: unknown, key: string): string | undefined {
  return new RegExp(`\\b${key}:(\\S+)`).exec(String(details))?.[1];
}

function copyName(name: string, details: unknown): string {
  const direction = /H2D|D2H|D2D|P2P/.exec(name)?.[0];
  if (!direction) return "Memcpy";
  const memory = (key: string, side: string): string => {
    const kind = detail(details, key) ?? (side === "H" ? "host" : "device");
    return kind[0].toUpperCase() + kind.slice(1);
  };
  return `Memcpy ${DIRECTIONS[direction]} (${memory("kind_src", direction[0])} -> ${memory("kind_dst", direction[2])})`;
}

function describeDevice(stats: Stats): Partial<ProfileMeta> {
  const figure = (name: string): number | undefined => Number(stats.get(name)) || undefined;
  const amd = /amd/i.test(String(stats.get("device_vendor")));
  const major = amd ? undefined : figure("compute_cap_major");
  return {
    vendor: amd ? "amd" : "nvidia",
    coreCount: figure("core_count"),
    deviceMemoryBytes: figure("memory_size"),
    computeCapability: major && major + (figure("compute_cap_minor") ?? 0) / 10,
  };
}

function readGpu(builder: DraftBuilder, clock: Clock, device: Device, launches: IdIndex): void {
  const { plane } = device;
  const { strings } = builder.profile;
  const kindOf = strings.memo((name) =>
    /^memcpy/i.test(name) ? DeviceKind.Copy : /^memset/i.test(name) ? DeviceKind.Set : DeviceKind.Compute,
  );
  const blocksOf = strings.memo((details) =>
    (detail(details, "grid") ?? "0").split(",").reduce((blocks, size) => blocks * Number(size), 1),
  );
  for (const line of workLines(device)) {
    if (line.eventCount === 0) continue;
    const stream = builder.addStream(device.number, line.id);
    clock.forEach(plane, line, ({ type: { name }, stats }, startNs, durationNs) => {
      const id = strings.intern(name);
      const kind = kindOf(id);
      const moved = stats.get("memcpy_details") ?? stats.get("memset_details");
      const label = kind === DeviceKind.Copy ? strings.intern(copyName(name, moved)) : id;
      const row = builder.addDevice(startNs, durationNs, kind, label, stream);
      const { columns } = builder.device;
      columns.launch[row] = launches.get(Number(stats.get("correlation_id")));
      columns.blocks[row] = blocksOf(strings.intern(String(stats.get("kernel_details") ?? "")));
      if (moved) columns.bytes[row] = Number(detail(moved, "(?:size|num_bytes)")) || 0;
    });
  }
}

function openWithHost(source: RankSource): { space: Space; host: Host } {
  const space = openSpace(source.path);
  return { space, host: readHost(source, space.planes.get("/host:CPU")?.()) };
}

export async function readXplane(source: RankSource, { common = {} }: ReadOptions): Promise<Profile> {
  const opened = (common.value as ReturnType<typeof openWithHost> | undefined) ?? openWithHost(source);
  const { space, host } = opened;
  const [device] = xplaneDevices(space, source.part === undefined ? undefined : Number(source.part));
  const gpus = device?.type === "GPU" ? xplaneDevices(space).filter(({ type }) => type === "GPU") : [];
  const task = space.planes.get("Task Environment")?.();
  if (!device && [...space.planes.keys()].some((name) => name.startsWith("/device:TPU"))) {
    throw new FileError(source.path, "holds no operation of its TPUs; keep the trace open until the results are ready");
  }
  // GPUs are read all at once, and a TPU's cores in turn.
  if (device?.type === "TPU") common.value = opened;
  const builder = device?.type === "TPU" ? host.builder.withSameHost(source) : host.builder;
  const clock = new Clock(host.originNs);
  for (const gpu of gpus) readGpu(builder, clock, gpu, host.launches);
  if (device?.type === "TPU") readTpu(builder, clock, device);

  const draft = builder.build(source.path);
  if (draft.host.length + draft.device.length === 0)
    throw new FileError(source.path, "holds no events of a host or a device");
  const startNs = task?.stats.get("profile_start_time");
  const originNs = clock.originNs ?? 0n;
  draft.originNs = typeof startNs === "bigint" && originNs < startNs / 2n ? originNs + startNs : originNs;
  Object.assign(draft.meta, { framework: "jax", hostName: space.hostName });
  if (device?.type === "GPU") Object.assign(draft.meta, describeDevice(device.plane.stats));
  if (gpus.length > 1)
    draft.gpus = gpus.map(({ number, plane }) => ({ number, part: String(number), meta: describeDevice(plane.stats) }));
  return draft;
}
