// Each known fault is found where it is, and its harmless look-alike draws nothing.
import { expect, test } from "vitest";
import { advise } from "../src/index.js";
import { scratch, whyslow } from "./support/cli.js";
import { corpus, corpusJson, describeCorpus } from "./support/corpus.js";
import { madeTrace } from "./support/made-trace.js";

const adviseOn = (trace) => advise(trace.write(scratch()), { language: "en" });

async function found(trace, id) {
  const { findings, notices } = await adviseOn(trace);
  expect(notices.filter(({ code }) => code === "internal-error")).toEqual([]);
  return findings.find(({ check }) => check === id);
}

const times = (count, visit) => Array.from({ length: count }, (_, index) => visit(index));
const NODE = "autograd::engine::evaluate_function: ";

test.each([
  ["grows by one token", (index) => 40 + index, true],
  ["is one token", () => 1, false],
  ["grows by two", (index) => 40 + 2 * index, false],
])("an input that %s: no-kv-cache", async (_, length, fires) => {
  const table = [32000, 512];
  const trace = madeTrace("cpu").steps(8, 10_000, (step, at, index) =>
    step
      .operator("aten::embedding", at + 5, 50, { shapes: [table, [1, length(index)]] })
      .operator("aten::linear", at + 100, 9000),
  );
  expect((await found(trace, "no-kv-cache"))?.savingNs > 3e6).toBe(fires);
});

test.each([
  ["records nodes", (node) => node, [], true],
  ["records none", () => 7, [], false],
  ["is followed by a backward pass", (node) => node, [`${NODE}MmBackward0`], false],
])("a forward pass that %s: autograd-in-inference", async (_, sequence, after, fires) => {
  const trace = madeTrace("cpu").steps(3, 1000, (step, at, index) => {
    times(20, (op) => step.operator("aten::linear", at + 5 + 40 * op, 30, { sequence: sequence(20 * index + op) }));
    for (const name of after) step.operator(name, at + 900, 50);
  });
  expect((await found(trace, "autograd-in-inference")) !== undefined).toBe(fires);
});

test.each([
  ["cudnn::engines_precompiled::nchwToNhwcKernel<__half>", 2e6],
  ["vectorized_elementwise_kernel", undefined],
])("a fifth of the step in %s: layout-conversions", async (name, savingNs) => {
  const trace = madeTrace().steps(4, 10_020, (step, at) =>
    step
      .kernel(name, at + 10, 2000, { launchAt: at + 1 })
      .kernel("sm80_xmma_fprop_implicit_gemm_f16f16", at + 2010, 8000, { launchAt: at + 5 })
      .call("cudaDeviceSynchronize", at + 10, 10_005),
  );
  expect((await found(trace, "layout-conversions"))?.savingNs).toEqual(savingNs && expect.closeTo(savingNs, -5));
});

test.each([
  ["within each other", (region) => 900 - 200 * region, true],
  ["one after another", () => 150, false],
])("compiled regions %s: graph-breaks", async (_, length, fires) => {
  const trace = madeTrace("cpu").steps(3, 1000, (step, at) =>
    times(4, (region) => step.operator(`Torch-Compiled Region: ${region}/0`, at + 5 + 190 * region, length(region))),
  );
  expect((await found(trace, "graph-breaks")) !== undefined).toBe(fires);
});

test.each([
  ["aten::add", 3, true],
  ["aten::add", 80, false],
  ["aten::linear", 3, false],
])("a loop over elements with %s of %i µs: tiny-operators", async (name, workUs, fires) => {
  const trace = madeTrace("cpu").steps(3, 200 * (workUs + 8), (step, at) =>
    times(200, (round) => {
      const roundAt = at + 1 + round * (workUs + 8);
      step.operator("aten::select", roundAt, 2).operator(name, roundAt + 4, workUs);
    }),
  );
  expect((await found(trace, "tiny-operators")) !== undefined).toBe(fires);
});

test.each([
  ["alone", 7, 8010, true],
  ["beside a kernel", 8, 10, false],
])("a copy within the device that runs %s: device-copies", async (_, stream, offset, fires) => {
  const trace = madeTrace().steps(4, 10_020, (step, at) =>
    step
      .kernel("gemm", at + 10, 8000, { launchAt: at + 1 })
      .copy("Memcpy DtoD (Device -> Device)", at + offset, 2000, { launchAt: at + 5, stream })
      .call("cudaDeviceSynchronize", at + 10, 10_005),
  );
  expect((await found(trace, "device-copies")) !== undefined).toBe(fires);
});

