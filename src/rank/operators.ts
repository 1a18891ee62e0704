// Totals of host operators over the steps after warm-up.
import { lookUp } from "../model/columns.js";
import { HostKind } from "../model/events.js";
import type { StringId } from "../model/strings.js";
import { createTable, NONE, type Table, TableBuilder } from "../model/table.js";
import type { Facts } from "./facts.js";
import { selfTimesOf, steadyFlagsOf } from "./work.js";

const totalSchema = {
  name: "string",
  /** 0 where not recorded, and in totals by name. */
  shapes: "string",
  dtypes: "string",
  count: "f64",
  /** On the host: with and without the operators in it. */
  hostNs: "f64",
  selfNs: "f64",
  /** The kernels and copies that it launches itself, so that each counts for one operator. */
  deviceNs: "f64",
  kernelCount: "f64",
} as const;

export type OperatorTotals = Table<typeof totalSchema>;

export interface Operators {
  /** One for each name, shapes and types. Those that ran in warm-up only have a count of 0. */
  byShape: OperatorTotals;
  /** By host row: a row of `byShape`, or `NONE` for what is no operator. */
  indexOf: Int32Array;
}

/** The distinct names, shapes and types of operators, each by its first row; and by host row, which of them it has. */
function variantsOf({ profile: { host, strings } }: Facts): { firstRows: number[]; indexOf: Int32Array } {
  const { kind, name, shapes, dtypes } = host;
  const firstRows: number[] = [];
  const indexOf = new Int32Array(host.length).fill(NONE);
  const latest = new Int32Array(strings.size).fill(NONE);
  const keyOf = (row: number): number => dtypes[row] * strings.size + shapes[row];
  // Only for the names that have several.
  const byName = new Map<StringId, Map<number, number>>();

  function find(row: number, other: number): number {
    const known = byName.get(name[row]) ?? new Map([[keyOf(firstRows[other]), other]]);
    const index = known.get(keyOf(row)) ?? firstRows.push(row) - 1;
    byName.set(name[row], known.set(keyOf(row), index));
    return index;
  }

  for (let row = 0; row < host.length; row++) {
    if (kind[row] !== HostKind.Operator) continue;
    let index = latest[name[row]];
    if (index === NONE) index = firstRows.push(row) - 1;
    else if (shapes[firstRows[index]] !== shapes[row] || dtypes[firstRows[index]] !== dtypes[row])
      index = find(row, index);
    indexOf[row] = latest[name[row]] = index;
  }
  return { firstRows, indexOf };
}

function addCalls(
  { count, hostNs, selfNs }: OperatorTotals,
  indexOf: Int32Array,
  steady: Uint8Array,
  durationsNs: Float64Array,
  selfTimesNs: Float64Array,
): void {
  for (let row = 0; row < indexOf.length; row++) {
    const index = indexOf[row];
    if (index === NONE || steady[row] === 0) continue;
    count[index]++;
    hostNs[index] += durationsNs[row];
    selfNs[index] += selfTimesNs[row];
  }
}

function addKernels(
  { deviceNs, kernelCount }: OperatorTotals,
  indexOf: Int32Array,
  steady: Uint8Array,
  durationsNs: Float64Array,
): void {
  for (let row = 0; row < indexOf.length; row++) {
    if (indexOf[row] === NONE || steady[row] === 0) continue;
    deviceNs[indexOf[row]] += durationsNs[row];
    kernelCount[indexOf[row]]++;
  }
}

export function operatorsOf(facts: Facts): Operators {
  const { host, device } = facts.profile;
  const steady = facts.of(steadyFlagsOf);
  const selfNs = facts.of(selfTimesOf);
  const { firstRows, indexOf } = facts.ofHost(variantsOf);
  const byShape = createTable(totalSchema, firstRows.length);
  for (const key of ["name", "shapes", "dtypes"] as const) byShape[key].set(firstRows.map((row) => host[key][row]));
  addCalls(byShape, indexOf, steady.host, host.durationNs, selfNs);
  addKernels(byShape, lookUp(indexOf, device.operator), steady.device, device.durationNs);
  return { byShape, indexOf };
}

export function operatorsByNameOf(facts: Facts): OperatorTotals {
  const { byShape } = facts.of(operatorsOf);
  const totals = new TableBuilder(totalSchema, byShape.length);
  const places = new Uint32Array(facts.profile.strings.size);
  for (const name of byShape.name) {
    places[name] ||= totals.add() + 1;
    totals.columns.name[places[name] - 1] = name;
  }
  for (const key of ["count", "hostNs", "selfNs", "deviceNs", "kernelCount"] as const) {
    const [sums, parts] = [totals.columns[key], byShape[key]];
    for (let row = 0; row < parts.length; row++) sums[places[byShape.name[row]] - 1] += parts[row];
  }
  return totals.build();
}
