// When the driver loads a kernel, which it does at the kernel's first launch.
import { HostRole } from "../dialects/dialect.js";
import { deviceDialectOf } from "../dialects/index.js";
import { pytorchNames } from "../dialects/pytorch.js";
import { NONE } from "../model/table.js";
import { busyOf } from "./busy.js";
import type { Facts } from "./facts.js";
import { roleColumn, rowsInRole } from "./host-roles.js";
import { coveredNs } from "./intervals.js";
import { processFactsOf } from "./process.js";

/** A launch takes microseconds. One that takes this long beside an idle device is not waiting for a full queue. */
const LEAST_LOAD_NS = 1_000_000;

/** The calls that are slow where they launch a kernel for the first time, and at none of its later launches. */
function slowAtFirst(facts: Facts, callOf: (kernel: number) => number): number[] {
  const { host, device, strings, streams, gpus } = facts.profile;
  // Each GPU of a process loads a kernel for itself.
  const offsets = streams.map(
    (stream) => strings.size * (1 + (gpus?.findIndex(({ number }) => number === stream.device) ?? -1)),
  );
  const slowByKernel = new Map<number, number>();
  const seen = new Uint8Array(strings.size * (1 + (gpus?.length ?? 0)));
  for (let row = 0; row < device.length; row++) {
    const call = callOf(row);
    const name = offsets[device.stream[row]] + device.name[row];
    if (host.durationNs[call] >= LEAST_LOAD_NS && slowByKernel.get(name) !== call) {
      const [startNs, durationNs] = [host.startNs[call], host.durationNs[call]];
      const idleNs = durationNs - coveredNs(facts.of(busyOf).all, startNs, startNs + durationNs);
      if (idleNs >= LEAST_LOAD_NS) slowByKernel.set(name, seen[name] ? NONE : call);
    }
    seen[name] = 1;
  }
  return [...slowByKernel.values()].filter((call) => call !== NONE);
}

/** In order of start. Few profilers record a load, but it shows as a slow launch. */
export function firstUseRowsOf(facts: Facts): number[] {
  const process = processFactsOf(facts);
  if (process) return process.of(firstUseRowsOf);
  const { host, device, strings } = facts.profile;
  const recorded = rowsInRole(facts, HostRole.FirstUse);
  if (deviceDialectOf(facts.profile).launchesFromQueue) return recorded;
  const roles = roleColumn(facts);
  const launchOf = (kernel: number): number =>
    roles[device.launch[kernel]] === HostRole.Launch ? device.launch[kernel] : NONE;
  const loads = [...recorded, ...slowAtFirst(facts, launchOf)];
  if (loads.length === 0) return [];
  // Where kernels still load, an operator that is slow at first sets up its library, such as cuDNN.
  const isNative = strings.memo((name) => pytorchNames.native.test(name));
  const operators = slowAtFirst(facts, (kernel) => {
    const outer = host.parent[launchOf(kernel)] ?? NONE;
    return outer !== NONE && isNative(host.name[outer]) ? outer : NONE;
  });
  return [...new Set([...loads, ...operators])].sort((a, b) => a - b);
}
