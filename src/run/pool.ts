// Digests ranks on this machine. A worker holds one rank at a time, so memory follows the workers and not the ranks.

import { totalmem } from "node:os";
import { setImmediate } from "node:timers/promises";
import { formatOf } from "../formats/formats.js";
import { coresFor } from "../formats/in-worker.js";
import { threadLimit } from "../io/address-space.js";
import { likelyUnpackedBytes } from "../io/files.js";
import { packageFile } from "../io/package.js";
import { announcePhase, announceProfile } from "../io/phases.js";
import { groupBy } from "../model/collections.js";
import type { Profile } from "../model/profile.js";
import { max, sum } from "../stats/descriptive.js";
import { failureOf, runTask, type Task, type TaskResult } from "./task.js";

export interface PoolOptions {
  /** How many ranks are read at once. By default, as many as are worth a core, and as the memory allows. */
  workers?: number;
  signal?: AbortSignal;
  /** By the index of a task: its profile, where that has been read already. Then all work stays on this thread. */
  profiles?: (Profile | undefined)[];
  /** Called with the number of finished tasks, in fractions where that is known. */
  onDone?: (count: number) => void;
}

const MIB = 2 ** 20;
/** Less than this is read before workers have started and warmed up. */
const MIN_POOL_BYTES = 96 * MIB;
/** What a rank costs whatever its size, in bytes of reading. */
const RANK_OVERHEAD_BYTES = MIB;
const USUAL_EVENT_BYTES = 330;
const WORKER_BASE_BYTES = 128 * MIB;

/** Indexes of tasks that one thread runs in turn. */
function batchesOf(tasks: Task[]): number[][] {
  const keyOf = (index: number): string | number =>
    formatOf(tasks[index].source).partsShareReading ? tasks[index].source.path : index;
  return [...groupBy(tasks.keys(), keyOf).values()];
}

function defaultWorkerCount(taskCount: number, batchBytes: number[]): number {
  const bytes = sum(batchBytes) + taskCount * RANK_OVERHEAD_BYTES;
  if (bytes < MIN_POOL_BYTES) return 1;
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.min(coresFor(bytes), Math.floor(memoryBytes / 2 / (WORKER_BASE_BYTES + max(batchBytes) / 2)));
}

type Take = (index: number, result: TaskResult) => void;

async function runInWorkers(
  tasks: Task[],
  batches: number[][],
  take: Take,
  { threads, largestBytes, signal }: { threads: number; largestBytes: number; signal?: AbortSignal },
): Promise<void> {
  const { Piscina } = await import("piscina");
  signal?.throwIfAborted();
  announcePhase("workers");
  announceProfile(largestBytes / USUAL_EVENT_BYTES);
  const pool = new Piscina<Task[], string>({
    filename: packageFile("dist", "digest.worker.js"),
    name: "digest",
    minThreads: threads,
    maxThreads: threads,
    // The user's own preloads and loaders are not for these threads.
    execArgv: [],
    atomics: "disabled",
    recordTiming: false,
  });
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopping ??= pool.destroy());
  signal?.addEventListener("abort", stop);
  try {
    await Promise.all(
      batches.map(async (batch) => {
        const own = batch.map((index) => tasks[index]);
        // A worker can die, as when its heap is full. The next rank gets a new one.
        const results: TaskResult[] = await pool
          .run(own)
          .then(JSON.parse, (error) => own.map(({ source }) => ({ failure: failureOf(source, error) })));
        for (const [at, index] of batch.entries()) if (!stopping) take(index, results[at]);
      }),
    );
    signal?.throwIfAborted();
  } finally {
    signal?.removeEventListener("abort", stop);
    await stop();
  }
}

/** Runs the tasks in any order, and hands over each result as soon as it exists. */
export async function runTasks(tasks: Task[], take: Take, options: PoolOptions): Promise<void> {
  const { workers, signal, onDone, profiles = [] } = options;
  const batches = batchesOf(tasks);
  const batchBytes = batches.map(([first]) => likelyUnpackedBytes(tasks[first].source.files));
  const workerCount = Math.min(batches.length, workers ?? defaultWorkerCount(tasks.length, batchBytes), threadLimit());
  let done = 0;
  function finish(index: number, result: TaskResult): void {
    take(index, result);
    onDone?.(++done);
  }
  if (workerCount > 1 && !profiles.some(Boolean))
    return runInWorkers(tasks, batches, finish, { threads: workerCount, largestBytes: max(batchBytes), signal });
  const onProgress = (share: number): void => onDone?.(done + share);
  for (const batch of batches) {
    const common = {};
    for (const index of batch) {
      // Lets a signal's handler run between ranks.
      await setImmediate();
      signal?.throwIfAborted();
      finish(index, await runTask(tasks[index], { threads: workers, onProgress, common }, profiles[index]));
    }
  }
  signal?.throwIfAborted();
}
