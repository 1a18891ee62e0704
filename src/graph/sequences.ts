// Without a graph, order and shapes must stand in for data flow.

import { COMPILED_REGION } from "../dialects/pytorch.js";
import { maskOf } from "../model/columns.js";
import { HostKind } from "../model/events.js";
import { KernelClass } from "../model/kernel-class.js";
import type { Profile } from "../model/profile.js";
import { NONE } from "../model/table.js";
import { elementCount, parseShapes } from "../model/tensors.js";
import type { Facts } from "../rank/facts.js";
import { labelsByName } from "../rank/host-rows.js";
import { kernelClassesOf } from "../rank/kernel-class.js";
import { isLight } from "./fused-edit.js";
import { BREAK, findRepeats } from "./repeats.js";

const LIMITS = { minLength: 3, maxLength: 10, minCount: 6 };

/** Kernels that a compiler or a library has fused already, and those that no compiler fuses. */
const SETTLED =
  /triton_|multi_tensor|foreach|fused|adam|sort|topk|scan|cumsum|unique|nonzero|index|gather|scatter|embedding|pool|norm|bn_[fb]w|rotary|glu|act_and_mul/i;

/** Operators that a library runs, with helper kernels of its own that the user cannot reach. */
const LIBRARY_OPERATOR = /conv(?!ert)|mm$|matmul|linear|attention|attn|lstm|gru|rnn|fft|linalg/i;

export interface KernelSequence {
  /** Each occurrence, as device rows in order. */
  runs: number[][];
}

/** The `StringId` of a kernel's input shapes: its own on Ascend, else those of its operator. */
export function inputShapesOf({ device, host, kernelDetails }: Profile, row: number): number {
  if (device.detail[row] !== NONE) return kernelDetails.inputShapes[device.detail[row]];
  return device.operator[row] === NONE ? 0 : host.shapes[device.operator[row]];
}

/** Whether `next` may read what `row` wrote: one of its inputs has as many elements. */
function flowTest(facts: Facts): (row: number, next: number) => boolean {
  const { profile } = facts;
  const { device, kernelDetails, strings } = profile;
  const classes = facts.of(kernelClassesOf);
  // A scalar counts as 0, so that sharing one links nothing.
  const sizesOf = strings.memo((shapes) =>
    parseShapes(shapes).map((dims) => (dims.length > 0 ? elementCount(dims) : 0)),
  );
  return (row, next) => {
    const read = sizesOf(inputShapesOf(profile, next));
    if (device.detail[row] !== NONE) {
      return sizesOf(kernelDetails.outputShapes[device.detail[row]]).some((size) => size > 0 && read.includes(size));
    }
    // GPU traces record no outputs. An elementwise kernel's is as large as its largest input; a reduction's divides that.
    const largest = sizesOf(inputShapesOf(profile, row)).reduce((most, size) => Math.max(most, size), 0);
    if (largest === 0) return false;
    return classes[row] === KernelClass.Vector ? read.some((size) => largest % size === 0) : read.includes(largest);
  };
}

/** Marks the host rows within an optimizer's step, whose cure is a fused optimizer, or within compiled code. */
function settledRows(facts: Facts): Uint8Array {
  const { parent } = facts.profile.host;
  const isCompiled = (name: string): boolean => COMPILED_REGION.test(name);
  const inside = labelsByName(facts, ~maskOf(HostKind.Annotation), isCompiled);
  labelsByName(facts, maskOf(HostKind.Annotation), (name) => isCompiled(name) || name.startsWith("Optimizer."), inside);
  for (let row = inside.indexOf(1); row >= 0 && row < parent.length; row++) {
    if (parent[row] !== NONE) inside[row] |= inside[parent[row]];
  }
  return inside;
}

/** Runs of light kernels that follow each other on a stream, pass their results on, and repeat with the same shapes. */
export function repeatedSequences(facts: Facts, isExcluded: (name: string) => boolean): KernelSequence[] {
  const { profile } = facts;
  const { device, host, strings, streams } = profile;
  const light = isLight(facts);
  const flows = flowTest(facts);
  const settled = settledRows(facts);
  const isSettled = strings.memo((name) => SETTLED.test(name) || isExcluded(name));
  const isSealed = strings.memo((name) => SETTLED.test(name) || LIBRARY_OPERATOR.test(name));

  function isCandidate(row: number): boolean {
    if (!light(row) || inputShapesOf(profile, row) === 0 || isSettled(device.name[row])) return false;
    const operator = device.operator[row];
    return operator === NONE || !(settled[operator] || isSealed(host.name[operator]));
  }

  // Each stream's candidates, with `NONE` wherever a run ends.
  const lanes: number[][] = streams.map(() => [NONE]);
  for (let row = 0; row < device.length; row++) {
    const lane = lanes[device.stream[row]];
    const previous = lane[lane.length - 1];
    const fits = isCandidate(row);
    if (previous !== NONE && !(fits && flows(previous, row))) lane.push(NONE);
    if (fits) lane.push(row);
  }

  const rows = ([] as number[]).concat(...lanes);
  const tokens = new Float64Array(rows).map((row) =>
    row === NONE ? BREAK : device.name[row] * strings.size + inputShapesOf(profile, row),
  );
  return findRepeats(tokens, LIMITS).map(({ length, starts }) => ({
    runs: starts.map((start) => rows.slice(start, start + length)),
  }));
}
