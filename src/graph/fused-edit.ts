// What a run looks like once groups of kernels have each become one kernel.
import { HostKind } from "../model/events.js";
import { KernelClass } from "../model/kernel-class.js";
import type { Profile } from "../model/profile.js";
import { NONE } from "../model/table.js";
import type { Edit } from "../rank/edit.js";
import type { Facts } from "../rank/facts.js";
import { kernelClassesOf } from "../rank/kernel-class.js";

/**
 * What remains of a kernel that is absorbed into another. A binary operator moves three tensors; fusion keeps the
 * inner value on the chip, which spares a write and a read, but the second operand must still be loaded.
 */
export const ABSORBED_SHARE = 1 / 3;

/** Whether such a kernel's time goes into moving data, which fusion can spare, rather than into arithmetic. */
export function isLightClass(kind: number): boolean {
  return kind === KernelClass.Elementwise || kind === KernelClass.Vector || kind === KernelClass.TensorMove;
}

/** Tells the device rows that a fused kernel can absorb. */
export function isLight(facts: Facts): (row: number) => boolean {
  const { device, kernelDetails, strings } = facts.profile;
  const classes = facts.of(kernelClassesOf);
  const isAiCpu = strings.memo((core) => core === "AI_CPU");
  return (row) =>
    isLightClass(classes[row]) && (device.detail[row] === NONE || !isAiCpu(kernelDetails.core[device.detail[row]]));
}

/** The outermost operators and calls that launch nothing but absorbed kernels. */
function sparedLaunchers({ host, device }: Profile, absorbed: readonly number[]): number[] {
  const isAbsorbed = new Uint8Array(device.length);
  for (const row of absorbed) isAbsorbed[row] = 1;
  const needed = new Uint8Array(host.length);
  const spared = new Set<number>();
  const isDispatch = (row: number): boolean =>
    host.kind[row] === HostKind.Operator || host.kind[row] === HostKind.Runtime || host.kind[row] === HostKind.Dequeue;
  for (const issuers of [device.operator, device.launch]) {
    for (let row = 0; row < device.length; row++) {
      if (isAbsorbed[row]) continue;
      for (let at = issuers[row]; at !== NONE && !needed[at]; at = host.parent[at]) needed[at] = 1;
    }
  }
  for (const issuers of [device.operator, device.launch]) {
    for (const row of absorbed) {
      let outermost = NONE;
      for (let at = issuers[row]; at !== NONE && !needed[at] && isDispatch(at); at = host.parent[at]) outermost = at;
      if (outermost !== NONE) spared.add(outermost);
    }
  }
  return [...spared].sort((a, b) => a - b);
}

/** Shrinks the kernels that others absorb, and the host's work to launch them. */
export function fusedEdit({ profile }: Facts, absorbed: readonly number[]): Edit {
  const { device, counters } = profile;
  // Fusion spares no arithmetic: where counters tell how much of a kernel that is, it stays.
  const arithmetic = counters.get("aiv_vec_ratio") ?? counters.get("vec_ratio");
  const keep = absorbed.map((row) => Math.min(1, Math.max(ABSORBED_SHARE, arithmetic?.[device.detail[row]] || 0)));
  return {
    device: [{ rows: absorbed, keep }],
    host: [{ rows: sparedLaunchers(profile, absorbed), keep: ABSORBED_SHARE }],
  };
}
