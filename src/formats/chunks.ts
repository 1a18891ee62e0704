import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { constants, createGunzip } from "node:zlib";
import { Gunzip } from "fflate";
import { type ByteRange, readChunks } from "../io/chunks.js";
import { fileError } from "../io/files.js";
import { FileError } from "../model/errors.js";
import { ZstdDecoder } from "./zstd.js";

const CHUNK_BYTES = 1 << 20;
const CACHED_CHUNK_BYTES = 1 << 17;
const CHUNKS_PER_TURN = 64;
/** Real traces unpack to 10 to 40 times their size. */
const MAX_RATIO = 250;
/** Below this size, any ratio passes. */
const RATIO_ALLOWANCE_BYTES = 256 * 2 ** 20;

/** As gzip, unpacks to 32 MiB at most. */
const PACKED_CHUNK_BYTES = 32 * 1024;

/** Told how many more bytes of the file on disk have been handled. */
type OnRead = (bytes: number) => void;

export function packingOf(head: Uint8Array): "gzip" | "zstd" | null {
  const start = Buffer.from(head.subarray(0, 4)).toString("hex");
  // Zstandard may start with a frame to skip, as pzstd's files do.
  return start.startsWith("1f8b") ? "gzip" : /^(28b52ffd|5.2a4d18)$/.test(start) ? "zstd" : null;
}

function packingOfFile(path: string): ReturnType<typeof packingOf> {
  const [head = new Uint8Array()] = readChunks(path, 4);
  return packingOf(head);
}

export function checkRatio(path: string, unpacked: number, packed: number): void {
  if (unpacked > Math.max(RATIO_ALLOWANCE_BYTES, MAX_RATIO * packed)) {
    throw new FileError(path, `unpacks to more than the limit of ${MAX_RATIO} times its size`);
  }
}

/** Reading on another thread would only move the copy there, and leave this core's cache cold. */
async function* plainChunks(path: string, onRead: OnRead, range?: ByteRange): AsyncGenerator<Uint8Array> {
  let count = 0;
  for (const chunk of readChunks(path, CACHED_CHUNK_BYTES, range)) {
    yield chunk;
    onRead(chunk.length);
    // Lets signals and the caller's other work through.
    if (++count % CHUNKS_PER_TURN === 0) await setImmediate();
  }
}

async function* gzipChunks(path: string, onRead: OnRead, mustBeWhole: boolean): AsyncGenerator<Uint8Array> {
  // A sync flush hands over what a cut-off stream holds; a high mark keeps zlib working ahead.
  const finishFlush = mustBeWhole ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
  const options = { chunkSize: 2 * CHUNK_BYTES, finishFlush, highWaterMark: 4 * CHUNK_BYTES };
  const gunzip = createGunzip(options);
  pipeline(createReadStream(path, { highWaterMark: CHUNK_BYTES }), gunzip, () => {});
  let unpacked = 0;
  let packed = 0;
  for await (const chunk of gunzip) {
    unpacked += chunk.length;
    checkRatio(path, unpacked, gunzip.bytesWritten);
    yield chunk;
    onRead(gunzip.bytesWritten - packed);
    packed = gunzip.bytesWritten;
  }
}

async function* unpackedChunks(
  path: string,
  onRead: OnRead,
  mustBeWhole: boolean,
  range?: ByteRange,
): AsyncGenerator<Uint8Array> {
  try {
    const packing = packingOfFile(path);
    if (packing === "zstd") yield* chunksNow(path, onRead, mustBeWhole);
    else yield* packing ? gzipChunks(path, onRead, mustBeWhole) : plainChunks(path, onRead, range);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith("Z_") ? new FileError(path, `is a damaged gzip file: ${message}`) : fileError(path, error);
  }
}

/** A file's content, unpacked if it is gzip or Zstandard. Each chunk is valid until the next is asked for. */
export function chunksOf(path: string, onRead: OnRead = () => {}, range?: ByteRange): AsyncGenerator<Uint8Array> {
  return unpackedChunks(path, onRead, false, range);
}

/** For content that does not show by itself that it is cut short. */
export function wholeChunksOf(path: string): AsyncGenerator<Uint8Array> {
  return unpackedChunks(path, () => {}, true);
}

/** `chunksNow` does not verify gzip's checksum, so a reader that has no other pass calls this first. */
export async function verifyGzip(path: string): Promise<void> {
  if (packingOfFile(path) === "gzip") for await (const _ of chunksOf(path));
}

/** Like `chunksOf`, for callers that cannot wait: zlib streams only asynchronously. */
export function* chunksNow(path: string, onRead: OnRead = () => {}, mustBeWhole = false): Generator<Uint8Array> {
  const packing = packingOfFile(path);
  if (!packing) return yield* readChunks(path, CHUNK_BYTES);
  const ready: Uint8Array[] = [];
  let unpacked = 0;
  let packed = 0;
  function onData(chunk: Uint8Array): void {
    unpacked += chunk.length;
    checkRatio(path, unpacked, packed);
    ready.push(chunk);
  }
  const decoder = packing === "gzip" ? new Gunzip(onData) : new ZstdDecoder(path, onData);
  for (const bytes of readChunks(path, PACKED_CHUNK_BYTES)) {
    packed += bytes.length;
    try {
      decoder.push(new Uint8Array(bytes));
    } catch (error) {
      if (error instanceof FileError) throw error;
      throw new FileError(path, `is a damaged ${packing} file: ${(error as Error).message}`);
    }
    yield* ready.splice(0);
    onRead(bytes.length);
  }
  if (mustBeWhole && decoder instanceof ZstdDecoder && !decoder.isWhole)
    throw new FileError(path, "is a damaged zstd file: unexpected end of file");
}
