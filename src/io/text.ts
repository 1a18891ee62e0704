import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { FileError } from "../model/errors.js";
import { formatNumber } from "../model/format.js";
import { readChunks } from "./chunks.js";
import { readBytes } from "./files.js";

const LINES_CHUNK_BYTES = 32 * 1024;
/** `JSON.parse` cannot fail gently: where the values outgrow the heap, the process is aborted. */
const MAX_JSON_VALUES = 50_000_000;

/** UTF-8, or whatever its byte-order mark says. */
export function readText(path: string, maxBytes?: number): string {
  return legacyHookDecode(readBytes(path, maxBytes));
}

export function* readTextChunks(path: string, chunkBytes: number): Generator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for (const bytes of readChunks(path, chunkBytes)) {
    decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? "utf-8");
    yield decoder.decode(bytes, { stream: true });
  }
}

/** Visits the lines, counted from 1, until `visit` returns false. What a carriage return draws over is a line too. */
export function forEachLine(path: string, visit: (line: string, number: number) => unknown): void {
  let [rest, number] = ["", 1];
  const visitParts = (parts: string[]): boolean => parts.every((part) => visit(part, number) !== false);
  const visitLine = (line: string): boolean => {
    const goesOn = line.includes("\r") ? visitParts(line.split("\r")) : visit(line, number) !== false;
    number++;
    return goesOn;
  };
  for (const chunk of readTextChunks(path, LINES_CHUNK_BYTES)) {
    const lines = chunk.split("\n");
    const isRedrawn = lines[lines.length - 1].includes("\r");
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    if (!lines.every(visitLine)) return;
    // A progress bar may never end its line.
    if (!isRedrawn) continue;
    const parts = rest.split("\r");
    rest = parts.pop() as string;
    if (!visitParts(parts)) return;
  }
  visitLine(rest);
}

/** Refuses a text of too many `items` before each takes memory. They are counted by the `marks` that part or start them. */
export function assertItemsWithin(path: string, content: string, limit: number, items: string, marks: string[]): void {
  if (content.length <= limit) return;
  let count = 0;
  for (const mark of marks) {
    for (let at = content.indexOf(mark); at >= 0; at = content.indexOf(mark, at + 1)) {
      if (++count > limit) throw new FileError(path, `has more than the limit of ${formatNumber(limit)} ${items}`);
    }
  }
}

export function parseJson(path: string, content: string): unknown {
  if (content.trim() === "") throw new FileError(path, "is empty");
  assertItemsWithin(path, content, MAX_JSON_VALUES, "values", [",", "[", "{"]);
  try {
    return JSON.parse(content);
  } catch (error) {
    throw new FileError(path, `is not valid JSON: ${(error as Error).message}`);
  }
}

export function readJson(path: string, maxBytes?: number): unknown {
  return parseJson(path, readText(path, maxBytes));
}
