// Matmuls, convolutions and attention after warm-up: what each needs, and how long it takes.
import type { DevicePeaks, Precision } from "../../model/device-peaks.js";
import { NONE } from "../../model/table.js";
import { dtypeBytes, parseList, parseShapes } from "../../model/tensors.js";
import type { Facts } from "../facts.js";
import { hostRowsNamed } from "../host-rows.js";
import { detailedTotalsOf } from "../kernels.js";
import { matrixUnitOf, Unit } from "../matrix-units.js";
import { modulesOf, Pass } from "../modules.js";
import { operatorsOf } from "../operators.js";
import { callerOf } from "../source.js";
import { steadyFlagsOf } from "../work.js";
import { ascendKernelCost } from "./ascend-cost.js";
import { type Cost, hasCostModel, operatorCost } from "./cost.js";
import { pagedAttentionCosts } from "./paged-attention.js";

/** Calls with the same arguments. `flops` and `bytes` are for one of them. */
export interface Rate {
  name: string;
  /** As the profiler spells them. */
  shapes: string;
  kind: number;
  precision: Precision | null;
  flops: number;
  bytes: number;
  count: number;
  /** How many of them repeat a forward call, for activation checkpointing. */
  recomputedCount: number;
  totalNs: number;
}

export interface Rates {
  /** Largest total first. */
  all: Rate[];
  /** The rate of a device row's operator, where it has a model. */
  of(row: number): Rate | undefined;
}

function precisionOf(dtype: string): Precision | null {
  if (/complex/i.test(dtype)) return null;
  if (/bf(loat)?16/i.test(dtype)) return "bf16";
  if (/float4/i.test(dtype)) return "fp4";
  if (/float8|fp8/i.test(dtype)) return "fp8";
  const size = dtypeBytes(dtype);
  if (/float|half|double/i.test(dtype)) return size === 2 ? "fp16" : size === 4 ? "fp32" : size === 8 ? "fp64" : null;
  return size === 1 ? "int8" : null;
}

function rateFor(name: string, shapes: string, dtypes: string, cost: Cost | null): Rate | null {
  const dtype = cost ? (parseList(dtypes)[cost.input] ?? "") : "";
  if (!cost || dtypeBytes(dtype) === 0) return null;
  const precision = cost.isFp4 ? "fp4" : precisionOf(dtype);
  return {
    name,
    shapes,
    kind: cost.kind,
    precision,
    // Shapes count pairs of 4-bit values.
    flops: cost.flops * (precision === "fp4" ? 2 : 1),
    bytes: cost.elements * dtypeBytes(dtype) + (cost.otherBytes ?? 0),
    count: 0,
    recomputedCount: 0,
    totalNs: 0,
  };
}

function kernelRates(facts: Facts): Rate[] {
  const { device, kernelDetails: details, strings } = facts.profile;
  return facts.of(detailedTotalsOf).flatMap(({ row, count, totalNs }) => {
    const read = (column: Uint32Array): string => strings.get(column[device.detail[row]]);
    const type = read(details.opType);
    if (!/MatMul|Conv2D/.test(type)) return [];
    const inputs = { shapes: parseShapes(read(details.inputShapes)), formats: parseList(read(details.inputFormats)) };
    const outputs = {
      shapes: parseShapes(read(details.outputShapes)),
      formats: parseList(read(details.outputFormats)),
    };
    const rate = rateFor(
      type,
      read(details.inputShapes),
      read(details.inputDtypes),
      ascendKernelCost(type, inputs, outputs),
    );
    return rate ? [{ ...rate, count, totalNs }] : [];
  });
}

