import type { Database } from "../../io/sqlite.js";
import type { SqliteTable } from "../../io/sqlite-table.js";
import type { DraftBuilder } from "../draft-builder.js";
import { IdIndex } from "../id-index.js";
import type { StringTable } from "../string-table.js";

export const DEVICE_TABLES = {
  kernels: "CUPTI_ACTIVITY_KIND_KERNEL",
  copies: "CUPTI_ACTIVITY_KIND_MEMCPY",
  sets: "CUPTI_ACTIVITY_KIND_MEMSET",
  graphs: "CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
};

/** The handle of the process in a `globalPid` or `globalTid`. */
export function processColumn(table: SqliteTable, name = "globalPid"): number {
  return table.bits(name, 24, 24);
}

/** The host row of each runtime call. Each process counts its correlation ids by itself. */
export class Calls {
  private readonly byProcess = new Map<number, IdIndex>();

  of(process: number): IdIndex {
    let calls = this.byProcess.get(process);
    if (!calls) {
      calls = new IdIndex();
      this.byProcess.set(process, calls);
    }
    return calls;
  }
}

/** A GPU as one process uses it. */
export interface Target {
  /** The number of its rank. */
  device: number;
  /** By the process's id for a stream, its index in the profile. */
  streams: Map<number, number>;
}

export interface NsysContext {
  database: Database;
  builder: DraftBuilder;
  texts: StringTable;
  /** Times count from the start of the recording, or from 1970 in an export with `--ts-normalize`. */
  origin: bigint;
  /** The processes that use the rank's GPU. For each, by its own numbers, all the GPUs that it works on. */
  processes: Map<number, Map<number, Target>>;
  /** Events of the device's processes on GPUs that are no rank. */
  strayCount: number;
  calls: Calls;
}

/** Stream ids, too, are per process. */
export function streamOf({ builder }: NsysContext, { device, streams }: Target, stream: number): number {
  let index = streams.get(stream);
  if (index === undefined) {
    index = builder.addStream(device, stream || 0);
    streams.set(stream, index);
  }
  return index;
}
