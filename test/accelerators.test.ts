// PyTorch traces of devices other than CUDA's, ROCm's and Ascend's.
import { expect, test } from "vitest";
import { advise } from "../src/index.js";
import { saved } from "./support/profiles.js";

/** Five steps of 1 ms, each with an operator and the given events. Times are from the step's start. */
function adviseOn(eventsOf: (correlation: number) => { ts: number; [key: string]: unknown }[]) {
  const traceEvents = [1, 2, 3, 4, 5].flatMap((step) =>
    [
      { cat: "user_annotation", name: `ProfilerStep#${step}`, ts: 0, dur: 1000 },
      { cat: "cpu_op", name: "aten::mm", ts: 1, dur: 20 },
      ...eventsOf(step),
    ].map((event) => ({ ph: "X", pid: 900, tid: 900, ...event, ts: step * 1000 + event.ts })),
  );
  return advise(saved("trace.json", JSON.stringify({ traceEvents })));
}

test("MTIA's kernels and transfers are its work, and its events and waits are not", async () => {
  const onDevice = { cat: "mtia_ccp_events", pid: 17, tid: 4 };
  const { ranks, notices } = await adviseOn((correlation) => [
    { cat: "mtia_runtime", name: "runFunction - job_prep", ts: 5, dur: 5, args: { correlation, device: 17 } },
    { cat: "mtia_runtime", name: "synchronizeStream", ts: 30, dur: 960, args: { device: 17 } },
    { ...onDevice, name: "fc-dtype_Float", ts: 20, dur: 800, args: { correlation, stream: 1 } },
    { ...onDevice, name: "dma_request", ts: 820, dur: 50, args: { stream: 1, direction: "DEVICE_TO_HOST", size: 64 } },
    { ...onDevice, name: "event_wait", ts: 0, dur: 990, args: { stream: 2 } },
  ]);
  expect(ranks[0].overall).toMatchObject({ kernelCount: 5, computeNs: 5 * 800e3, exposedMemoryNs: 5 * 50e3 });
  expect(ranks[0].shares[0].owners[0].name).toBe("aten::mm");
  expect(notices).toEqual([]);
});

test.each([
  ["events of an unknown category", { cat: "npu_task", name: "gemm", pid: 0, args: { stream: 1 } }],
  ["only a custom backend's calls", { cat: "privateuse1_runtime", name: "launch" }],
  ["only an XPU's calls", { cat: "xpu_runtime", name: "urEnqueueKernelLaunch" }],
  ["only an HPU's calls", { cat: "hpu_op", name: "launch" }],
])("a device with %s is neither a CPU nor idle", async (_, event) => {
  const { ranks, findings, notices } = await adviseOn(() => [{ ts: 5, dur: 5, ...event }]);
  expect(ranks[0]).toMatchObject({ device: "Accelerator", stepNs: 1e6 });
  expect([ranks[0].causesNs, findings]).toEqual([{}, []]);
  expect(notices.map(({ code }) => code)).toContain("lost-records");
});

test("an event of the user's own category leaves a CPU job as it is", async () => {
  const { ranks, notices } = await adviseOn(() => [{ cat: "mine", name: "load", ts: 100, dur: 5 }]);
  expect([ranks[0].device, notices]).toEqual(["CPU", []]);
});
