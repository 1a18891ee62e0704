// The parts of a pass, by the order of its kernels: layers, then the logits' GEMM, then sampling.
import { HostKind } from "../model/events.js";
import { attends, Family, readsWeights } from "../model/kernel-family.js";
import { lowerBound, NONE } from "../model/table.js";
import { max } from "../stats/descriptive.js";
import type { Facts } from "./facts.js";
import { namedFamiliesOf, workName, workSide } from "./kernel-family.js";
import { type Step, stepsOf } from "./steps.js";

/** A helper kernel that sums a GEMM's slices takes less than this share of the GEMMs before it. */
const HELPER_SHARE = 0.1;

/** The work of a step in order of start: its device rows or, in a profile without any, its outermost operators. */
export function workIn({ profile }: Facts, step: Pick<Step, "device">): number[] {
  const { host, device } = profile;
  const { startNs, durationNs } = profile[workSide(profile)];
  const rows: number[] = [];
  let coveredNs = -Infinity;
  for (let row = lowerBound(startNs, step.device.startNs); startNs[row] < step.device.endNs; row++) {
    if (device.length === 0 && (host.kind[row] !== HostKind.Operator || startNs[row] < coveredNs)) continue;
    coveredNs = startNs[row] + durationNs[row];
    rows.push(row);
  }
  return rows;
}

/** The place of the logits' GEMM among a pass's rows. A stage of a pipeline, or a chunk of a prompt, may have none. */
function logitsAt({ profile }: Facts, rows: number[], families: Uint8Array): number {
  const { durationNs } = profile[workSide(profile)];
  const isGemm = (row: number): boolean => readsWeights(families[row]) && families[row] !== Family.experts;
  const lastLayer = rows.findLastIndex((row) => attends(families[row]));
  const longestNs = max(rows.slice(lastLayer + 1).map((row) => (isGemm(row) ? durationNs[row] : 0)));
  const isSampled = rows.slice(lastLayer + 1).some((row) => families[row] === Family.sampling);
  const isNew = (at: number): boolean =>
    rows.findIndex((row) => workName(profile, row) === workName(profile, rows[at])) === at;
  const last = rows.findLastIndex(isGemm);
  if (last <= lastLayer || (lastLayer === NONE && !isSampled)) return NONE;
  // A prefill has logits for one token a request, so they are its shortest GEMM, but no layer runs that kernel.
  const at = isNew(last)
    ? last
    : rows.findLastIndex((row) => isGemm(row) && durationNs[row] >= HELPER_SHARE * longestNs);
  return isSampled || isNew(at) ? at : NONE;
}

function placedFamilies(facts: Facts): Uint8Array {
  const families = namedFamiliesOf(facts).slice();
  const passes = facts.of(stepsOf).all.filter(({ batch }) => batch);
  const inPass = new Uint8Array(families.length);
  for (const step of passes) {
    const rows = workIn(facts, step);
    const at = logitsAt(facts, rows, families);
    if (at === NONE) continue;
    families[rows[at]] = Family.logits;
    for (const row of rows.slice(at + 1)) {
      inPass[row] = 1;
      if (readsWeights(families[row])) families[row] = Family.logits;
      else if (families[row] < Family.communication) families[row] = Family.sampling;
    }
  }
  // An argmax elsewhere picks an expert or a class.
  for (let row = families.indexOf(Family.sampling); row >= 0; row = families.indexOf(Family.sampling, row + 1)) {
    if (!inPass[row]) families[row] = Family.other;
  }
  return families;
}

/** The `Family` of each device row or, in a profile without any, of each host row. */
export function kernelFamiliesOf(facts: Facts): Uint8Array {
  return facts.whole.of(placedFamilies);
}

/** A pass's rows, cut into layers. Each begins at the norm before the GEMMs that feed its attention. */
export function layersIn(facts: Facts, rows: number[]): number[][] {
  const families = kernelFamiliesOf(facts);
  const starts: number[] = [];
  // Where a layer would begin if attention came next.
  let [opening, norm] = [NONE, NONE];
  for (const [at, row] of rows.entries()) {
    const family = families[row];
    if (family === Family.norm) norm = at;
    else if (readsWeights(family) && (norm !== NONE || opening === NONE))
      [opening, norm] = [norm === NONE ? at : norm, NONE];
    else if (attends(family) && opening !== NONE) {
      starts.push(opening);
      [opening, norm] = [NONE, NONE];
    }
  }
  const logits = rows.findIndex((row) => families[row] === Family.logits);
  return starts.map((start, layer) => rows.slice(start, starts[layer + 1] ?? (logits > start ? logits : rows.length)));
}
