// GPUs that share a process, and processes that share a GPU, against a simulation of the job after the fix.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { findRanks } from "../src/formats/recognise.js";
import { advise, whatIf } from "../src/index.js";
import { scratch } from "./support/cli.js";
import { corpus, describeCorpus } from "./support/corpus.js";
import { type Job, rocprofProcess, STEPS, simulate, writers } from "./support/made-process.js";
import { writeRocpd } from "./support/made-rocprof.js";
import { saved } from "./support/profiles.js";

const twice = (count: number, us: number) => [0, 1].map(() => ({ count, us }));

function expectSaving(savingNs: number, before: Job, after: Partial<Job>) {
  const { stepNs } = simulate(before);
  expect(Math.abs(savingNs - (stepNs - simulate({ ...before, ...after }).stepNs))).toBeLessThan(0.03 * stepNs);
}

describe.each(Object.entries(writers))("%s", (_, write) => {
  test.each(["stream", "host"] as const)("busy GPUs that take turns, where the %s waits, have no fault", async (by) => {
    const job = { gpus: twice(30, 50), launchUs: 20, handOver: by };
    const path = write(simulate(job));
    const { ranks, findings, notices } = await advise(path);
    expect(findings.map(({ check }) => check)).toEqual([]);
    expect(notices.filter(({ code }) => code !== "several-devices")).toEqual([]);
    expect(ranks.map(({ overall }) => overall.kernelCount)).toEqual([30 * STEPS, 30 * STEPS]);
    for (const { causesNs, stepNs } of ranks) expect(causesNs.otherGpu / stepNs).toBeCloseTo(0.5, 1);

    const faster = [{ target: "layer", speedup: 2 }];
    expectSaving((await whatIf(path, faster)).savingNs, job, { gpus: twice(30, 25) });
    const gpus = [job.gpus[0], { count: 30, us: 25 }];
    expectSaving((await whatIf(path, faster, { rank: 1 })).savingNs, job, { gpus });
  });

  test("a lightly loaded GPU beside a busy one is not waiting for launches", async () => {
    const gpus = [
      { count: 30, us: 100 },
      { count: 60, us: 5 },
    ];
    expect((await advise(write(simulate({ gpus, launchUs: 30 })))).findings).toEqual([]);
  });

  test.each<[string, Job]>([
    ["take turns", { gpus: twice(40, 20), launchUs: 50, handOver: "stream" }],
    ["overlap", { gpus: [70, 20].map((us) => ({ count: 40, us })), launchUs: 50 }],
  ])("faster launches win what GPUs that %s allow", async (_, job) => {
    const { findings } = await advise(write(simulate(job)));
    expect(findings.map(({ check }) => check)).toEqual(["host-bound"]);
    expectSaving(findings[0].savingNs, job, { launchUs: 5 });
  });
});

test("without marks, an iteration is found across the GPUs that take turns in it", async () => {
  const run = simulate({ gpus: twice(12, 200), launchUs: 10, handOver: "stream" });
  for (const [at, kernel] of run.kernels.entries()) kernel.name = `kernel${at % 24}`;
  const { ranks } = await advise(writers.kineto({ ...run, steps: [] }));
  for (const { stepSource, stepNs } of ranks)
    expect([stepSource, stepNs / run.stepNs]).toEqual(["inferred", expect.closeTo(1, 1)]);
});

test("a fix to kernels is priced on every GPU that runs them", async () => {
  const job = { gpus: twice(30, 200), launchUs: 10, handOver: "stream" as const };
  const savingOf = async (gpus: Job["gpus"]) => {
    const run = simulate({ ...job, gpus });
    for (const kernel of run.kernels) kernel.name = "ampere_sgemm_128x64_nn";
    const { findings } = await advise(writers.kineto(run));
    return findings.find(({ check }) => check === "fp32-matmul").savingNs;
  };
  expect((await savingOf(job.gpus)) / (await savingOf([{ count: 60, us: 200 }]))).toBeCloseTo(1, 1);
});

describe("rocprofv3's processes in one file", () => {
  // Alone, either would leave the GPU idle for half of the time.
  const run = simulate({ gpus: [{ count: 40, us: 24 }], launchUs: 50 });
  const asJson = (processes: object[]) => saved("results.json", JSON.stringify({ "rocprofiler-sdk-tool": processes }));
  function asDatabase(processes: object[]) {
    const path = join(scratch(), "results.db");
    for (const [at, process] of processes.entries()) writeRocpd(path, process, `_${at}`);
    return path;
  }

  test.each([asJson, asDatabase])("that share a GPU all count", async (write) => {
    const { ranks, findings } = await advise(
      write([rocprofProcess(run), rocprofProcess(run, { laterUs: 25, thread: 2 })]),
    );
    expect(ranks.map(({ overall }) => overall.kernelCount)).toEqual([80 * STEPS]);
    expect(ranks[0].overall.computeNs / ranks[0].overall.spanNs).toBeGreaterThan(0.9);
    expect(findings).toEqual([]);
  });

  test("at different times are different runs", async () => {
    const { ranks, notices } = await advise(asJson([rocprofProcess(run), rocprofProcess(run, { laterUs: 1e9 })]));
    expect([ranks[0].overall.kernelCount, notices.map(({ code }) => code)]).toEqual([40 * STEPS, ["other-recordings"]]);
  });

  test("on two machines are two ranks", async () => {
    const { ranks } = await advise(asJson([rocprofProcess(run), rocprofProcess(run, { hostname: "b" })]));
    expect(ranks.map(({ overall }) => overall.kernelCount)).toEqual([40 * STEPS, 40 * STEPS]);
  });
});

describeCorpus("a real trace whose later layers are moved to a second GPU", () => {
  test.each(["b200-eager", "h100-qwen"])("%s keeps its step and its findings", async (name) => {
    const [{ path }] = findRanks(corpus(`kineto/${name}`)).sources;
    const trace = JSON.parse(gunzipSync(readFileSync(path)).toString());
    const work = trace.traceEvents.filter(({ cat }) => /^(kernel|gpu_mem)/.test(cat)).sort((a, b) => a.ts - b.ts);
    for (const [at, { args }] of work.entries()) args.device = Number(2 * at >= work.length);
    const [one, two] = [await advise(path), await advise(saved("two.json", JSON.stringify(trace)))];
    expect([two.ranks.length, two.stepNs]).toEqual([2, one.stepNs]);
    expect(two.findings.map(({ check }) => check)).toEqual(one.findings.map(({ check }) => check));
    expect(two.findings[0].savingNs / one.stepNs).toBeCloseTo(one.findings[0].savingNs / one.stepNs, 1);
  });
});
