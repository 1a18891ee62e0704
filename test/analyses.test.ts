import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadRules } from "../src/config/rules.js";
import { defaultSettings } from "../src/config/settings.js";
import { type AdviseOptions, advise, inWords } from "../src/index.js";
import { peaksFor } from "../src/model/device-peaks.js";
import { launchesOf } from "../src/rank/launches.js";
import { scratch } from "./support/cli.js";
import { corpus, describeCorpus } from "./support/corpus.js";
import { contentOf } from "./support/insight.js";
import { madeTrace } from "./support/made-trace.js";

async function insightsOf(path: string, options: AdviseOptions = {}) {
  const { insights } = inWords(await advise(path, options)).ranks[0];
  return (id: string) => contentOf(insights.find((insight) => insight.id === id));
}

test.each([
  ["CheckpointFunctionBackward", undefined, 1],
  ["TanhBackward0", 5, 1],
  ["TanhBackward0", undefined, 2],
])("MFU leaves out recomputation: a layer within %s, with the sequence number %s", async (node, sequence, calls) => {
  const inputs = { shapes: [0, 1].map(() => [4096, 4096]), dtypes: ["c10::Half", "c10::Half"] };
  const trace = madeTrace().steps(3, 2000, (trace, at) => {
    trace.operator(node, at + 990, 100);
    for (const from of [at + 10, at + 1000]) {
      trace.operator("aten::linear", from, 50, { sequence }).operator("aten::mm", from + 1, 40, inputs);
      trace.kernel("gemm", from + 20, 900, { launchAt: from + 5 });
    }
  });
  const path = trace.write(scratch(), "trace.json", { deviceProperties: [{ id: 0, name: "NVIDIA A100-SXM4-80GB" }] });
  const [limit] = (await advise(path)).ranks[0].insights.find(({ id }) => id === "roofline").data.limits;
  expect(limit.computeShare).toBeCloseTo((calls * 2 * 4096 ** 3) / 312e12 / 2e-3, 2);
});