test.each([
  ["every pass", () => true, 8e6],
  ["the last pass", (pass) => pass === 2, undefined],
])("an accumulation that reduces in %s: missing-no-sync", async (_, reduces, savingNs) => {
  const trace = madeTrace("cpu").steps(3, 31_000, (step, at) => {
    times(3, (pass) => {
      const passAt = at + 10 + pass * 10_000;
      step.annotation("DistributedDataParallel.forward", passAt, 2000).operator("aten::linear", passAt + 5, 1990);
      step.operator(`${NODE}torch::autograd::AccumulateGrad`, passAt + 2000, 3900);
      if (!reduces(pass)) return;
      step.operator("c10d::allreduce_", passAt + 5800, 50);
      step.annotation("gloo:all_reduce", passAt + 5900, 4080, { thread: 2 });
    });
    step.annotation("Optimizer.step#SGD.step", at + 30_010, 900).operator("aten::add_", at + 30_020, 800);
  });
  expect((await found(trace, "missing-no-sync"))?.savingNs).toEqual(savingNs && expect.closeTo(savingNs, -6));
});

test.each([
  ["in a row", false, true],
  ["each after a layer, as tensor parallelism has them", true, false],
])("100 all-reduces %s: unbucketed-collectives", async (_, layers, fires) => {
  const trace = madeTrace().steps(3, 8000, (step, at) => {
    step.operator("aten::linear", at + 1, 20).kernel("gemm", at + 30, 900, { launchAt: at + 5 });
    times(100, (call) => {
      const callAt = at + 1000 + 60 * call;
      if (layers) step.operator("aten::linear", callAt - 8, 5);
      step
        .operator("c10d::allreduce_", callAt, 40)
        .kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", callAt + 30, 25, { launchAt: callAt + 20, stream: 9 });
    });
    step.annotation("Optimizer.step#SGD.step", at + 7100, 50).kernel("add", at + 7200, 700, { launchAt: at + 7110 });
  });
  expect((await found(trace, "unbucketed-collectives")) !== undefined).toBe(fires);
});

test.each([
  ["first launches of kernels are slow", (index) => `kernel_${index}`, true],
  ["one kernel's launches are all slow", () => "kernel", false],
])("a trace without steps in which %s: warmup-only", async (_, name, fires) => {
  const trace = madeTrace();
  for (const [index, at] of [0, 30_000].entries()) {
    trace
      .operator("aten::linear", at, 25_000)
      .kernel(name(index), at + 25_000, 900, { launchAt: at + 10, launchFor: 24_900 });
  }
  const report = await adviseOn(trace);
  expect(report.findings.map(({ check }) => check)).toEqual(fires ? ["warmup-only"] : []);
  expect(report.ranks[0].shares[0].cause === "firstUse").toBe(fires);
});

/** Steps of 20 ms: a fetch that runs some frames within each other, then the model. */
const fetching = (frames, fetchUs = 10_000) =>
  madeTrace("cpu").steps(5, fetchUs + 10_000, (step, at, index) => {
    step.annotation("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", at + 1, fetchUs - 2);
    for (const [depth, frame] of ["torch/utils/data/_utils/fetch.py(25): fetch", ...frames(index)].entries())
      step.python(frame, at + 2 + depth, fetchUs - 4 - 2 * depth);
    step.operator("aten::linear", at + fetchUs, 9990);
  });

test.each([
  ["__getitem__", () => ["data.py(7): __getitem__", "<built-in function sleep>"]],
  ["decode", () => ["site-packages/lib/set.py(3): __getitem__", "site-packages/lib/io.py(9): decode"]],
  [
    "samples",
    (index) => [
      "site-packages/lib/it.py(3): __next__",
      "<built-in function next>",
      `site-packages/lib/gen.py(${10 + (index % 3)}): samples`,
    ],
  ],
])("a slow DataLoader is named by %s", async (name, frames) => {
  expect((await found(fetching(frames), "slow-dataloader")).title).toContain(`\`${name}\``);
});

test("a comparison names the function that has become slow", async () => {
  const [base, next] = [2000, 10_000].map((fetchUs, version) =>
    fetching(() => [`data.py(${7 + version}): __getitem__`], fetchUs).write(scratch()),
  );
  expect(whyslow(["compare", base, next, "--markdown", "-l", "en"]).stdout.replaceAll("\\", "")).toContain(
    "mostly `__getitem__` (data.py:8)",
  );
});

