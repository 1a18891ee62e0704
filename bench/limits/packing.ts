import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { type Limit, type Limits, MIB, operator, traceIn } from "./limit.js";

function zipped(bytes: Uint8Array, name: string, layers: number): Uint8Array {
  return layers === 0 ? bytes : zipped(zipSync({ [name]: bytes }), "inner.zip", layers - 1);
}

function saved(folder: string, name: string, bytes: Uint8Array): string[] {
  writeFileSync(join(folder, name), bytes);
  return [name, "--json"];
}

/** Through a pipe, so that the window is not cut down to the size of the input. */
const zstd = (input: Uint8Array, ...flags: string[]): Buffer => execFileSync("zstd", ["-c", ...flags], { input });

const [HEAD, TAIL] = ["[", `${JSON.stringify(operator(0))}]`];

/** A trace that is nearly all blanks, in a format whose packed parts may follow each other. */
function blankTrace(name: string, pack: (bytes: Buffer) => Buffer): Limit {
  return {
    inside: 255 * MIB,
    past: 260 * MIB,
    make(bytes, folder) {
      const blanks = Array(bytes / MIB).fill(pack(Buffer.alloc(MIB, " ")));
      return saved(folder, name, Buffer.concat([pack(Buffer.from(HEAD)), ...blanks, pack(Buffer.from(TAIL))]));
    },
  };
}

export const packingLimits: Limits = {
  "bytes from a tiny gzip file": blankTrace("trace.json.gz", gzipSync),
  "bytes from a tiny Zstandard file": blankTrace("trace.json.zst", zstd),
  "bytes from a tiny zip file": {
    inside: 255 * MIB,
    past: 260 * MIB,
    make: (bytes, folder) => saved(folder, "all.zip", zipped(Buffer.from(HEAD.padEnd(bytes) + TAIL), "trace.json", 1)),
  },
  "bytes of Zstandard's window": {
    inside: 32 * MIB,
    past: 2048 * MIB,
    make: (bytes, folder) =>
      saved(folder, "trace.json.zst", zstd(readFileSync(traceIn(folder, 400_000)), `--zstd=wlog=${Math.log2(bytes)}`)),
  },
  "archives within archives": {
    inside: 4,
    past: 5,
    make: (layers, folder) => saved(folder, "all.zip", zipped(readFileSync(traceIn(folder)), "trace.json", layers)),
  },
  "folders deep": {
    inside: 63,
    past: 65,
    make: (depth, folder) =>
      saved(folder, "all.zip", zipped(readFileSync(traceIn(folder)), `${"a/".repeat(depth)}trace.json`, 1)),
  },
  "entries of an archive": {
    inside: 199_000,
    past: 201_000,
    make(count, folder) {
      traceIn(folder);
      for (let at = 0; at < count; at++) writeFileSync(join(folder, `${at}.log`), "");
      return saved(folder, "all.tar", execFileSync("tar", ["-c", "."], { cwd: folder, maxBuffer: Infinity }));
    },
  },
};
