// A share of a job's ranks, digested into a folder. Any scheduler can run the shares side by side.
import type { Settings } from "../config/settings.js";
import { type Notice, noticeOf, type OnProgress, UsageError } from "../model/errors.js";
import { type PoolOptions, runTasks } from "./pool.js";
import type { Slot } from "./store.js";
import type { TaskResult } from "./task.js";

/** Share `index` of `count`, counted from 0. */
export interface Shard {
  index: number;
  count: number;
}

const SHARD_VERSION = 1;

export interface ShardResult {
  kind: "shard";
  schemaVersion: number;
  folder: string;
  /** The digests that were made, and those that were up to date. */
  written: string[];
  kept: string[];
  /** The ranks that could not be read. */
  notices: Notice[];
}

export interface StoreOptions extends Omit<PoolOptions, "onDone"> {
  onProgress?: OnProgress;
}

export function parseShard(typed: string): Shard {
  const [, index, count] = (/^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(typed) ?? []).map(Number);
  if (index < count) return { index, count };
  throw new UsageError(`--shard must be i/n with i from 0 to n - 1, such as 0/8, not "${typed}"`);
}

/** Dealt in turn, since neighbouring ranks are alike in size. */
export function shareOf<T>(items: T[], { index, count }: Shard): T[] {
  return items.filter((_, at) => at % count === index);
}

/** Digests ranks on this machine, and stores each as soon as it is done. */
export async function fillSlots(
  slots: Slot[],
  settings: Settings,
  take: (slot: Slot, result: TaskResult) => void,
  { onProgress, ...options }: StoreOptions,
): Promise<void> {
  await runTasks(
    slots.map(({ source }) => ({ source, settings, withRecorded: true })),
    (index, result) => take(slots[index], slots[index].save(result)),
    { ...options, onDone: (count) => onProgress?.(count / slots.length) },
  );
}

export async function runShard(
  folder: string,
  slots: Slot[],
  settings: Settings,
  options: StoreOptions,
): Promise<ShardResult> {
  const result: ShardResult = {
    kind: "shard",
    schemaVersion: SHARD_VERSION,
    folder,
    written: [],
    kept: [],
    notices: [],
  };
  const missing = slots.filter((slot) => !(slot.load() && result.kept.push(slot.path)));
  function take({ path }: Slot, outcome: TaskResult): void {
    if ("digest" in outcome) result.written.push(path);
    else result.notices.push(noticeOf("left-out", outcome.failure.file, outcome.failure.reason));
  }
  await fillSlots(missing, settings, take, options);
  result.written.sort();
  return result;
}