test("a large share is named where no check knows a fix", async () => {
  const trace = madeTrace("cpu").steps(4, 1000, (step, at) =>
    step
      .operator("aten::conv2d", at + 1, 600)
      .operator("aten::gelu", at + 610, 330)
      .operator("aten::add", at + 945, 50),
  );
  expect(whyslow([trace.write(scratch()), "--markdown", "-l", "en"]).stdout.replaceAll("\\", "")).toMatch(
    /nothing to fix[\s\S]*Compute 98% \(`aten::conv2d` 60%, `aten::gelu` 33%\)/,
  );
});

test("launches are not credited with what the Python tracer costs", async () => {
  const savingWith = async (frameCount) => {
    const trace = madeTrace().steps(3, 2000, (step, at) =>
      times(40, (launch) => {
        const from = at + 1 + 49 * launch;
        times(frameCount, (frame) => step.python("model.py(3): check", from + 0.5 * frame, 0.4));
        step.kernel("add", from + 48, 1, { launchAt: from + 45 });
      }),
    );
    return (await found(trace, "host-bound")).savingNs;
  };
  // 50 frames of half a microsecond are half of the time between two launches.
  expect((await savingWith(50)) / (await savingWith(0))).toBeCloseTo(0.5, 1);
});

test("a job that waits for launches only because operators are recorded is not host-bound", async () => {
  // A launch of 40 µs has eight operators, one inside the other. A kernel takes 30 µs.
  const recordedAt = (entryUs) =>
    madeTrace().steps(3, 2000, (step, at) =>
      times(50, (launch) => {
        const from = at + 40 * launch;
        times(8, (depth) =>
          step.operator(`aten::level${depth}`, from + 0.1 + entryUs * depth, 39 - 2 * entryUs * depth),
        );
        step.kernel("add", from + 22, 30, { launchAt: from + 18 });
      }),
    );
  expect((await found(recordedAt(0.01), "host-bound")).savingNs).toBeCloseTo(400e3, -5);
  const slight = await found(recordedAt(0.5), "host-bound");
  expect(slight.savingNs).toBeCloseTo(400e3, -5);
  expect(slight.savingRangeNs[0]).toBeCloseTo(160e3, -5);
  expect(await found(recordedAt(1.5), "host-bound")).toBeUndefined();
});

describeCorpus("planted causes", () => {
  const findingsIn = async (set) => (await advise(corpus(set), { language: "en" })).findings;

  test.each([
    ["captured/lightning-callback", /^host-stalls .*Slow\.on_train_batch_end[^\n]*$/],
    ["captured/trainer-eval-step", /^periodic-work .*1 of 6 steps$/],
    ["captured/rank0-logging", /^slow-rank .*rank 0[\s\S]*log_on_rank0[\s\S]*\nmissing-no-sync /],
    ["captured/graph-breaks", /^graph-breaks [^\n]*$/],
    ["captured/generate/no-cache.json.gz", /^no-kv-cache [^\n]*$/],
    ["captured/generate/cache.json.gz", /^$/],
    ["captured/jax-slow-input", /^host-stalls `gen`[^\n]*$/],
    ["captured/jax-recompile", /^op-compile [^\n]*$/],
    ["captured/onnx-runtime", /^$/],
    ["advice/preprocess", /^host-stalls `preprocess`/],
    ["advice/already-compiled", /\ndevice-copies /],
    ["pairs/cpu-in-loop/one-copy.json.gz", /^tiny-operators [^\n]*$/],
  ])("%s draws %s", async (set, expected) => {
    expect((await findingsIn(set)).map(({ check, title }) => `${check} ${title}`).join("\n")).toMatch(expected);
  });

  test("the user's functions are priced as they are without the profiler", async () => {
    const { savingNs } = corpusJson("captured/python-work/unprofiled.json");
    const findings = await findingsIn("captured/python-work/trace.json.gz");
    expect(findings.map(({ subject, evidence }) => [subject, evidence.location])).toEqual([
      ["save_checkpoint", "train.py:18"],
      ["encode_text", "train.py:16"],
    ]);
    for (const finding of findings)
      expect(Math.abs(finding.savingNs / savingNs[finding.subject] - 1)).toBeLessThan(0.25);
  });
});

