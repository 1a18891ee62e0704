import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/cli.js";
import { corpus, describeCorpus } from "../../test/support/corpus.js";
import { type AdviseOptions, advise } from "../index.js";
import { isAtLeast } from "../model/versions.js";
import { builtInRuleFile } from "./rule-files.js";
import { ruleSchemas } from "./rule-schemas.js";
import { loadRules } from "./rules.js";

function folderWith(files: Record<string, string>) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

test.each(["affinity", "aicpu", "environment", "devices", "kernels"] as const)(
  "the built-in %s rules fit their schema as they are",
  async (kind) => {
    const file = await builtInRuleFile(`${kind}.yaml`);
    expect({ [kind]: file.as<unknown>(ruleSchemas[kind]) }).toEqual(file.value);
  },
);

test.each([
  ["# notes\nservices: {}", /r\.yaml:2: is not a rule file/],
  ["kernels:\n  - class: matmul\n    contains: x\n    class: x", /r\.yaml:4: Map keys must be unique/],
  ["affinity: []\naicpu: []", /r\.yaml:1: holds affinity and aicpu rules/],
  ["affinity:\n  - api: f\n    patterns: [add--mul]", /r\.yaml:3: patterns: expected operators/],
  ["affinity:\n  - api: f\n    patterns: ['(add){0,99}-mul']", /r\.yaml:3: .*at most 12/],
  ["aicpu:\n  - types: [Cast]\n    cann: 8.0", /r\.yaml:3: cann: expected a version/],
  ["environment:\n  - name: A\n    when: { over: 1 }\n    why: x", /r\.yaml:3: .*over/],
  ["kernels:\n  - class: comms\n    contains: x", /r\.yaml:2: class: .*communication/],
  ["kernels:\n  - class: matmul", /r\.yaml:2: .*expected contains, starts or types/],
  ["- cann_version: 8.0.0\n  operator_rules:\n    aten: { exclude: f }", /r\.yaml:3: .*expected a list of APIs/],
  ["- name: x\n  chain: 3", /r\.yaml:\d/],
])("%j is refused before the profile is read", async (content, message) => {
  await expect(advise("unread", { rules: [folderWith({ "r.yaml": content })] })).rejects.toThrow(message);
});

const TAGS = `
- cann_version: 7.0.0
  unique_id: 0
  operator_rules:
    aten: { add: { a: [add-mul], b: relu } }
    Optimizer: { add: { o: [SGD.step] } }
- cann_version: [8.0.RC1, 8.0.RC2]
  unique_id: 1
  inherit_unique_id: 0
  operator_rules:
    aten: { exclude: [a, unknown], overwrite: { b: [gelu] }, add: }
    Optimizer: { exclude: [o] }
- cann_version: 8.0.0
  unique_id: 2
  inherit_unique_id: "1"
  operator_rules:
    Optimizer: { inherit_unique_id: 0 }
- cann_version: 8.1.0
  unique_id: 3
  inherit_unique_id: 3
  operator_rules:
    aten: { add: { c: [neg] } }
`;

test.each([
  ["6.3.RC2", ""],
  ["7.0.0", "a=add-mul b=relu o=SGD"],
  ["8.0.RC3", "b=gelu"],
  ["8.0.0", "b=gelu o=SGD"],
  ["9.0.0", "c=neg"],
])("msprof-analyze's tags give CANN %s the rules %j", async (version, expected) => {
  const affinityRuleFile = join(folderWith({ "r.yaml": TAGS }), "r.yaml");
  const rules = await loadRules(
    "affinity",
    { rulePaths: [], affinityRuleFile },
    ({ cann }) => !cann || isAtLeast(version, cann),
  );
  expect(rules.map(({ api, patterns, optimizers }) => `${api}=${patterns ?? optimizers}`).join(" ")).toBe(expected);
});

describeCorpus("the user's rules", () => {
  async function fixes(set: string, options: AdviseOptions) {
    const { findings } = await advise(corpus("ascend", set), options);
    return findings.map(({ fix, code }) => `${fix} ${code}`).join("\n");
  }

  test("of every kind in a folder add to the built-in ones", async () => {
    const folder = folderWith({
      "a.yaml": "affinity:\n  - { api: my.FusedSGD, optimizers: [SGD] }",
      "b.yml": "environment:\n  - { name: TASK_QUEUE_ENABLE, when: { set: false }, want: 2, why: Deeper queue }",
    });
    const advice = await fixes("pt2025-text-l1/rank0_ascend_pt", { rules: [folder] });
    expect(advice).toContain("my.FusedSGD");
    expect(advice).toContain("export TASK_QUEUE_ENABLE=2");
    const aicpu = folderWith({ "c.yaml": "aicpu:\n  - { types: [StatelessDropOutGenMask], advice: Use my mask. }" });
    expect(await fixes("pt2024-text-l1/rank0_ascend_pt", { rules: [join(aicpu, "c.yaml")] })).toContain("Use my mask.");
  });

  test("in msprof-analyze's format can exclude a built-in one", async () => {
    const tag = (cann: string) =>
      `- { cann_version: ${cann}, unique_id: 9, operator_rules: { Optimizer: { exclude: [torch_npu.optim.NpuFusedSGD] } } }`;
    const from = (cann: string) =>
      fixes("pt2025-text-l1/rank0_ascend_pt", { rules: [folderWith({ "r.yaml": tag(cann) })] });
    expect(await from("7.0.0")).not.toContain("NpuFusedSGD");
    expect(await from("9.0.0")).toContain("NpuFusedSGD");
  });

  test("in msprof-analyze's format replace them through ADVISOR_RULE_PATH", async () => {
    const tags = `- { cann_version: 7.0.0, torch_version: [1.11.0, 2.1.0], unique_id: 0, operator_rules: { aten: { add: { my.linear_gelu: ["linear-(gelu){0,1}"] } } } }`;
    const env = { ADVISOR_RULE_PATH: folderWith({ "timeline_fusion_ops.yaml": tags }) };
    expect(await fixes("pt2026-single", { env })).toContain("my.linear_gelu");
    expect(await fixes("pt2026-single", { env: { ...env, DISABLE_AFFINITY_API: "true" } })).not.toContain(
      "my.linear_gelu",
    );
    expect(await fixes("pt2025-text-l1/rank0_ascend_pt", { env })).not.toContain("NpuFusedSGD");
  });
});
