import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { filled, type Limits, MIB, padded, traceIn } from "./limit.js";

export const settingLimits: Limits = {
  "bytes of config.ini": {
    inside: MIB - 100,
    past: MIB + 100,
    make(bytes, folder) {
      const path = filled(join(folder, "own.ini"), bytes, (at) => `k${padded(at)}=1\n`, "[RULE-BUCKET]\n");
      return [traceIn(folder), "--config", path];
    },
  },
  "bytes of a rule file": {
    inside: 4 * MIB - 100,
    past: 4 * MIB + 100,
    make(bytes, folder) {
      const ruleOf = (at: number): string => `- {class: matmul, contains: k${padded(at)}}\n`;
      return [traceIn(folder), "--rules", filled(join(folder, "rules.yaml"), bytes, ruleOf, "kernels:\n")];
    },
  },
  "bytes of keys in a rule file": {
    past: 4 * MIB - 100,
    says: /rules\.yaml/,
    make: (bytes, folder) => [
      traceIn(folder),
      "--rules",
      filled(join(folder, "rules.yaml"), bytes, (at) => `k${padded(at)}: 1\n`),
    ],
  },
  "bytes of a budgets file": {
    inside: 4 * MIB - 100,
    past: 4 * MIB + 100,
    make(bytes, folder) {
      const budgetOf = (at: number): string => `- {benchmark: "BenchmarkA${padded(at)}", threshold: 9%}\n`;
      const results = filled(join(folder, "results"), 30_000, (at) => `BenchmarkA${padded(at)} 1 5 ns/op\n`);
      return [
        "gate",
        results,
        results,
        "--budgets",
        filled(join(folder, "budgets.yaml"), bytes, budgetOf, "budgets:\n"),
      ];
    },
  },
  "optional operators of a rule": {
    inside: 12,
    past: 13,
    says: /at most 12/,
    make(count, folder) {
      writeFileSync(
        join(folder, "rules.yaml"),
        `affinity: [{ api: f, patterns: ["mm-${"(mm){0,1}-".repeat(count)}add"] }]`,
      );
      return [traceIn(folder, 100_000), "--rules", "rules.yaml"];
    },
  },
};
