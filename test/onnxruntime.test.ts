import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { advise, graph, whatIf } from "../src/index.js";
import { whyslow } from "./support/cli.js";
import { corpus, describeCorpus } from "./support/corpus.js";
import { madeNodes, onnxBytes } from "./support/made-graph.js";
import { expectNoCrash, profileOf, saved, workOf } from "./support/profiles.js";

const FOR_PYTORCH = /torch|record_shapes|with_stack|DataLoader\(|schedule\(/i;

describeCorpus("a real ONNX Runtime profile", () => {
  const [folder, model] = [corpus("captured/onnx-runtime"), corpus("captured/onnx-runtime/model.onnx")];
  const lengthsNs = (name: string): number[] =>
    JSON.parse(readFileSync(`${folder}/profile.json`, "utf8")).flatMap((event) =>
      event.name === name ? event.dur * 1000 : [],
    );

  test("has a step for each run, and nothing for PyTorch", async () => {
    const report = await advise(folder);
    expect(report.ranks[0].steps.map(({ durationNs }) => durationNs)).toEqual(lengthsNs("model_run"));
    expect(JSON.stringify(report)).not.toMatch(FOR_PYTORCH);
  });

  test("prices the fusion of its unnamed nodes", async () => {
    const { steps } = (await advise(folder)).ranks[0];
    const meanNs = (node: string) => {
      const steady = lengthsNs(`${node}_kernel_time`).filter((_, run) => !steps[run].warmup);
      return steady.reduce((a, b) => a + b) / steady.length;
    };
    const { matches, profile } = whyslow(["graph", model, "--profile", folder, "--json"]).json();
    expect(matches).toMatchObject([{ types: ["MatMul", "Relu"], advised: true }]);
    expect(matches[0].timeNs).toBeCloseTo(meanNs("MatMul_0") + meanNs("Relu_1"), -1);
    expect(profile.savingNs).toBeCloseTo((meanNs("Relu_1") * 2) / 3, -1);
  });
});

describe("a made ONNX Runtime profile", () => {
  type Node = [name: string, type: string, hostUs: number, kernelUs?: number];
  function runOf(nodes: Node[], startUs: number, provider = "CPU", tid = 1) {
    let [ts, freeUs] = [startUs, startUs];
    const events = nodes.flatMap(([node, op_name, dur, kernelUs]) => {
      const name = `${node}_kernel_time`;
      const own = { cat: "Node", tid, ts, dur, name, args: { op_name, provider: `${provider}ExecutionProvider` } };
      ts += dur;
      if (!kernelUs) return [own];
      const args = { op_name, parent_name: name, stream: "7", grid_x: "2" };
      const kernel = {
        cat: "Kernel",
        tid: -1,
        ts: Math.max(ts, freeUs),
        dur: kernelUs,
        name: op_name.startsWith("Memcpy") ? "MemcpyDeviceToHost" : `${op_name}Kernel`,
        args,
      };
      freeUs = kernel.ts + kernelUs;
      return [own, kernel];
    });
    return [...events, { cat: "Session", tid, ts: startUs, dur: Math.max(ts, freeUs) - startUs, name: "model_run" }];
  }
  const jsonOf = (events: object[]) =>
    `[\n${events.map((event) => JSON.stringify({ ph: "X", ...event })).join(",\n")}\n]`;
  const runsOf = (nodes: Node[], provider?: string) =>
    jsonOf([0, 1, 2, 3, 4].flatMap((run) => runOf(nodes, run * 10_000, provider)));
  const profileFile = (nodes: Node[], provider?: string) => saved("profile.json", runsOf(nodes, provider));
  const model = () => saved("model.onnx", onnxBytes({ nodes: madeNodes("c:Conv", "r:Relu<c") }));
  const onCuda: Node[] = [
    ["c", "Conv", 5, 600],
    ["r", "Relu", 5, 300],
    ["out", "MemcpyToHost", 5, 50],
  ];

  test("ties CUDA's kernels and copies to their nodes", async () => {
    const path = profileFile(onCuda, "CUDA");
    expect(workOf(await profileOf(path)).slice(0, 3)).toEqual([
      ["ConvKernel", 5000, 600_000, null, "Conv"],
      ["ReluKernel", 605_000, 300_000, null, "Relu"],
      ["Memcpy DtoH (Device -> Host)", 905_000, 50_000, null, "MemcpyToHost"],
    ]);
    expect((await advise(path)).ranks[0]).toMatchObject({
      vendor: "nvidia",
      stepNs: 955_000,
      overall: { computeNs: 4_500_000 },
    });
  });

  test("a model that is bound by its launches gets the runtime's own fix", async () => {
    const report = await advise(
      profileFile(
        Array.from({ length: 50 }, (_, at) => [`n${at}`, "Add", 20, 2]),
        "CUDA",
      ),
    );
    expect(report.findings).toMatchObject([{ check: "host-bound", fix: expect.stringContaining("enable_cuda_graph") }]);
    expect(JSON.stringify(report)).not.toMatch(FOR_PYTORCH);
  });

  test.each([
    [
      "the nodes' times on the CPU",
      [
        ["c", "Conv", 600],
        ["r", "Relu", 300],
      ],
      "CPU",
    ],
    ["the kernels' times on CUDA", onCuda, "CUDA"],
  ])("a fusion is priced by %s", async (_, nodes: Node[], provider) => {
    const result = await graph(model(), { profile: profileFile(nodes, provider) });
    expect(result.matches).toMatchObject([{ advised: true, timeNs: 900_000, savingNs: 200_000 }]);
    expect(result.profile.savingNs).toBe(200_000);
  });

  test("constants do not count in the names of unnamed nodes", async () => {
    const nodes = madeNodes("k:Constant", "c:Conv<k", "r:Relu<c").map((node) => ({
      ...node,
      output: node.name,
      name: "",
    }));
    const profile = profileFile([
      ["Conv_0", "Conv", 600],
      ["Relu_1", "Relu", 300],
    ]);
    expect((await graph(saved("model.onnx", onnxBytes({ nodes })), { profile })).profile.savingNs).toBe(200_000);
  });

  test("what the runtime has fused is not advised", async () => {
    const path = saved("model.onnx", onnxBytes({ nodes: madeNodes("c:Conv", "r:Relu<c", "p:MaxPool<r") }));
    const { matches } = await graph(path, {
      profile: profileFile([
        ["c", "FusedConv", 600],
        ["p", "MaxPool", 9],
      ]),
    });
    expect(matches).toMatchObject([{ advised: false, ranCount: 0 }]);
  });

  test.each([
    [
      "launches alone",
      [
        ["c", "Conv", 5],
        ["r", "Relu", 5],
      ],
      "CUDA",
    ],
    ["another model's nodes", [["x", "Conv", 5]], "CPU"],
  ])("%s price nothing", async (_, nodes: Node[], provider) => {
    const result = await graph(model(), { profile: profileFile(nodes, provider) });
    expect([result.profile, result.notices.at(-1).code]).toEqual([undefined, "not-measured"]);
  });

  test("a device whose kernels were not recorded is not called idle", () => {
    const launches = runOf([["c", "Conv", 5]], 0, "CUDA").map((event) =>
      event.name === "model_run" ? { ...event, dur: 900 } : event,
    );
    const { stdout } = whyslow([saved("profile.json", jsonOf(launches))]);
    expect(stdout).toMatch(/not\s+recorded/);
    expect(stdout).not.toMatch(/idle|No operator runs/i);
  });

  test("a run that never waits for the device counts as recorded", async () => {
    const nodesOf = (kernelUs: number) => ["a", "b", "c", "d"].map((name): Node => [name, "Add", 20, kernelUs]);
    const runs = [30, 1, 30, 1].flatMap((kernelUs, run) =>
      runOf([...nodesOf(kernelUs), ["last", "Shape", 5]], run * 1000, "CUDA"),
    );
    const { ranks, notices } = await advise(saved("profile.json", jsonOf(runs)));
    expect([ranks[0].steps.length, notices]).toEqual([4, []]);
  });

  test("of runs at the same time, one thread's are read", async () => {
    const runs = [
      [0, 1],
      [50, 2],
      [100, 1],
    ].flatMap(([startUs, tid]) => runOf([["c", "Conv", 100]], startUs, "CPU", tid));
    const { ranks, notices } = await advise(saved("profile.json", jsonOf(runs)));
    expect([ranks[0].steps.length, notices.map(({ code }) => code)]).toEqual([2, ["other-recordings"]]);
  });

  test("a device that several threads keep busy is not waiting for launches", async () => {
    const nodes = Array.from({ length: 30 }, (_, at): Node => [`n${at}`, "Add", 400, 190]);
    const runs = [1, 2].map((tid) =>
      [0, 1, 2, 3, 4].flatMap((run) => runOf(nodes, run * 12_400 + tid * 200, "CUDA", tid)),
    );
    const checksOf = ({ findings }) => findings.map(({ check }) => check);
    expect(checksOf(await advise(saved("profile.json", jsonOf(runs[0]))))).toEqual(["host-bound"]);
    const faster = await whatIf(saved("profile.json", jsonOf(runs[0])), [{ target: "kernel:AddKernel", speedup: 2 }]);
    expect(faster.savingNs).toBe(95e3);
    const report = await advise(saved("profile.json", jsonOf(runs.flat())));
    expect([report.ranks[0].overall.kernelCount, report.ranks[0].steps.length, checksOf(report)]).toEqual([300, 5, []]);
  });

  test("whose gzip checksum is wrong is refused", async () => {
    const nodes = Array.from({ length: 400 }, (_, at): Node => [`n${at}`, "Add", 100]);
    const packed = gzipSync(runsOf(nodes), { level: 0 });
    packed.write('"dur":900', packed.lastIndexOf('"dur":100'));
    await expect(advise(saved("profile.json.gz", packed))).rejects.toThrow(/damaged gzip file/);
  });

  test("that is cut short keeps its whole events", async () => {
    const { ranks, notices } = await advise(saved("profile.json", runsOf([["c", "Conv", 100]]).slice(0, -20)));
    expect([ranks[0].steps.length, notices[0].code]).toEqual([4, "cut-short"]);
  });

  test("never crashes the reader", () => expectNoCrash("profile.json", Buffer.from(jsonOf(runOf(onCuda, 0, "CUDA")))));
});
