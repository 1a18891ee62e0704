import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hostEvent, writeEvents, writeRepeated } from "../make-extreme.js";

export const MIB = 2 ** 20;

export interface Limit {
  inside?: number;
  past?: number;
  /** What a refusal says; by default, the word "limit". */
  says?: RegExp;
  /** For a limit that the usual cap on memory cannot hold. */
  mebibytes?: number;
  /** Writes the input into `folder`, where the command then runs, and returns the command's arguments. */
  make(size: number, folder: string): string[];
}

export type Limits = Record<string, Limit>;

export const operator = (at: number, args = {}): object => hostEvent("cpu_op", "aten::mm", 2 * at, 1, args);

export function traceIn(folder: string, count = 9, eventsOf = (at: number): object[] => [operator(at)]): string {
  const path = join(folder, "trace.json");
  writeEvents(path, count, eventsOf);
  return path;
}

/** A file of about `bytes`, whose texts are all as long as the first. */
export function filled(path: string, bytes: number, textOf: (at: number) => string, head = "", tail = ""): string {
  writeRepeated(path, head, Math.floor(bytes / textOf(0).length), textOf, tail);
  return path;
}

/** A protobuf message, brought to `bytes` by one field that no format knows. */
export function writePadded(path: string, message: Uint8Array, bytes: number): string {
  const restBytes = bytes - message.length - 6;
  const length = [0, 1, 2, 3, 4].map((at) => ((restBytes >>> (7 * at)) & 127) + (at < 4 ? 128 : 0));
  writeFileSync(path, Buffer.concat([message, Buffer.from([(15 << 3) | 2, ...length])]));
  truncateSync(path, bytes);
  return path;
}

/** A number as a text of one length. */
export const padded = (at: number): string => String(at).padStart(8, "0");
