// Which module of the model, which of its calls and which pass each host event belongs to.
// The backward pass runs outside the modules' frames, so it takes them from the forward operator that it undoes.
import { maskOf } from "../model/columns.js";
import { HostKind } from "../model/events.js";
import { NONE } from "../model/table.js";
import type { Facts } from "./facts.js";
import { labelsByName } from "./host-rows.js";
import { callersColumn } from "./source.js";

/** `Recompute` is the forward pass, run again for activation checkpointing. */
export const Pass = { Forward: 0, Backward: 1, Recompute: 2 } as const;

export interface Module {
  /** `Linear_3`: the profiler numbers the instances of a class in the order of their first call. */
  name: string;
  className: string;
  /** An index into `Modules.all`, always a lower one; or `NONE`. */
  parent: number;
}

export interface Modules {
  /** Empty unless the profile has stacks. */
  all: Module[];
  /** By host row: an index into `all`, or `NONE`. */
  module: Int32Array;
  /** By host row: the outermost operator within that module, or `NONE`. In the backward pass, the forward one. */
  call: Int32Array;
  /** By host row: a `Pass`. */
  pass: Uint8Array;
}

const Role = { Plain: 0, Module: 1, AutogradNode: 2, Recompute: 3, Layer: 4 } as const;
const MODULE_PREFIX = "nn.Module: ";

function roleOf(name: string): number {
  if (name.startsWith(MODULE_PREFIX)) return Role.Module;
  if (/^CheckpointFunctionBackward$|checkpoint\.py\(\d+\): recompute_fn$/.test(name)) return Role.Recompute;
  if (/^aten::(linear|conv\dd|scaled_dot_product_attention|matmul|einsum)$/.test(name)) return Role.Layer;
  return /^autograd::engine::evaluate_function|^\w+Backward\d*$|^torch::autograd::/.test(name)
    ? Role.AutogradNode
    : Role.Plain;
}

/** From an autograd node, and from the engine's range around it, to its forward operator. */
export function forwardRowsOf({ profile: { host, backward, strings } }: Facts): Map<number, number> {
  const isEngine = strings.memo((name) => name.startsWith("autograd::engine::"));
  const forward = new Map<number, number>();
  for (let link = 0; link < backward.length; link++) {
    const node = backward.to[link];
    const outer = host.parent[node];
    const row = outer !== NONE && isEngine(host.name[outer]) ? outer : node;
    if (backward.from[link] < row) forward.set(row, backward.from[link]);
  }
  return forward;
}

export function modulesOf(facts: Facts): Modules {
  return facts.ofHost(findModules);
}

function findModules(facts: Facts): Modules {
  const { host, strings } = facts.profile;
  const all: Module[] = [];
  const module = new Int32Array(host.length).fill(NONE);
  const call = module.slice();
  const pass = new Uint8Array(host.length);
  const roles = labelsByName(facts, ~maskOf(HostKind.Step), roleOf);
  const callers = callersColumn(facts);
  const forward = facts.ofHost(forwardRowsOf);
  const byPlace = new Map<number, number>();
  const byName = new Map<number, number>();

  function enter(parent: number, nameId: number): number {
    const place = (parent + 1) * strings.size + nameId;
    let index = byPlace.get(place);
    if (index === undefined) {
      const name = strings.get(nameId).slice(MODULE_PREFIX.length);
      index = all.push({ name, className: name.replace(/_\d+$/, ""), parent }) - 1;
      byPlace.set(place, index);
      if (!byName.has(nameId)) byName.set(nameId, index);
    }
    return index;
  }

  const { name: names, kind } = host;
  for (let row = 0; row < roles.length; row++) {
    const name = names[row];
    const role = roles[row];
    const origin = role === Role.Plain || role === Role.Layer ? undefined : forward.get(row);
    const from = origin ?? callers[row];
    if (from !== NONE) {
      module[row] = module[from];
      call[row] = call[from];
      pass[row] = pass[from];
    }
    if (role === Role.Module) {
      // Recomputation enters the model in the middle.
      module[row] = (pass[row] === Pass.Forward ? undefined : byName.get(name)) ?? enter(module[row], name);
      call[row] = NONE;
    } else if (role === Role.Recompute) {
      pass[row] = Pass.Recompute;
      call[row] = NONE;
    } else {
      if (role === Role.AutogradNode) pass[row] = Pass.Backward;
      // Without stacks, only this shows `use_reentrant=False`: the backward pass calls a layer with gradients on.
      if (role === Role.Layer && pass[row] === Pass.Backward && host.autogradNode[row] > 0) pass[row] = Pass.Recompute;
      if (call[row] === NONE && kind[row] === HostKind.Operator) call[row] = row;
    }
  }
  return { all, module, call, pass };
}

/** `ResNet_0/Sequential_1/Conv2d_4`, or with `part` "className", the same for all instances. */
export function modulePath({ all }: Modules, index: number, part: "name" | "className" = "name"): string {
  const names: string[] = [];
  for (let at = index; at !== NONE; at = all[at].parent) names.push(all[at][part]);
  return names.reverse().join("/");
}
