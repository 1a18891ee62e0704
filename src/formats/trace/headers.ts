import { noticeOf } from "../../model/errors.js";
import { HostKind } from "../../model/events.js";
import type { ProcessGroup, Profile, ProfileMeta, Vendor } from "../../model/profile.js";
import { text } from "../../model/text.js";
import { countOf, fieldsOf, listOf, textOf } from "../loose-json.js";
import { parsePart } from "./parts.js";

const OPTION_KEYS = { record_shapes: "shapes", with_stack: "stacks", profile_memory: "memory" } as const;

/** The top-level keys that are read. The others can hold a user's whole environment. */
export const HEADER_KEYS = [
  "deviceProperties",
  "distributedInfo",
  "baseTimeNanoseconds",
  "host_name",
  "hip_runtime_version",
  "cuda_runtime_version",
  ...Object.keys(OPTION_KEYS),
];

const wholeOf = (value: unknown): number | undefined => (/^\d{1,9}$/.test(String(value)) ? Number(value) : undefined);

function parsed(headers: Map<string, string>, key: string, profile: Profile): unknown {
  try {
    return JSON.parse(headers.get(key) || "null");
  } catch {
    const said = text(`"${key}" is damaged, and was ignored.`, `“${key}”已损坏，已忽略。`);
    profile.notices.push(noticeOf("skipped-events", profile.source.path, said));
    return null;
  }
}

function vendorOf({ host, device, strings, meta, notices }: Profile, headers: Map<string, string>): Vendor {
  const firstCall = host.kind.indexOf(HostKind.Runtime);
  // The device's events come last in a file, so one that is cut short may have lost them all.
  const lostDevice = notices.some(({ code }) => code === "cut-short") && headers.get("deviceProperties")?.includes("{");
  if (firstCall < 0 && device.length === 0 && !lostDevice) return "cpu";
  const clues = `${firstCall < 0 ? "" : strings.get(host.name[firstCall])} ${meta.deviceName}`;
  if (/^_*hip|AMD|Radeon|Instinct/.test(clues) || headers.has("hip_runtime_version")) return "amd";
  if (/^cu|NVIDIA|Tesla/.test(clues) || headers.has("cuda_runtime_version")) return "nvidia";
  return "other";
}

function groupOf({ pg_name, pg_desc, ranks }: Record<string, unknown>): ProcessGroup {
  return {
    id: String(pg_name),
    description: textOf(pg_desc) ?? "",
    ranks: Array.isArray(ranks) ? ranks.filter(Number.isInteger) : [],
  };
}

/** The header is that of a merged trace's first rank. */
function describeMergedRank({ meta, source }: Profile): void {
  const rank = source.rank ?? 0;
  meta.rank = rank;
  meta.groups = meta.groups?.filter(({ ranks }) => ranks.length === 0 || ranks.includes(rank));
  meta.hostName = undefined;
}

/** Every visible GPU is listed, and ROCm's device numbers are not positions in that list. */
function describeDevice(devices: Record<string, unknown>[], number: number | undefined): Partial<ProfileMeta> {
  const used = devices.find(({ id }) => id === number) ?? devices[0] ?? {};
  return {
    deviceName: textOf(used.name),
    deviceMemoryBytes: countOf(used.totalGlobalMem),
    coreCount: countOf(used.numSms),
    computeCapability: countOf(Number(used.computeMajor) + Number(used.computeMinor) / 10),
  };
}

/** Fills in what a Kineto trace says about its job and its device. */
export function applyHeaders(profile: Profile, headers: Map<string, string>): void {
  const { meta, streams, device } = profile;
  const job = fieldsOf(parsed(headers, "distributedInfo", profile));
  const declared = [job.pg_config]
    .flat()
    .map(fieldsOf)
    .map(groupOf)
    .filter((group) => group.ranks.length > 0);
  const declaredIds = new Set(declared.map((group) => group.id));
  const groups = [...declared, ...(meta.groups ?? []).filter((group) => !declaredIds.has(group.id))];
  meta.groups = groups.length > 0 ? groups : undefined;
  meta.rank = wholeOf(job.rank);
  meta.worldSize = wholeOf(job.world_size);
  meta.backend = textOf(job.backend);
  meta.hostName = headers.get("host_name");
  meta.framework = "pytorch";
  meta.recordedWith = Object.entries(OPTION_KEYS).flatMap(([key, option]) =>
    headers.get(key) === "1" ? [option] : [],
  );
  const { label, rank } = parsePart(profile.source);
  if ((label ?? rank) !== undefined) describeMergedRank(profile);
  // HIP writes 6.4.43483 as 60443483.
  const hip = wholeOf(headers.get("hip_runtime_version"));
  if (hip) meta.rocmVersion = `${Math.floor(hip / 1e7)}.${Math.floor(hip / 1e5) % 100}`;

  const devices = device.length > 0 ? listOf(parsed(headers, "deviceProperties", profile)).map(fieldsOf) : [];
  Object.assign(meta, describeDevice(devices, streams[device.stream[0]]?.device));
  for (const gpu of profile.gpus ?? []) gpu.meta = describeDevice(devices, gpu.number);
  meta.vendor = vendorOf(profile, headers);

  const base = headers.get("baseTimeNanoseconds") ?? "";
  if (/^\d{1,20}$/.test(base)) profile.originNs += BigInt(base);
}
