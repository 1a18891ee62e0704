// Zstandard, frame by frame. The library decodes the blocks, but skips the checksum after them.
import { Decompress } from "fzstd";
import { Xxh64 } from "../io/xxh64.js";
import { FileError } from "../model/errors.js";
import { shellQuote } from "./folder.js";

const MAGIC = 0xfd2fb528;
/** Without its last four bits. */
const SKIPPABLE_MAGIC = 0x184d2a5;
const RUN_BLOCK = 1;
/** The library misreads references that reach further back, and says nothing. */
const MAX_WINDOW_BYTES = 32 * 2 ** 20;

/** Asks for so many bytes at a time. */
type Parsing = Generator<number, void, Buffer>;

function windowBytesOf(descriptor: number, fields: Buffer, sizeBytes: number): number {
  if (descriptor & 0x20) {
    // A frame of one segment has its whole content for a window.
    const size = fields.subarray(-sizeBytes);
    return size.reduceRight((bytes, byte) => bytes * 256 + byte, 0);
  }
  return 2 ** (10 + (fields[0] >> 3)) * (1 + (fields[0] & 7) / 8);
}

export class ZstdDecoder {
  private readonly parsing = this.frames();
  private wanted = this.parsing.next().value as number;
  private held = Buffer.alloc(0);
  private isInFrame = false;

  constructor(
    private readonly path: string,
    private readonly onData: (chunk: Uint8Array) => void,
  ) {}

  /** Whether the bytes so far end with a frame. */
  get isWhole(): boolean {
    return !this.isInFrame && this.held.length === 0;
  }

  push(bytes: Uint8Array): void {
    this.held = Buffer.concat([this.held, bytes]);
    while (this.held.length >= this.wanted) {
      const piece = this.held.subarray(0, this.wanted);
      this.held = this.held.subarray(this.wanted);
      this.wanted = this.parsing.next(piece).value as number;
    }
  }

  private *frames(): Parsing {
    for (;;) {
      const magic = yield 4;
      this.isInFrame = true;
      if (magic.readUInt32LE() === MAGIC) yield* this.frame(magic);
      else if (magic.readUInt32LE() >>> 4 !== SKIPPABLE_MAGIC)
        throw new Error("a frame does not start where it should");
      else for (let left = (yield 4).readUInt32LE(); left > 0; ) left -= (yield Math.min(left, 2 ** 16)).length;
      this.isInFrame = false;
    }
  }

  private *frame(magic: Buffer): Parsing {
    const [descriptor] = yield 1;
    const isOneSegment = (descriptor >> 5) & 1;
    const sizeBytes = [isOneSegment, 2, 4, 8][descriptor >> 6];
    const fields = yield 1 - isOneSegment + [0, 1, 2, 4][descriptor & 3] + sizeBytes;
    if (windowBytesOf(descriptor, fields, sizeBytes) > MAX_WINDOW_BYTES) {
      const cause = "was packed with a window past the limit of 32 MiB, as --long and --ultra do";
      throw new FileError(this.path, `${cause}. Pipe it in: zstd -dc --long=31 ${shellQuote(this.path)} | whyslow -`);
    }
    const hash = new Xxh64();
    const decoder = new Decompress((chunk) => {
      hash.update(chunk);
      if (chunk.length > 0) this.onData(chunk);
    });
    decoder.push(Uint8Array.of(...magic, descriptor, ...fields));
    for (let isLast = false; !isLast; ) {
      const header = yield 3;
      const bits = header.readUIntLE(0, 3);
      isLast = (bits & 1) === 1;
      const content = yield ((bits >> 1) & 3) === RUN_BLOCK ? 1 : bits >> 3;
      decoder.push(new Uint8Array(Buffer.concat([header, content])));
    }
    const checksum = yield descriptor & 4 ? 4 : 0;
    decoder.push(new Uint8Array(checksum), true);
    if (checksum.length > 0 && checksum.readUInt32LE() !== Number(BigInt.asUintN(32, hash.digest())))
      throw new Error("its checksum is wrong");
  }
}
