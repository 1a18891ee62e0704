// rocprofv3's JSON output.
import { statSync } from "node:fs";
import { cutShort, FileError, type Notice } from "../../model/errors.js";
import { chunksNow, chunksOf } from "../chunks.js";
import { countOf, fieldsOf, listOf, textOf } from "../loose-json.js";
import type { ReadOptions } from "../options.js";
import { TraceFault } from "../trace/limits.js";
import { RocprofDocument } from "./document.js";
import { blocksOf, gpuNumbers, ProcessRecords, type Timed } from "./records.js";

type Fields = Record<string, unknown>;
type Visitors = Map<string, (json: string) => void>;

const GPU_AGENT = 2;
const AGENT = /"agent_id"\s*:\s*\{\s*"handle"\s*:\s*(\d+)/;

function parse(json: string): Fields {
  try {
    return fieldsOf(JSON.parse(json));
  } catch (error) {
    throw new TraceFault(`has a record that is not valid JSON: ${(error as Error).message}`);
  }
}

function handleOf(id: unknown): number | undefined {
  return countOf(fieldsOf(id).handle);
}

function sizesOf(size: unknown): number[] {
  const { x, y, z } = fieldsOf(size);
  return [Number(x), Number(y), Number(z)];
}

/** A call is named by its kind, and its operation within that kind. */
function callName(kind: unknown, operation: unknown): number {
  return Number(kind) * 2 ** 32 + Number(operation);
}

/** What takes each part of one process's object, by its path. */
function visitorsFor(records: ProcessRecords): Visitors {
  function timeOf(record: Fields, key: string, json: string): number {
    const value = countOf(record[key]);
    if (!value || !Number.isInteger(value)) return Number.NaN;
    // What outgrows a double is read again from its digits.
    const digits = Number.isSafeInteger(value) ? value : new RegExp(`"${key}"\\s*:\\s*(\\d+)`).exec(json)?.[1];
    return records.timeOf(BigInt(digits ?? value));
  }

  function timed(record: Fields, json: string): Timed {
    const startNs = timeOf(record, "start_timestamp", json);
    const durationNs = timeOf(record, "end_timestamp", json) - startNs;
    return { startNs, durationNs, correlation: Number(fieldsOf(record.correlation_id).internal) };
  }

  function call(table: ProcessRecords["calls"], json: string): void {
    const record = parse(json);
    const row = table.push(timed(record, json));
    const { columns } = table;
    columns.thread[row] = countOf(record.thread_id) ?? 0;
    columns.name[row] = table === records.ranges ? columns.correlation[row] : callName(record.kind, record.operation);
  }

  function dispatch(json: string): void {
    const record = parse(json);
    const info = fieldsOf(record.dispatch_info);
    const row = records.dispatches.push(timed(record, json));
    const { columns } = records.dispatches;
    columns.agent[row] = handleOf(info.agent_id) ?? 0;
    columns.stream[row] = handleOf(record.stream_id) ?? Number.NaN;
    columns.queue[row] = handleOf(info.queue_id) ?? 0;
    columns.name[row] = Number(info.kernel_id);
    columns.blocks[row] = blocksOf(sizesOf(info.grid_size), sizesOf(info.workgroup_size));
  }

  function copy(json: string): void {
    const record = parse(json);
    const row = records.copies.push(timed(record, json));
    const { columns } = records.copies;
    columns.agent[row] = handleOf(record.dst_agent_id) ?? 0;
    columns.sourceAgent[row] = handleOf(record.src_agent_id) ?? 0;
    columns.stream[row] = handleOf(record.stream_id) ?? 0;
    columns.bytes[row] = countOf(record.bytes) ?? 0;
  }

  function metadata({ node }: Fields): void {
    records.hostName = textOf(fieldsOf(node).hostname);
  }

  function agent(properties: Fields): void {
    if (properties.type === GPU_AGENT) records.addGpu(handleOf(properties.id) ?? 0, properties);
  }

  function symbol({ kernel_id, formatted_kernel_name, kernel_name }: Fields): void {
    records.kernelNames.set(Number(kernel_id), textOf(formatted_kernel_name) ?? textOf(kernel_name) ?? "");
  }

  let kinds = 0;
  function callNames({ operations }: Fields): void {
    const kind = kinds++;
    for (const [operation, name] of listOf(operations).entries()) {
      records.callNames.set(callName(kind, operation), textOf(name) ?? "");
    }
  }

  function rangeName({ key, value }: Fields): void {
    records.rangeNames.set(Number(key), textOf(value) ?? "");
  }

  return new Map([
    ["metadata", (json) => metadata(parse(json))],
    ["agents", (json) => agent(parse(json))],
    ["kernel_symbols", (json) => symbol(parse(json))],
    ["strings.buffer_records", (json) => callNames(parse(json))],
    ["strings.marker_api", (json) => rangeName(parse(json))],
    ["buffer_records.hip_api", (json) => call(records.calls, json)],
    ["buffer_records.rccl_api", (json) => call(records.calls, json)],
    ["buffer_records.marker_api", (json) => call(records.ranges, json)],
    ["buffer_records.kernel_dispatch", dispatch],
    ["buffer_records.memory_copy", copy],
  ]);
}

function documentInto(processes: ProcessRecords[], visitorsOf: (records: ProcessRecords) => Visitors): RocprofDocument {
  let visitors: Visitors | undefined;
  return new RocprofDocument({
    startProcess() {
      const records = new ProcessRecords();
      processes.push(records);
      visitors = visitorsOf(records);
    },
    visitorOf: (path) => visitors?.get(path),
  });
}

export async function readJson(
  file: string,
  notices: Notice[],
  { onProgress }: ReadOptions,
): Promise<ProcessRecords[]> {
  const processes: ProcessRecords[] = [];
  const document = documentInto(processes, visitorsFor);
  let done = 0;
  let totalBytes: number | undefined;
  const onRead = (bytes: number): void => {
    totalBytes ??= statSync(file).size;
    done += bytes / totalBytes;
    onProgress?.(Math.min(1, done));
  };
  try {
    for await (const chunk of chunksOf(file, onRead)) document.feed(chunk);
    if (!document.finish()) notices.push(cutShort(file, "records"));
  } catch (error) {
    throw error instanceof TraceFault ? new FileError(file, error.message) : error;
  }
  return processes;
}

/** The GPUs that ran a kernel. The head lists every visible GPU, so only the dispatches can tell. */
export function jsonDevices(file: string): number[] {
  const processes: ProcessRecords[] = [];
  const used: Set<number>[] = [];
  const document = documentInto(processes, (records) => {
    const agents = new Set<number>();
    used.push(agents);
    return new Map([
      ...[...visitorsFor(records)].filter(([path]) => path === "agents" || path === "metadata"),
      ["buffer_records.kernel_dispatch", (json: string) => agents.add(Number(AGENT.exec(json)?.[1] ?? 0))],
    ]);
  });
  try {
    for (const chunk of chunksNow(file)) document.feed(chunk);
    document.finish();
  } catch (error) {
    throw error instanceof TraceFault ? new FileError(file, error.message) : error;
  }
  return gpuNumbers(processes.map((records, at) => ({ records, agents: [...used[at]] }))).flat();
}
