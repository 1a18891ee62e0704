import { readFileSync, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { FileError } from "../model/errors.js";
import { formatBytes } from "../model/format.js";

/** Just under the longest string that Node can hold. */
const MAX_WHOLE_FILE_BYTES = 500 * 2 ** 20;
/** The profilers' JSON mostly packs to between a twelfth and a twenty-fifth. */
const USUAL_PACKING_RATIO = 20;

/** Turns the system's complaint about `path` into one for the user; other errors pass unchanged. */
export function fileError(path: string, error: unknown): unknown {
  const { errno, syscall } = error as NodeJS.ErrnoException;
  const known = syscall && errno !== undefined ? getSystemErrorMap().get(errno) : undefined;
  return known ? new FileError(path, known[1]) : error;
}

/** Runs a synchronous file operation, naming `path` if it fails. */
export function onFile<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw fileError(path, error);
  }
}

export function totalBytesOf(files: readonly string[]): number {
  return files.reduce((sum, file) => sum + onFile(file, () => statSync(file).size), 0);
}

/** A guess, to plan by. A missing file counts as empty, and is left for its reader to report. */
export function likelyUnpackedBytes(files: readonly string[]): number {
  const ratioOf = (file: string): number => (/\.(gz|zst)$/i.test(file) ? USUAL_PACKING_RATIO : 1);
  return files.reduce((sum, file) => sum + (statSync(file, { throwIfNoEntry: false })?.size ?? 0) * ratioOf(file), 0);
}

export function assertFileWithin(path: string, maxBytes: number): void {
  const stats = onFile(path, () => statSync(path));
  if (stats.isDirectory()) throw new FileError(path, "is a folder, but a file is needed");
  if (stats.size > maxBytes) throw new FileError(path, `is larger than the limit of ${formatBytes(maxBytes)}`);
}

export function readBytes(path: string, maxBytes = MAX_WHOLE_FILE_BYTES): Buffer {
  assertFileWithin(path, maxBytes);
  return onFile(path, () => readFileSync(path));
}
