// Tells the GPUs that a process works on from those that it only touches.
import { collectiveSchema, isKernel } from "../../model/events.js";
import { DROPPED, sortTable } from "../../model/order.js";
import type { Profile } from "../../model/profile.js";
import { NONE, rowsWhere } from "../../model/table.js";
import { addKernel, type GpuLoad, strayNotice, workingGpus } from "../gpus.js";
import { gpuPart } from "./parts.js";

const ascending = (numbers: Iterable<number>): number[] => [...new Set(numbers)].sort((a, b) => a - b);

/** ROCm numbers GPUs in one way for kernels and in another for memory, but in the same order. */
function placeAllocations({ memory }: Profile, gpus: number[], working: number[]): void {
  const owners = ascending(memory.device.filter((_, row) => memory.onDevice[row]));
  if (owners.length < 2 && working.length < 2) return;
  for (let row = 0; row < memory.length; row++) {
    if (!memory.onDevice[row]) continue;
    if (owners.length === gpus.length) memory.device[row] = gpus[owners.indexOf(memory.device[row])];
    if (!working.includes(memory.device[row])) memory.timeNs[row] = DROPPED;
  }
}

/** Marks the rows of stray GPUs, and lists the others, busiest first. Kernels must know their launches. */
export function dropStrayGpus(profile: Profile): void {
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
  const isStray = streams.map((stream) => !working.includes(stream.device));

  let strays = 0;
  const launchesWork = new Uint8Array(host.length);
  for (let row = 0; row < device.length; row++) if (!isStray[device.stream[row]]) launchesWork[device.launch[row]] = 1;
  for (let row = 0; row < device.length; row++) {
    if (!isStray[device.stream[row]] || device.startNs[row] === DROPPED) continue;
    strays++;
    device.startNs[row] = DROPPED;
    // A launch without its kernel would look like a lost record.
    const launch = device.launch[row];
    if (launch !== NONE && isKernel(device.kind[row]) && !launchesWork[launch]) host.startNs[launch] = DROPPED;
  }
  const own = rowsWhere(collectives.length, (row) => device.startNs[collectives.device[row]] !== DROPPED);
  sortTable(collectiveSchema, collectives, Uint32Array.from(own));
  placeAllocations(profile, ascending(loads.keys()), working);
  if (strays > 0) notices.push(strayNotice(source.path, strays));
  if (working.length > 1) profile.gpus = working.map((number) => ({ number, part: gpuPart(number), meta: {} }));
}