test.each([
  ["autograd", (step) => step, true],
  ["a node's own code", (step, at) => step.operator("MyBackward", at + 1, 398), false],
])("gradients that %s tests for NaN: anomaly-mode", async (_, within, fires) => {
  const trace = madeTrace("cpu").steps(3, 4100, (step, at) =>
    times(10, (node) => {
      const from = at + 5 + 400 * node;
      within(step.operator(`${NODE}MmBackward0`, from, 400), from).operator("aten::mm", from + 2, 290);
      step.operator("aten::isnan", from + 295, 60).operator("aten::_is_any_true", from + 355, 40);
    }),
  );
  expect((await found(trace, "anomaly-mode"))?.savingNs).toBe(fires ? 1e6 : undefined);
});

test.each([
  ["<built-in function collect>", /^`collect` in `train` holds/, /gc\.collect/],
  ["queue.py(154): get", /^`get` in `train` holds/, /fills this queue/],
  ["torch/utils/data/dataloader.py(380): _get_iterator", /_get_iterator/, /persistent_workers/],
  ["metrics.py(9): collect", /^`collect` holds/, /Make it faster/],
])("a stall in %s has a title and a fix that fit", async (frame, title, fix) => {
  const trace = madeTrace("cpu").steps(4, 20_000, (step, at) =>
    step
      .python("train.py(3): train", at + 1, 19_998)
      .python(frame, at + 2, 10_000)
      .annotation("Optimizer.step#SGD.step", at + 10_010, 9900)
      .operator("aten::add_", at + 10_020, 9800),
  );
  expect(await found(trace, "host-stalls")).toMatchObject({
    title: expect.stringMatching(title),
    fix: expect.stringMatching(fix),
  });
});

test("steps in which a worker delivers several batches do no extra work", async () => {
  const trace = madeTrace("cpu");
  let at = 0;
  for (const late of [0, 0, 0, 0, 1, 1, 0]) {
    const lengthUs = late ? 30_000 : 10_000;
    trace.step(at, lengthUs).annotation("enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__", at + 1, 90);
    times(late ? 8 : 1, (batch) => trace.operator("aten::set_", at + 2 + 10 * batch, 5));
    trace
      .annotation("Optimizer.step#SGD.step", at + 100, lengthUs - 200)
      .operator("aten::add_", at + 110, lengthUs - 300);
    at += lengthUs;
  }
  expect(await found(trace, "periodic-work")).toBeUndefined();
});

test.each([
  ["each step", () => true, ["host-stalls"]],
  ["one step", (index) => index === 2, ["periodic-work", "suspected-gc"]],
])("a function that is silent for long in %s draws %#", async (_, isSlow, expected) => {
  const trace = madeTrace();
  let at = 0;
  for (let index = 0; index < 5; index++) {
    const slowUs = isSlow(index) ? 400_000 : 10;
    trace
      .step(at, slowUs + 50_100)
      .python("metrics.py(4): score", at + 5, slowUs)
      .annotation("Optimizer.step#SGD.step", at + slowUs + 10, 20)
      .kernel("add", at + slowUs + 20, 50_000, { launchAt: at + slowUs + 15 })
      .call("cudaEventSynchronize", at + slowUs + 40, 49_990);
    at += slowUs + 50_100;
  }
  const checks = (await adviseOn(trace)).findings.map(({ check }) => check);
  expect(checks.filter((check) => check !== "blocking-sync")).toEqual(expected);
});

test.each([
  ["a hook", (step) => step, /^`log_gradient` holds/],
  [
    "a node's own code",
    (step, at) => step.operator("MyBackward", at + 5015, 9985, { thread: 2 }),
    /^(?!`log_gradient`)/,
  ],
])("a stall on autograd's thread, in %s", async (_, within, title) => {
  const trace = madeTrace().steps(4, 20_100, (step, at) => {
    step.kernel("gemm", at + 10, 4990, { launchAt: at + 2 });
    step.python("<built-in method run_backward of torch._C._EngineBase object at 0x1>", at + 5000, 10_040);
    within(step.operator(`${NODE}MmBackward0`, at + 5010, 10_020, { thread: 2 }), at)
      .python("hooks.py(4): log_gradient", at + 5020, 9970, { thread: 2 })
      .kernel("gemm", at + 15_020, 5000, { launchAt: at + 15_010, thread: 2 })
      .call("cudaEventSynchronize", at + 15_050, 4980);
  });
  expect((await found(trace, "host-stalls"))?.title ?? "").toMatch(title);
});
