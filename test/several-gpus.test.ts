// Files that hold more than one GPU or rank.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import sqlite from "node-sqlite3-wasm";
import { expect, test } from "vitest";
import { findRanks } from "../src/formats/recognise.js";
import { advise, whatIf } from "../src/index.js";
import { scratch } from "./support/cli.js";
import { corpus, describeCorpus } from "./support/corpus.js";
import { editableCopy, profileOf, saved } from "./support/profiles.js";

const figuresOf = ({ ranks }) => ranks.map(({ rank, overall, steps }) => ({ rank, overall, steps }));
const codesOf = ({ notices }) => notices.map(({ code }) => code);

/** Twelve steps of 1 ms, in each of which every GPU of `busyUs` runs one kernel. */
function oneProcess(busyUs: Record<number, number>, more: object[] = [], top = {}) {
  let correlation = 0;
  const host = { ph: "X", pid: 100, tid: 100 };
  const traceEvents = Array.from({ length: 12 }, (_, step) => [
    { ...host, cat: "user_annotation", name: `ProfilerStep#${step}`, ts: 1e6 + step * 1000, dur: 1000 },
    ...Object.entries(busyUs).flatMap(([gpu, dur], at) => {
      const [ts, device] = [1e6 + step * 1000 + 10 * at + 1, Number(gpu)];
      const allocation = { "Device Type": 1, "Device Id": device, Bytes: 1, "Total Allocated": dur };
      return [
        { ...host, cat: "cuda_runtime", name: "cudaLaunchKernel", ts, dur: 3, args: { correlation: ++correlation } },
        { ...host, ph: "i", name: "[memory]", ts, args: allocation },
        { ph: "X", cat: "kernel", name: "gemm", pid: device, tid: 7, ts: ts + 5, dur, args: { device, correlation } },
      ];
    }),
  ]).flat();
  return saved("trace.json", JSON.stringify({ ...top, traceEvents: [...traceEvents, ...more] }));
}

test("each GPU of one process is a rank, with its own kernels and memory", async () => {
  const path = oneProcess({ 2: 300, 5: 800 }, [], { distributedInfo: { rank: 0, world_size: 1 } });
  const report = await advise(path);
  expect(report.ranks.map(({ rank, overall }) => [rank, overall.computeNs])).toEqual([
    [0, 12 * 300e3],
    [1, 12 * 800e3],
  ]);
  expect(codesOf(report)).toEqual(["several-devices"]);
  const { changes } = await whatIf(path, [{ target: "gemm" }], { rank: 1 });
  expect(changes[0].affected[0].timeNs).toBe(800e3);

  const { host, memory, notices } = await profileOf(path);
  expect([host.length, [...new Set(memory.allocatedBytes)]]).toEqual([36, [800]]);
  expect(notices).toMatchObject([{ code: "other-recordings", message: expect.stringContaining("busiest, GPU 5") }]);
});

test.each([
  ["a long barrier", [{ cat: "kernel", name: "ncclDevKernel_AllReduce", dur: 50_000 }]],
  ["many tiny kernels", Array(20).fill({ cat: "kernel", name: "fill", dur: 1 })],
  ["copies", Array(20).fill({ cat: "gpu_memcpy", name: "Memcpy HtoD (Pageable -> Device)", dur: 500 })],
])("%s on another GPU is no rank, and changes no figure", async (_, strays) => {
  const top = { distributedInfo: { rank: 3, world_size: 4 } };
  const events = strays.map((stray, at) => ({ ph: "X", pid: 0, tid: 7, ts: 1e6 + 550 * at, ...stray }));
  const report = await advise(oneProcess({ 3: 800 }, events, top));
  expect(figuresOf(report)).toEqual(figuresOf(await advise(oneProcess({ 3: 800 }, [], top))));
  expect(codesOf(report)).toEqual(["skipped-events"]);
});

test.each([
  [["[TP03-EP01]", "[TP01-EP00]"], { 1: "[TP01-EP00]", 3: "[TP03-EP01]" }],
  [
    ["[TP00-DP00-PP01]", "[TP01-DP01-PP00]", "[TP00-DP00-PP00]"],
    { 0: "[TP00-DP00-PP00]", 1: "[TP01-DP01-PP00]", 2: "[TP00-DP00-PP01]" },
  ],
  [["[TP00-DP01]", "[TP00-DP00]", "[TP01-DP00]"], { 0: "[TP00-DP00]", 1: "[TP01-DP00]", 2: "[TP00-DP01]" }],
])("SGLang's labels %j give the job's ranks", (labels, ranks) => {
  const traceEvents = labels.map((label) => ({ ph: "X", cat: "kernel", pid: `${label} 0`, ts: 1, dur: 1 }));
  const { sources } = findRanks(saved("merged.json", JSON.stringify({ traceEvents })));
  expect(Object.fromEntries(sources.map(({ rank, part }) => [rank, part]))).toEqual(ranks);
});

