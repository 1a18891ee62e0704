// What each of rocprofv3's outputs tells of one process. Names and agents are ids, since their tables may come later.
import type { ProfileMeta } from "../../model/profile.js";
import { ROCPROF_COMMAND } from "../../model/recording.js";
import { TableBuilder } from "../../model/table.js";
import { countOf, fieldsOf, listOf, textOf } from "../loose-json.js";

const timedSchema = { startNs: "f64", durationNs: "f64", correlation: "f64" } as const;
const callSchema = { ...timedSchema, name: "f64", thread: "f64" } as const;
const workSchema = { ...timedSchema, agent: "f64", stream: "f64" } as const;

export const NO_KERNELS = `holds no kernels; record with ${ROCPROF_COMMAND}`;

export type Timed = Record<keyof typeof timedSchema, number>;

export class ProcessRecords {
  readonly calls = new TableBuilder(callSchema);
  readonly ranges = new TableBuilder(callSchema);
  readonly dispatches = new TableBuilder({ ...workSchema, queue: "f64", name: "f64", blocks: "u32" } as const);
  readonly copies = new TableBuilder({ ...workSchema, sourceAgent: "f64", bytes: "f64" } as const);
  /** Each by the `name` column of its table. */
  readonly callNames = new Map<number, string>();
  readonly rangeNames = new Map<number, string>();
  readonly kernelNames = new Map<number, string>();
  /** By agent. */
  readonly gpus = new Map<number, { index: number; meta: Partial<ProfileMeta> }>();
  hostName?: string;
  originNs?: bigint;

  /** The number of an agent among the GPUs. */
  deviceOf(agent: number): number {
    return this.gpus.get(agent)?.index ?? 0;
  }

  /** Takes an agent's properties under the names that the JSON gives them. */
  addGpu(agent: number, properties: Record<string, unknown>): void {
    const meta = {
      deviceName: textOf(properties.product_name),
      coreCount: countOf(properties.cu_count),
      deviceMemoryBytes: countOf(fieldsOf(listOf(properties.mem_banks)[0]).size_in_bytes),
    };
    this.gpus.set(agent, { index: countOf(properties.logical_node_type_id) ?? this.gpus.size, meta });
  }

  /** A time from the origin. The clock counts from boot, and after 104 days it outgrows a double. 0 was never set. */
  timeOf(timestamp: bigint): number {
    if (timestamp <= 0n) return Number.NaN;
    this.originNs ??= timestamp;
    return Number(timestamp - this.originNs);
  }

  /** The table for the calls of a tracing domain such as `HIP_RUNTIME_API`; none for those that are not read. */
  tableOf(domain: string): ProcessRecords["calls"] | undefined {
    if (/(^|_)(hip|rccl)_(\w+_)?api/i.test(domain)) return this.calls;
    return /(^|_)marker_(core|api)/i.test(domain) ? this.ranges : undefined;
  }
}

/** For each process, the numbers of some of its agents. A merged file can hold several machines; their GPUs count on. */
export function gpuNumbers(processes: { records: ProcessRecords; agents: number[] }[]): number[][] {
  const own = processes.map(({ records, agents }) => agents.map((agent) => records.deviceOf(agent)));
  const machines = [...new Set(processes.map(({ records }) => records.hostName))].sort();
  const perMachine = 1 + own.flat().reduce((most, number) => Math.max(most, number), 0);
  return own.map((numbers, at) =>
    numbers.map((number) => machines.indexOf(processes[at].records.hostName) * perMachine + number),
  );
}

/** A dispatch's grid counts work-items, not blocks. */
export function blocksOf(grid: number[], workgroup: number[]): number {
  return Math.ceil((grid[0] * grid[1] * grid[2]) / (workgroup[0] * workgroup[1] * workgroup[2]));
}
