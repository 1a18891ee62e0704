import { closeSync, openSync, readSync } from "node:fs";
import { onFile } from "./files.js";

/** `end` is exclusive. */
export interface ByteRange {
  start: number;
  end: number;
}

/** A file's bytes in order. Each chunk is overwritten by the next. */
export function* readChunks(path: string, chunkBytes: number, range?: ByteRange): Generator<Buffer> {
  const file = onFile(path, () => openSync(path, "r"));
  try {
    const buffer = Buffer.allocUnsafe(chunkBytes);
    for (let { start, end } = range ?? { start: 0, end: Infinity }; ; ) {
      // A pipe has no positions.
      const length = onFile(path, () =>
        readSync(file, buffer, 0, Math.min(chunkBytes, end - start), range ? start : null),
      );
      if (length === 0) return;
      start += length;
      yield buffer.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}