/** The rate of each host row that has one; not yet counted or timed. */
function ratesByRow(facts: Facts): Map<number, Rate> {
  const { host, strings } = facts.profile;
  const { size } = strings;
  const known = new Map<number, Rate | null>();
  const rates = new Map<number, Rate>();
  for (const row of hostRowsNamed(facts, { test: hasCostModel })) {
    if (host.shapes[row] === 0) continue;
    const key = facts.of(operatorsOf).indexOf[row] * size + host.scalars[row];
    let rate = known.get(key);
    if (rate === undefined) {
      const [name, shapes, dtypes, scalars] = [host.name, host.shapes, host.dtypes, host.scalars].map((column) =>
        strings.get(column[row]),
      );
      rate = rateFor(
        name,
        shapes,
        dtypes,
        operatorCost(name, parseShapes(shapes), parseList(scalars), parseList(dtypes).map(dtypeBytes)),
      );
      known.set(key, rate);
    }
    if (rate) rates.set(row, rate);
  }
  const paged = new Map<string, Rate | null>();
  for (const [row, cost] of facts.whole.of(pagedAttentionCosts)) {
    const [name, shapes, dtypes] = [host.name, host.shapes, host.dtypes].map((column) => strings.get(column[row]));
    const key = `${shapes} ${cost.flops} ${cost.otherBytes}`;
    if (!paged.has(key)) paged.set(key, rateFor(name, shapes, dtypes, cost));
    const rate = paged.get(key);
    if (rate) rates.set(row, rate);
  }
  return rates;
}

/** How many operators may lie between a modelled one and the one that launches for it. */
const MAX_DEPTH = 4;

function operatorRates(facts: Facts): Rates {
  const { host, device, meta, strings } = facts.profile;
  const byRow = ratesByRow(facts);
  if (byRow.size === 0) return { all: [], of: () => undefined };
  const steady = facts.of(steadyFlagsOf);
  const { pass } = facts.of(modulesOf);
  const unitOf = strings.memo(matrixUnitOf);
  const uncounted = new Uint8Array(host.length);
  const modelled = new Uint8Array(host.length);
  for (const row of byRow.keys()) modelled[row] = uncounted[row] = 1;

  function ownerOf(row: number): number {
    let at = device.operator[row];
    for (let depth = 0; at !== NONE && !modelled[at]; depth++) at = depth < MAX_DEPTH ? callerOf(facts, at) : NONE;
    return at;
  }
  function charge(owner: number, ns: number): Rate {
    const rate = byRow.get(owner) as Rate;
    rate.count += uncounted[owner];
    if (pass[owner] === Pass.Recompute) rate.recomputedCount += uncounted[owner];
    uncounted[owner] = 0;
    rate.totalNs += ns;
    return rate;
  }

  // A call whose kernels the recording missed does not count.
  for (let row = 0; row < device.length; row++) {
    const owner = ownerOf(row);
    if (owner === NONE || !steady.host[owner]) continue;
    const rate = charge(owner, device.durationNs[row]);
    if (rate.precision === "fp32" && unitOf(device.name[row]) === Unit.Tf32) rate.precision = "tf32";
  }
  // Where the device's work was not recorded, the host's time is only that of launching it.
  const onCpu = device.length === 0 && meta.vendor === "cpu" && !/[nh]ccl/.test(meta.backend ?? "");
  if (onCpu) for (const row of byRow.keys()) if (steady.host[row]) charge(row, host.durationNs[row]);
  const all = [...new Set(byRow.values())].filter(({ totalNs }) => totalNs > 0).sort((a, b) => b.totalNs - a.totalNs);
  return { all, of: (row) => byRow.get(ownerOf(row)) };
}

export function ratesOf(facts: Facts): Rates {
  const all = kernelRates(facts).filter(({ totalNs }) => totalNs > 0);
  return all.length > 0 ? { all, of: () => undefined } : operatorRates(facts);
}

/** The least time for one call, and what sets it; null without a peak for its precision. */
export function roofOf(rate: Rate, peaks: DevicePeaks): { ns: number; bound: "compute" | "memory" } | null {
  const tflops = rate.precision && peaks.tflops[rate.precision];
  if (!tflops) return null;
  const computeNs = rate.flops / (tflops * 1e3);
  const memoryNs = rate.bytes / peaks.gbps;
  return computeNs >= memoryNs ? { ns: computeNs, bound: "compute" } : { ns: memoryNs, bound: "memory" };
}
