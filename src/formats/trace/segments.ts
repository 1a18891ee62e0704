import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import type { ByteRange } from "../../io/chunks.js";
import { onFile } from "../../io/files.js";

/** A stretch of a trace, with the text that makes it a trace of its own. */
export interface Segment extends ByteRange {
  opening: string;
  closing: string;
}

const LEAST_SEGMENT_BYTES = 32 * 2 ** 20;
/** What the first thread scans while the others start. */
const HEAD_START_BYTES = 24 * 2 ** 20;
const MAX_SEGMENTS = 8;
const PROBE_BYTES = 1 << 16;
/** This could also be text within a string; the scan of the segment before it tells. */
const BEFORE_EVENT = /\}\s*,\s*(?=\{\s*"(ph|name|cat|args)"\s*:)/;

function cut(file: number, threads: number): Segment[] {
  const { size } = fstatSync(file);
  const count = Math.min(threads, MAX_SEGMENTS, Math.floor((size - HEAD_START_BYTES) / LEAST_SEGMENT_BYTES));
  if (count < 2) return [];
  const probe = Buffer.alloc(PROBE_BYTES);
  const textAt = (position: number): string => probe.toString("latin1", 0, readSync(file, probe, { position }));
  const outer = /^\s*([[{])/.exec(textAt(0))?.[1];
  if (!outer) return [];
  const [opening, closing] = outer === "[" ? ["[", "]"] : ['{"traceEvents":[', "]}"];

  const segments = [{ start: 0, end: size, opening: "", closing: "" }];
  for (let index = 1; index < count; index++) {
    const near = HEAD_START_BYTES + Math.floor(((size - HEAD_START_BYTES) * index) / count);
    const match = BEFORE_EVENT.exec(textAt(near));
    if (!match) continue;
    const start = near + match.index + match[0].length;
    Object.assign(segments[segments.length - 1], { end: start, closing });
    segments.push({ start, end: size, opening, closing: "" });
  }
  return segments;
}

/** Cuts a large trace that is not packed where events seem to start. Fewer than two segments: read it whole. */
export function segmentsOf(path: string, threads: number): Segment[] {
  return onFile(path, () => {
    const file = openSync(path, "r");
    try {
      return cut(file, threads);
    } finally {
      closeSync(file);
    }
  });
}
