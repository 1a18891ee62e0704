import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { threadLimit } from "../io/address-space.js";
import { totalBytesOf } from "../io/files.js";
import { packageFile } from "../io/package.js";
import { FileError } from "../model/errors.js";
import type { ReadOptions } from "./options.js";

/** Up to this much input, V8 spends about as long compiling a thread's code as the thread does running it. */
const COMPILING_BYTES = 384 * 2 ** 20;

/** The cores that are worth a thread each. Little input leaves one to the compiler. */
export function coresFor(bytes: number): number {
  return Math.max(1, availableParallelism() - Number(bytes < COMPILING_BYTES));
}

export function threadsOf({ threads }: ReadOptions): number {
  return Math.min(threads ?? availableParallelism(), threadLimit());
}

/** Whether files are large enough to repay the start of a second thread, and one is allowed. */
export function repaysWorker(files: string[], leastBytes: number, options: ReadOptions): boolean {
  return totalBytesOf(files) >= leastBytes && threadsOf(options) > 1;
}

/** Runs `<name>.worker.ts`, which posts one answer. It starts at once, and works while this thread is busy. */
export function inWorker<T>(name: string, workerData: unknown): Promise<T> {
  const answer = new Promise<T>((resolve, reject) => {
    // The user's own preloads and loaders are not for this thread, and its garbage is too short-lived to need much room.
    const worker = new Worker(packageFile("dist", `${name}.worker.js`), {
      workerData,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 6 },
    });
    worker.once("message", resolve);
    // An error loses its class on the way, but keeps its fields.
    worker.once("error", (error: FileError) => {
      reject(error.reason === undefined ? error : new FileError(error.file, error.reason, error.line));
    });
  });
  // If the caller fails first, it never waits for the answer.
  answer.catch(() => {});
  return answer;
}