function fileWith(name: string, content: string) {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

test("each gap gets the cause that ends it", async () => {
  const trace = madeTrace()
    .kernel("a", 10, 90, { launchAt: 1 })
    .kernel("queued", 105, 95, { launchAt: 4 })
    .kernel("waits for an event", 300, 100, { launchAt: 7 })
    .annotation("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", 390, 310)
    .kernel("late", 720, 80, { launchAt: 712 })
    .kernel("never launched", 840, 10);
  const [causes] = (await insightsOf(trace.write(scratch())))("idle-time").tables;
  expect(causes.map(({ cause, timeNs }) => [cause, timeNs])).toEqual([
    ["Waiting for the DataLoader", 300e3],
    ["Waiting for a stream or event", 100e3],
    ["Idle, cause not recorded", 40e3],
    ["Waiting for launches", 29e3],
    ["Gaps between queued kernels", 5e3],
  ]);
});

test("whatever the clocks say, queues and delays are never negative", () => {
  const kernel = fc.record({
    at: fc.nat(500),
    duration: fc.nat(40),
    stream: fc.nat(1),
    launchAt: fc.option(fc.nat(500), { nil: undefined }),
  });
  fc.assert(
    fc.property(fc.array(kernel, { minLength: 1, maxLength: 30 }), (kernels) => {
      const trace = madeTrace();
      for (const { at, duration, ...options } of kernels) trace.kernel("k", at, duration, options);
      const { facts } = trace.context();
      const { queues, delaysNs, unattributedCount } = facts.of(launchesOf);
      expect(unattributedCount).toBe(kernels.filter(({ launchAt }) => launchAt === undefined).length);
      expect(delaysNs.every((ns) => ns >= 0)).toBe(true);
      for (const { meanDepth, maxDepth, launchCount } of queues) {
        expect(meanDepth >= 1 && maxDepth <= launchCount).toBe(true);
      }
    }),
    { seed: 1 },
  );
});

test("a range around backward() gets the work of autograd's thread", async () => {
  const trace = madeTrace().steps(3, 1000, (trace, at) =>
    trace
      .annotation("backward", at + 10, 500)
      .operator("autograd::engine::evaluate_function: MmBackward0", at + 20, 100, { thread: 2 })
      .kernel("gemm", at + 40, 300, { launchAt: at + 30, thread: 2 }),
  );
  const [ranges] = (await insightsOf(trace.write(scratch())))("annotations").tables;
  expect(ranges).toEqual([{ name: "backward", count: 1, hostNs: 500e3, workNs: 300e3 }]);
});

test("a long profile's operators have the figures of one step", async () => {
  const trace = madeTrace().steps(60, 10_000, (trace, at) => {
    for (let index = 0; index < 900; index++) {
      trace
        .operator("aten::add", at + 1 + 10 * index, 6)
        .kernel("add", at + 8 + 10 * index, 3, { launchAt: at + 2 + 10 * index });
    }
  });
  const { tables } = (await insightsOf(trace.write(scratch())))("operators");
  expect(tables[0]).toEqual([
    { name: "aten::add", count: 900, timeNs: 2.7e6, share: 1, kernelCount: 900, hostNs: 5.4e6 },
  ]);
});

test("the roofline has a share only against known peaks, and never above the roof", async () => {
  const shapes = [
    [1000, 1000],
    [1000, 1000],
  ];
  const path = madeTrace()
    .operator("aten::mm", 1, 5, { shapes, dtypes: ["c10::BFloat16", "c10::BFloat16"] })
    .kernel("gemm", 10, 100, { launchAt: 2 })
    .write(scratch(), "trace.json", { deviceProperties: [{ id: 0, name: "Acme Z9 64GB" }] });
  async function rowWith(peak?: number) {
    const rules = peak
      ? [fileWith("r.yaml", `devices:\n  - { name: acme z9, gbps: 1000, tflops: { bf16: ${peak} } }`)]
      : [];
    return (await insightsOf(path, { rules }))("roofline").tables[0][0];
  }
  expect(await rowWith()).toMatchObject({ tflops: 20, gbps: 60 });
  expect(await rowWith()).not.toHaveProperty("roofShare");
  expect(await rowWith(80)).toMatchObject({ bound: "Compute", roofShare: 0.25 });
  expect(await rowWith(10)).toMatchObject({ bound: "Model does not fit" });
  await expect(rowWith(-1)).rejects.toThrow(/r\.yaml:2: bf16/);
});

test.each([
  ["NVIDIA A100-SXM4-40GB", "A100"],
  ["NVIDIA A100 80GB PCIe", "A100 80GB PCIe"],
  ["NVIDIA H100 80GB HBM3", "H100 HBM3"],
  ["AMD Instinct MI250X/MI250", "MI250X"],
  ["NVIDIA A100-SXM4-40GB MIG 1g.5gb", undefined],
  ["NVIDIA GeForce RTX 4090 Laptop GPU", undefined],
  ["NVIDIA A10G", "A10G"],
])("%s has the peaks of %s", async (name, entry) => {
  expect(peaksFor(name, await loadRules("devices", defaultSettings()))?.name).toBe(entry);
});

describeCorpus("on real profiles", () => {
  const eventsOf = (set: string): Record<string, never>[] =>
    JSON.parse(gunzipSync(readFileSync(corpus("kineto", set, "trace.json.gz"))).toString()).traceEvents;

  test("top kernels and copies agree with the trace's own events", async () => {
    const insight = await insightsOf(corpus("kineto/b200-eager"));
    const events = eventsOf("b200-eager");
    for (const row of [...insight("kernels").tables[0].slice(0, 20), ...insight("copies").tables[0]]) {
      const own = events.filter(({ name, cat }) => name === row.name && /^(kernel|gpu_mem)/.test(cat));
      expect(row.count).toBe(own.length);
      expect(row.timeNs).toBe(own.reduce((ns, { dur }) => ns + Math.round(dur * 1000), 0));
    }
  });

  test("copy bandwidth is drawn over time", async () => {
    const [plot] = (await insightsOf(corpus("kineto/resnet50-workers0")))("copies").plots;
    const speeds = eventsOf("resnet50-workers0")
      .filter(({ name, args }) => name === plot.series[0].label && args.bytes >= 65_536)
      .map(({ args, dur }) => expect.closeTo(args.bytes / dur / 1000, 1));
    expect(speeds).toHaveLength(6);
    expect(plot.series[0].points.map(({ y }) => y)).toEqual(speeds);
  });

  test("Qwen: layers merge in the tree, memory peaks as recorded, and kernels without a launch are counted", async () => {
    const insight = await insightsOf(corpus("kineto/h100-qwen"));
    const events = eventsOf("h100-qwen");
    expect(insight("module-tree").tables[0][1].name).toBe("· Qwen2DecoderLayer ×24");
    const onDevice = events.filter(({ name, args }) => name === "[memory]" && args["Device Type"] === 1);
    expect(insight("memory-use").figures["Peak allocated"]).toBe(
      Math.max(...onDevice.map(({ args }) => args["Total Allocated"])),
    );
    expect(insight("launches").figures["Device events with no launch, in the whole profile"]).toBeGreaterThanOrEqual(
      436,
    );
    const [mlp] = insight("roofline").tables[0];
    expect(mlp.tflops).toBeCloseTo((48 * 2 * 8944 * 1024 * 2816) / mlp.timeNs / 1e3, 0);
    expect(mlp.roofShare).toBeCloseTo(mlp.tflops / 989.4, 3);
  });

  test("checkpointed ResNet: backward and recomputation go to their modules; all-reduce has its bus factor", async () => {
    const insight = await insightsOf(corpus("kineto/mi300-resnet-ddp"));
    const [convolutions] = insight("module-tree").tables[0].filter(({ name }) => /Conv2d ×16/.test(name));
    const forwardNs = convolutions.timeNs - convolutions.backwardNs - convolutions.recomputeNs;
    expect(convolutions.recomputeNs / forwardNs).toBeCloseTo(1, 0);
    expect(convolutions.backwardNs / forwardNs).toBeCloseTo(2, 0);
    const [allReduce] = insight("collectives").tables[0];
    expect(allReduce.busGbps).toBeCloseTo((allReduce.bytes / allReduce.shortestNs) * 1.75, 2);
  });

  test("Ascend and CPU profiles get operators, modules and rates; a GPU job's host events get no rates", async () => {
    for (const path of ["ascend/pt2025-text-l1", "captured/gc-pauses/before.pt.trace.json.gz"]) {
      const insight = await insightsOf(corpus(path));
      for (const id of ["operators", "module-tree", "annotations", "roofline"])
        expect(insight(id).tables).not.toEqual([]);
    }
    expect((await insightsOf(corpus("kineto/rank-unavailable")))("roofline").tables).toEqual([]);
  });
});
