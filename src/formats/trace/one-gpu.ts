// One process can drive several GPUs. A profile is of one, with all that the host did but launch kernels elsewhere.

import { noticeOf } from "../../model/errors.js";
import { collectiveSchema, isKernel } from "../../model/events.js";
import { DROPPED, sortTable } from "../../model/order.js";
import type { Profile } from "../../model/profile.js";
import { NONE, rowsWhere } from "../../model/table.js";
import { text } from "../../model/text.js";
import { addKernel, type GpuLoad, strayNotice, workingGpus } from "../gpus.js";
import { gpuPart, parsePart } from "./parts.js";

const ascending = (numbers: Iterable<number>): number[] => [...new Set(numbers)].sort((a, b) => a - b);

/** ROCm numbers GPUs in one way for kernels and in another for memory, but in the same order. */
function dropAllocationsElsewhere({ memory }: Profile, gpu: number, gpus: number[]): void {
  const owners = ascending(memory.device.filter((_, row) => memory.onDevice[row]));
  if (owners.length < 2) return;
  const own = owners.length === gpus.length ? owners[gpus.indexOf(gpu)] : gpu;
  for (let row = 0; row < memory.length; row++)
    if (memory.onDevice[row] && memory.device[row] !== own) memory.timeNs[row] = DROPPED;
}

function offerGpus(profile: Profile, gpu: number, working: number[]): void {
  const { source, notices } = profile;
  const gpus = ascending(working);
  const asked = parsePart(source).gpu !== undefined;
  if (source.part === undefined) profile.parts = gpus.map((each, rank) => ({ ...source, rank, part: gpuPart(each) }));
  const outcome = asked
    ? `They are shown as ranks 0 to ${gpus.length - 1}, each with the same host. One's idle time may be waiting for another, which its savings do not allow for.`
    : `Only the busiest, GPU ${gpu}, is read here; the advisor shows each when it is given one process's trace.`;
  const outcomeCn = asked
    ? `它们显示为 rank 0 至 ${gpus.length - 1}，共用同一个主机。某个 GPU 的空闲可能是在等待另一个，估算收益时未计入这一点。`
    : `这里只读取最忙的 GPU ${gpu}；单独给出一个进程的 trace 时，advisor 会逐一显示。`;
  const code = asked ? "several-devices" : "other-recordings";
  const said = text(
    `One process drives GPUs ${gpus.join(", ")}. ${outcome}`,
    `一个进程使用了 GPU ${gpus.join("、")}。${outcomeCn}`,
  );
  notices.push(noticeOf(code, source.path, said));
}

/** Marks the rows of all GPUs but the one asked for, or else the busiest. Kernels must know their launches. */
export function keepOneGpu(profile: Profile): void {
  const { host, device, streams, collectives, source, notices } = profile;
  if (streams.every((stream) => stream.device === streams[0].device)) return;
  const gpuOf = (row: number): number => streams[device.stream[row]].device;
  const loads = new Map<number, GpuLoad>();
  const hasKernels = device.kind.some(isKernel);
  for (let row = 0; row < device.length; row++) {
    if (device.startNs[row] !== DROPPED && (isKernel(device.kind[row]) || !hasKernels))
      addKernel(loads, gpuOf(row), device.durationNs[row]);
  }
  const working = workingGpus(loads);
  const gpu = parsePart(source).gpu ?? working[0];
  const isWorking = new Set(working);

  let strays = 0;
  const launchesHere = new Uint8Array(host.length);
  for (let row = 0; row < device.length; row++) if (gpuOf(row) === gpu) launchesHere[device.launch[row]] = 1;
  for (let row = 0; row < device.length; row++) {
    if (gpuOf(row) === gpu || device.startNs[row] === DROPPED) continue;
    if (!isWorking.has(gpuOf(row))) strays++;
    device.startNs[row] = DROPPED;
    // A launch without its kernel would look like a lost record.
    const launch = device.launch[row];
    if (launch !== NONE && isKernel(device.kind[row]) && !launchesHere[launch]) host.startNs[launch] = DROPPED;
  }
  const own = rowsWhere(collectives.length, (row) => device.startNs[collectives.device[row]] !== DROPPED);
  sortTable(collectiveSchema, collectives, Uint32Array.from(own));
  dropAllocationsElsewhere(profile, gpu, ascending(loads.keys()));
  if (strays > 0) notices.push(strayNotice(source.path, strays));
  if (working.length > 1) offerGpus(profile, gpu, working);
}
