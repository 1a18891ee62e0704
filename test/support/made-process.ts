// A simulated process that drives several GPUs, written in each profiler's format. Its timing is the oracle.
import { join } from "node:path";
import sqlite from "node-sqlite3-wasm";
import { scratch } from "./cli.js";
import { writeRocpd } from "./made-rocprof.js";
import { encode, type MadeEvent, plane } from "./made-xplane.js";
import { saved } from "./profiles.js";

export const STEPS = 6;

export interface Job {
  /** For each GPU, how many kernels a step runs there, and how long each takes. */
  gpus: { count: number; us: number }[];
  /** The host's time for each launch. */
  launchUs: number;
  /** Each GPU needs the result of the one before, for which its stream or the host waits. */
  handOver?: "stream" | "host";
}

interface Span {
  name: string;
  ts: number;
  dur: number;
  id: number;
}

export interface Run {
  steps: Span[];
  calls: Span[];
  kernels: (Span & { gpu: number })[];
  stepNs: number;
}

export function simulate({ gpus, launchUs, handOver }: Job): Run {
  const [steps, calls, kernels] = [[], [], []];
  const free = gpus.map(() => 0);
  let now = 1000;
  function call(name: string, dur: number): number {
    calls.push({ name, ts: now, dur, id: calls.length + 1 });
    now += dur;
    return calls.length;
  }
  const synchronise = (gpu: number) => call("cudaStreamSynchronize", Math.max(0, free[gpu] - now) + 3);
  for (let step = 0; step < STEPS; step++) {
    const ts = now;
    for (const [gpu, { count, us }] of gpus.entries()) {
      if (gpu > 0 && handOver === "host") synchronise(gpu - 1);
      if (gpu > 0 && handOver === "stream") free[gpu] = Math.max(free[gpu], free[gpu - 1]);
      for (let kernel = 0; kernel < count; kernel++) {
        now += launchUs - 2;
        const id = call("cudaLaunchKernel", 2);
        kernels.push({ name: "layer", ts: Math.max(now + 5, free[gpu] + 1), dur: us, id, gpu });
        free[gpu] = kernels.at(-1).ts + us;
      }
    }
    for (const gpu of gpus.keys()) synchronise(gpu);
    steps.push({ name: `ProfilerStep#${step}`, ts, dur: ++now - ts, id: 1e6 + step });
  }
  return { steps, calls, kernels, stepNs: steps[0].dur * 1000 };
}

/** The run as one process of rocprofv3's JSON, its clock and its thread moved. */
export function rocprofProcess({ steps, calls, kernels }: Run, { laterUs = 0, thread = 1, hostname = "a" } = {}) {
  const operations = ["hipLaunchKernel", "hipStreamSynchronize"];
  const timed = ({ ts, dur, id }: Span) => ({
    thread_id: thread,
    correlation_id: { internal: id },
    start_timestamp: (ts + laterUs) * 1000,
    end_timestamp: (ts + laterUs + dur) * 1000,
  });
  const size = { x: 1, y: 1, z: 1 };
  return {
    metadata: { node: { hostname } },
    agents: [0, 1].map((gpu) => ({ id: { handle: gpu + 1 }, type: 2, logical_node_type_id: gpu })),
    strings: {
      buffer_records: [{ kind: "HIP_RUNTIME_API", operations }],
      marker_api: steps.map(({ id, name }) => ({ key: id, value: name })),
    },
    kernel_symbols: [{ kernel_id: 1, formatted_kernel_name: "layer" }],
    buffer_records: {
      hip_api: calls.map((call) => ({ ...timed(call), kind: 0, operation: Number(call.name.includes("Synchronize")) })),
      marker_api: steps.map(timed),
      kernel_dispatch: kernels.map((kernel) => ({
        ...timed(kernel),
        stream_id: { handle: 0 },
        dispatch_info: {
          agent_id: { handle: kernel.gpu + 1 },
          queue_id: { handle: 1 },
          kernel_id: 1,
          grid_size: size,
          workgroup_size: size,
        },
      })),
    },
  };
}

export const writers: Record<string, (run: Run) => string> = {
  kineto({ steps, calls, kernels }) {
    const event = (cat: string, { name, ts, dur, id }: Span, pid = 100) => ({
      ph: "X",
      ...{ cat, name, pid, tid: 7, ts, dur, args: { correlation: id } },
    });
    const traceEvents = [
      ...steps.map((step) => event("user_annotation", step)),
      ...calls.map((call) => event("cuda_runtime", call)),
      ...kernels.map((kernel) => event("kernel", kernel, kernel.gpu)),
    ];
    return saved("trace.json", JSON.stringify({ traceEvents }));
  },
  nsys({ steps, calls, kernels }) {
    const path = join(scratch(), "report.sqlite");
    const database = new sqlite.Database(path);
    const table = (name: string, columns: string, spans: Span[], rest: (span) => unknown[]) => {
      const rows = spans.map((span) => `(${[span.ts * 1000, (span.ts + span.dur) * 1000, ...rest(span)]})`);
      database.exec(`CREATE TABLE ${name} (start, "end", ${columns}); INSERT INTO ${name} VALUES ${rows}`);
    };
    database.exec(`CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
      INSERT INTO StringIds VALUES (1, 'layer'), (2, 'cudaLaunchKernel'), (3, 'cudaStreamSynchronize')`);
    const process = 100 * 2 ** 24;
    table("NVTX_EVENTS", "eventType, text, globalTid", steps, ({ name }) => [59, `'${name}'`, process + 1]);
    table("CUPTI_ACTIVITY_KIND_RUNTIME", "nameId, correlationId, globalTid", calls, ({ name, id }) => [
      name.includes("Launch") ? 2 : 3,
      id,
      process + 1,
    ]);
    const columns = "deviceId, streamId, correlationId, globalPid, demangledName";
    table("CUPTI_ACTIVITY_KIND_KERNEL", columns, kernels, ({ gpu, id }) => [gpu, 7, id, process, 1]);
    database.close();
    return path;
  },
  rocprof(run) {
    const path = join(scratch(), "1_results.db");
    writeRocpd(path, rocprofProcess(run));
    return path;
  },
  xplane({ steps, calls, kernels }) {
    const event = ({ name, ts, dur }: Span, stats: MadeEvent[3]): MadeEvent => [name, ts * 1000, dur * 1000, stats];
    const linked = (span: Span) => event(span, { correlation_id: span.id });
    const main = [...steps.map((step, step_num) => event(step, { step_num })), ...calls.map(linked)];
    const devices = [0, 1].map((gpu) =>
      plane(`/device:GPU:${gpu}`, { "Stream #1": kernels.filter((kernel) => kernel.gpu === gpu).map(linked) }),
    );
    return saved("host.xplane.pb", encode([plane("/host:CPU", { main }), ...devices].map((fields) => [1, fields])));
  },
};
