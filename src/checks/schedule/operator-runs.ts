// Finds runs of outermost `aten::` operators that fit a pattern.

import type { PatternPart } from "../../config/operator-pattern.js";
import { maskOf } from "../../model/columns.js";
import { HostKind } from "../../model/events.js";
import { NONE } from "../../model/table.js";
import { parseShapes } from "../../model/tensors.js";
import type { Facts } from "../../rank/facts.js";
import { labelsByName } from "../../rank/host-rows.js";

/** In `ownerOf`: inside the backward pass or an optimizer, whose operators are not the user's to replace. */
const NOT_THE_USERS = -2;
/** Their result has the shape of one of their inputs. */
const KEEPS_SHAPE =
  /^aten::(add|mul|div|pow|rsqrt|neg|reciprocal|sigmoid|silu|gelu|softmax|dropout|masked_fill|to|type_as|contiguous|group_norm)_?$/;

export interface OuterOperators {
  /** The outermost `aten::` operators of each thread, in order. */
  byThread: number[][];
  /** For each host row, the one of them that it is or lies in; negative if none. */
  ownerOf: Int32Array;
}

const Role = { Other: 0, Aten: 1, Framework: 2 } as const;

function roleOf(name: string): number {
  return name.startsWith("aten::")
    ? Role.Aten
    : /^(autograd::engine|Optimizer\.)/.test(name)
      ? Role.Framework
      : Role.Other;
}

export function outerOperatorsOf(facts: Facts): OuterOperators {
  const { parent, thread, length } = facts.profile.host;
  const roles = labelsByName(facts, maskOf(HostKind.Operator, HostKind.Annotation), roleOf);
  const byThread = facts.profile.threads.map((): number[] => []);
  const ownerOf = new Int32Array(length);
  for (let row = 0; row < length; row++) {
    let owner = parent[row] === NONE ? NONE : ownerOf[parent[row]];
    if (owner === NONE && roles[row] !== Role.Other) owner = roles[row] === Role.Aten ? row : NOT_THE_USERS;
    if (owner === row) byThread[thread[row]].push(row);
    ownerOf[row] = owner;
  }
  return { byThread, ownerOf };
}

/** Traces record no data flow, but where they have shapes, an operator must take something that the last one gave. */
function flowTest({ profile: { host, strings } }: Facts): (rows: number[]) => boolean {
  const keepsShape = strings.memo((name) => KEEPS_SHAPE.test(name));
  const tensorsOf = strings.memo((shapes) =>
    parseShapes(shapes).flatMap((dims) => (dims.length > 0 ? [dims.join()] : [])),
  );
  return (rows) =>
    rows.every((row, at) => {
      if (at === 0 || !keepsShape(host.name[rows[at - 1]])) return true;
      const [given, taken] = [tensorsOf(host.shapes[rows[at - 1]]), tensorsOf(host.shapes[row])];
      return given.length === 0 || taken.length === 0 || given.some((shape) => taken.includes(shape));
    });
}

/** The runs for each pattern. None overlap: at each place the longest wins, and of equals the later pattern. */
export function findRuns(facts: Facts, patterns: PatternPart[][]): number[][][] {
  const { host, strings } = facts.profile;
  const shortName = strings.memo((name) => name.slice("aten::".length).toLowerCase());
  const canBegin = (parts: PatternPart[], name: string): boolean =>
    parts.slice(0, parts.findIndex(({ min }) => min > 0) + 1).some(({ names }) => names.includes(name));
  const candidatesFor = strings.memo((name) =>
    patterns.flatMap((parts, index) => (canBegin(parts, name.slice("aten::".length).toLowerCase()) ? [index] : [])),
  );
  const flows = flowTest(facts);

  /** Where a match of the parts from `part` on ends, or `NONE`. */
  function endOf(rows: number[], at: number, parts: PatternPart[], part: number): number {
    if (part === parts.length) return at;
    const { names, min, max } = parts[part];
    let count = 0;
    while (count < max && at + count < rows.length && names.includes(shortName(host.name[rows[at + count]]))) count++;
    for (; count >= min; count--) {
      const end = endOf(rows, at + count, parts, part + 1);
      if (end !== NONE) return end;
    }
    return NONE;
  }

  const runs = patterns.map((): number[][] => []);
  for (const rows of facts.of(outerOperatorsOf).byThread) {
    for (let at = 0; at < rows.length; ) {
      let best = NONE;
      let bestEnd = at + 1;
      for (const index of candidatesFor(host.name[rows[at]])) {
        const end = endOf(rows, at, patterns[index], 0);
        if (end < bestEnd || !flows(rows.slice(at, end))) continue;
        best = index;
        bestEnd = end;
      }
      if (best !== NONE) runs[best].push(rows.slice(at, bestEnd));
      at = bestEnd;
    }
  }
  return runs;
}
