// A budgets file: what counts for each benchmark and metric.

import { z } from "zod";
import { unitInName } from "../formats/benchmarks/names.js";
import { bytesIn, nanosecondsIn } from "../formats/benchmarks/units.js";
import { readYaml } from "../io/yaml.js";
import type { Better, Metric } from "../model/benchmarks.js";
import { groupBy } from "../model/collections.js";
import { type Notice, noticeOf } from "../model/errors.js";
import { text } from "../model/text.js";
import { parseThreshold, THRESHOLD_FORMS } from "../model/threshold.js";

const amount = z.union([z.number(), z.string()]);
const pattern = amount.transform(String);
const schema = z.strictObject({
  budgets: z.array(
    z.strictObject({
      benchmark: pattern.optional(),
      metric: pattern.optional(),
      threshold: amount
        .transform(parseThreshold)
        .pipe(z.number({ error: `needs ${THRESHOLD_FORMS}` }))
        .optional(),
      max: amount.optional(),
      min: amount.optional(),
      better: z.enum(["lower", "higher"]).optional(),
      ignore: z.boolean().optional(),
    }),
  ),
});

/** What applies to one metric. Limits are in its unit. */
export interface Budget {
  threshold?: number;
  max?: number;
  min?: number;
  better?: Better;
  ignore?: boolean;
}

export interface Budgets {
  budgetOf(metric: Metric): Budget;
  /** About the entries that fit none of the metrics, which may be misspelt. */
  unused(metrics: Metric[]): Notice[];
}

/** `*` is any text. Nothing else is special, since names are full of brackets and dots. */
function fits(wanted = "*", name: string): boolean {
  const [first, ...rest] = wanted.split("*");
  const last = rest.pop();
  if (last === undefined || !name.startsWith(first)) return name === wanted;
  let from = first.length;
  for (const part of rest) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.slice(from).endsWith(last);
}

/** In the metric's unit, or what is wrong with it. */
function limitIn({ metric, unit }: Metric, written: number | string): number | string {
  const [, digits, word] = /^(\d*\.?\d+(?:e[-+]?\d+)?)\s*(\p{L}\S*|)$/iu.exec(String(written).trim()) ?? [];
  if (digits === undefined)
    return `"${written}" is not a number from 0 up, with a decimal point and no thousands marks`;
  const isConverted = unit === "ns" || unit === "bytes";
  if (word === unit || (word === "" && !isConverted)) return Number(digits);
  const own = isConverted ? { unit, factor: 1 } : unitInName(metric);
  const size = own && (own.unit === "ns" ? nanosecondsIn(word) : bytesIn(word));
  if (own && size) return (Number(digits) * size) / own.factor;
  if (!own) return `${metric} is not measured in ${word}; give a bare number${unit && ` of ${unit}`}`;
  return `${metric} needs a limit with its unit, such as ${own.unit === "ns" ? "20 ms" : "2 GiB"}, not "${written}"`;
}

/** Where several entries fit, a later one overrides the fields that it sets. */
export function readBudgets(path: string): Budgets {
  const file = readYaml(path);
  const entries = file.as(schema).budgets;
  // A generated file has an entry for each benchmark, so only those with a star are tried on all.
  const byName = groupBy(entries.keys(), (index) => {
    const { benchmark } = entries[index];
    return benchmark?.includes("*") ? undefined : benchmark;
  });
  const fitting = ({ benchmark, metric }: Metric): number[] =>
    [...(byName.get(undefined) ?? []), ...(byName.get(benchmark) ?? [])]
      .filter((index) => fits(entries[index].benchmark, benchmark) && fits(entries[index].metric, metric))
      .sort((a, b) => a - b);
  return {
    budgetOf(metric) {
      const budget: Budget = {};
      for (const index of fitting(metric)) {
        const entry = entries[index];
        const { benchmark: _, metric: __, max, min, ...plain } = entry;
        Object.assign(budget, plain);
        for (const [key, written] of [
          ["max", max],
          ["min", min],
        ] as const) {
          const limit = written === undefined ? budget[key] : limitIn(metric, written);
          if (typeof limit === "string") throw file.errorAt(["budgets", index, key], `${key}: ${limit}`);
          budget[key] = limit;
        }
      }
      return budget;
    },
    unused(metrics) {
      const used = new Set<number>();
      for (const metric of metrics) for (const index of fitting(metric)) used.add(index);
      return entries.flatMap((_, index): Notice[] => {
        if (used.has(index)) return [];
        const { line } = file.errorAt(["budgets", index], "");
        const said = text(
          `the budget on line ${line} fits no benchmark and metric`,
          `第 ${line} 行的预算没有匹配任何基准测试和指标`,
        );
        return [noticeOf("unused-budget", path, said)];
      });
    },
  };
}