describeCorpus("merged traces", () => {
  test("ranks whose correlation ids collide are each 40% busy", async () => {
    const { ranks } = await advise(corpus("faults/merged-ranks.json.gz"));
    expect(ranks.map(({ rank, stepNs }) => [rank, stepNs])).toEqual([
      [0, 10e6],
      [1, 10e6],
    ]);
    expect(ranks.map(({ overall, steps }) => overall.computeNs / steps.length)).toEqual([4e6, 4e6]);
  });

  const folder = corpus("kineto/trace-filter");
  const originals = () =>
    findRanks(folder).sources.map(({ path }) => JSON.parse(gunzipSync(readFileSync(path)).toString()));

  test("SGLang's form gives what its ranks' files do, and is passed over beside them", async () => {
    const traces = originals();
    const traceEvents = traces.flatMap((trace, rank) =>
      trace.traceEvents.map((event) => ({ ...event, pid: `[TP0${rank}] ${event.pid}` })),
    );
    const path = saved("merged-17.5.trace.json.gz", gzipSync(JSON.stringify({ ...traces[0], traceEvents })));
    expect(figuresOf(await advise(path))).toEqual(figuresOf(await advise(folder)));

    for (const [rank, trace] of traces.entries())
      writeFileSync(join(dirname(path), `17.5-TP-${rank}.trace.json.gz`), gzipSync(JSON.stringify(trace)));
    expect(findRanks(dirname(path))).toMatchObject({ sources: [{ rank: 0 }, { rank: 1 }], notices: [] });
  });

  test("TraceLens's form gives what its ranks' files do", async () => {
    const traceEvents = originals().flatMap((trace, rank) =>
      trace.traceEvents.map(({ pid, args = {}, ...event }) => ({
        ...event,
        pid: typeof pid === "number" ? pid + rank * 1e8 : pid,
        args: {
          ...args,
          rank,
          pid_raw: pid,
          ...(args.correlation && { correlation: args.correlation + rank * 1e10, correlation_raw: args.correlation }),
        },
      })),
    );
    const path = join(scratch(), "merged_trace.json");
    writeFileSync(path, JSON.stringify({ traceEvents }, null, 4));
    expect(figuresOf(await advise(path))).toEqual(figuresOf(await advise(folder)));
  });
});

describeCorpus("Nsight Systems", () => {
  function edited(sql: string) {
    const path = join(editableCopy("nsys/h100-2gpu"), "report.sqlite");
    const database = new sqlite.Database(path);
    database.exec(sql);
    database.close();
    return advise(path);
  }
  const original = async () => figuresOf(await advise(corpus("nsys/h100-2gpu")));
  const machine = (rows: string) => `CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
    INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES ${rows};
    CREATE TABLE TARGET_INFO_GPU (id, name);
    INSERT INTO TARGET_INFO_GPU VALUES (0, 'unused'), (4, 'fourth'), (6, 'sixth');`;

  test("processes that each see their GPU as device 0 are kept apart", async () => {
    const renumbered = ["KERNEL", "MEMCPY", "MEMSET"].map(
      (kind) => `UPDATE CUPTI_ACTIVITY_KIND_${kind} SET deviceId = 0`,
    );
    const report = await edited(machine("(4, 0, 111), (6, 0, 112)") + renumbered.join(";"));
    expect(figuresOf(report)).toEqual(await original());
    expect([report.ranks.map(({ device }) => device), report.notices]).toEqual([["fourth", "sixth"], []]);
  });

  test("CUDA's numbers stay where the processes agree on them", async () => {
    const report = await edited(machine("(6, 0, 111), (4, 1, 111), (6, 0, 112), (4, 1, 112)"));
    expect(figuresOf(report)).toEqual(await original());
    expect(report.ranks.map(({ device }) => device)).toEqual(["sixth", "fourth"]);
  });

  test("a process's stray kernels neither make a rank nor join another's", async () => {
    const report =
      await edited(`CREATE TABLE stray AS SELECT * FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE deviceId = 1 LIMIT 2;
      UPDATE stray SET deviceId = (rowid - 1) * 5, correlationId = 1e9;
      INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT * FROM stray`);
    expect(figuresOf(report)).toEqual(await original());
    expect(report.notices).toMatchObject([{ code: "skipped-events", message: expect.stringMatching(/^2 stray/) }]);
  });
});
