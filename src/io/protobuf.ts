import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { FileError } from "../model/errors.js";

/** The limit of protobuf's own readers. */
export const MAX_MESSAGE_DEPTH = 100;
/** No protobuf message can be larger. */
export const MAX_MESSAGE_BYTES = 2 ** 31 - 1;

/** Where a field's value lies, to be walked later. */
export interface Span {
  start: number;
  end: number;
}

/**
 * Walks the fields of a binary protobuf without a schema. A visitor gets each field's number and takes its value
 * with one of the methods below; a field that it leaves alone is skipped without being decoded.
 *
 *     const file = new ProtobufWalker(bytes, path, "ONNX model");
 *     file.root((field) => field === 7 && file.message((inner) => inner === 2 && names.push(file.string())));
 */
export class ProtobufWalker {
  private readonly reader: BinaryReader;
  private wireType = WireType.Varint;
  private depth = 0;
  /** The end of the message that is being walked. */
  private end: number;

  constructor(
    bytes: Uint8Array,
    readonly path: string,
    /** What the file should be, for errors. */
    private readonly format: string,
  ) {
    // Names that are not UTF-8 still name something, so they are decoded leniently.
    const decoder = new TextDecoder();
    this.reader = new BinaryReader(bytes, (text) => decoder.decode(text));
    this.end = bytes.length;
  }

  /** Walks the whole file, or a message whose place `span()` gave earlier. */
  root(visit: (field: number) => unknown, { start, end }: Span = { start: 0, end: this.reader.len }): void {
    const resumeAt = this.reader.pos;
    try {
      this.walk(start, end, visit);
    } catch (error) {
      if (error instanceof RangeError && this.reader.pos > this.reader.len) throw this.cutOff();
      if (/^(illegal tag|invalid varint)/.test((error as Error).message)) throw this.damaged();
      throw error;
    }
    this.reader.pos = resumeAt;
  }

  /** Walks the current field as a nested message. */
  message(visit: (field: number) => unknown): void {
    const start = this.passOver();
    this.walk(start, this.reader.pos, visit);
  }

  /** Passes over the current field's bytes, and says where they are. */
  span(): Span {
    return { start: this.passOver(), end: this.reader.pos };
  }

  string(): string {
    return this.as(WireType.LengthDelimited).string();
  }

  /** Any varint, signed; exact up to 2^53. */
  int(): number {
    const reader = this.as(WireType.Varint);
    const start = reader.pos;
    const low = reader.uint32();
    // Four bytes hold 28 bits, which need no bigint.
    if (reader.pos - start <= 4) return low;
    reader.pos = start;
    return Number(reader.int64());
  }

  bigint(): bigint {
    return BigInt(this.as(WireType.Varint).int64());
  }

  /** The current field's value as it is stored, whatever its wire type. */
  bytes(): Uint8Array {
    return this.wireType === WireType.LengthDelimited ? this.reader.bytes() : this.reader.skip(this.wireType);
  }

  double(): number {
    return this.as(WireType.Bit64).double();
  }

  private walk(start: number, end: number, visit: (field: number) => unknown): void {
    if (++this.depth > MAX_MESSAGE_DEPTH) {
      throw new FileError(this.path, `is nested deeper than the limit of ${MAX_MESSAGE_DEPTH} levels`);
    }
    const { reader, end: outerEnd } = this;
    this.end = end;
    for (reader.pos = start; reader.pos < end; this.checkBounds()) {
      const [field, wireType] = reader.tag();
      // Groups were dropped from protobuf before any of these formats was made.
      if (wireType === WireType.StartGroup || wireType === WireType.EndGroup) throw this.damaged();
      this.wireType = wireType;
      const valueAt = reader.pos;
      visit(field);
      if (reader.pos !== valueAt) continue;
      // The library's `skip` makes a view of what it skips, which takes longer than reading it.
      if (wireType === WireType.Varint) reader.uint32();
      else if (wireType === WireType.LengthDelimited) this.passOver();
      else reader.skip(wireType);
    }
    this.end = outerEnd;
    this.depth--;
  }

  /** Moves to the end of the current field's bytes, and returns their start. */
  private passOver(): number {
    const length = this.as(WireType.LengthDelimited).uint32();
    const start = this.reader.pos;
    this.reader.pos += length;
    this.checkBounds();
    return start;
  }

  private as(wireType: WireType): BinaryReader {
    if (this.wireType !== wireType) throw this.damaged();
    return this.reader;
  }

  private checkBounds(): void {
    if (this.reader.pos > this.end) throw this.depth === 1 ? this.cutOff() : this.damaged();
  }

  private cutOff(): FileError {
    return new FileError(this.path, `is cut off, or is no ${this.format}: it ends in the middle of a field`);
  }

  private damaged(): FileError {
    return new FileError(this.path, `is damaged near byte ${this.reader.pos}, or is no ${this.format}`);
  }
}
