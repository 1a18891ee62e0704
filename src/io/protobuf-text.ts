import { FileError } from "../model/errors.js";
import { MAX_MESSAGE_DEPTH } from "./protobuf.js";

const [NEWLINE, SPACE, QUOTE, HASH, APOSTROPHE, COLON, BACKSLASH, OPEN, CLOSE] = Buffer.from("\n \"#':\\{}");
const MAX_TOKEN_BYTES = 2 ** 20;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
const isWordByte = Uint8Array.from({ length: 256 }, (_, byte) => Number(/[\w.+-]/.test(String.fromCharCode(byte))));

/** Escapes stand for bytes, so a name in Chinese is a row of octal numbers. */
function unescaped(latin1: string): Buffer {
  const bytes = latin1.replace(/\\(?:([0-7]{1,3})|x([\da-f]{1,2})|(.))/gi, (_, octal, hex, other) =>
    other ? (ESCAPES[other] ?? other) : String.fromCharCode(Number.parseInt(octal ?? hex, octal ? 8 : 16)),
  );
  return Buffer.from(bytes, "latin1");
}

/**
 * Walks the text format that protobuf prints, as `ProtobufWalker` does the binary one. Libraries need the whole
 * schema and one string; dumps change their schema with each release, and outgrow a string.
 */
export class ProtobufTextWalker {
  private at = 0;
  private depth = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly path: string,
    private readonly format: string,
  ) {}

  root(visit: (field: string) => unknown): void {
    while (this.peek() !== undefined) this.field(visit);
  }

  message(visit: (field: string) => unknown): void {
    if (this.peek() !== OPEN) throw this.expected("{");
    this.enter();
    while (this.peek() !== CLOSE) this.field(visit);
    this.at++;
    this.depth--;
  }

  string(): string {
    return this.data().toString();
  }

  /** A quoted string that holds any bytes. */
  data(): Buffer {
    const quote = this.peek();
    if (quote !== QUOTE && quote !== APOSTROPHE) throw this.expected("a quoted string");
    const start = this.at + 1;
    this.skipString();
    return unescaped(this.token(start, this.at - 1));
  }

  /** A number, or the name of a field or of an enum's value. */
  word(): string {
    this.peek();
    const start = this.at;
    while (isWordByte[this.bytes[this.at]]) this.at++;
    if (this.at === start) throw this.expected("a name or a number");
    return this.token(start, this.at);
  }

  private field(visit: (field: string) => unknown): void {
    const name = this.word();
    if (this.peek() === COLON) this.at++;
    else if (this.peek() !== OPEN) throw this.expected(": or {");
    const first = this.peek();
    const valueAt = this.at;
    visit(name);
    if (this.at !== valueAt) return;
    if (first === OPEN) this.skipMessage();
    else if (first === QUOTE || first === APOSTROPHE) this.skipString();
    else this.word();
  }

  /** The next byte that is no space or comment. */
  private peek(): number | undefined {
    const { bytes } = this;
    for (; this.at < bytes.length; this.at++) {
      if (bytes[this.at] === HASH) this.skipComment();
      else if (bytes[this.at] > SPACE) return bytes[this.at];
    }
    return undefined;
  }

  private skipComment(): void {
    const end = this.bytes.indexOf(NEWLINE, this.at);
    this.at = end < 0 ? this.bytes.length : end;
  }

  private skipString(): void {
    const { bytes } = this;
    const quote = bytes[this.at];
    let at = this.at + 1;
    while (at < bytes.length && bytes[at] !== quote) at += bytes[at] === BACKSLASH ? 2 : 1;
    this.at = at;
    if (at >= bytes.length) throw this.expected("a closing quote");
    this.at++;
  }

  private skipMessage(): void {
    const { bytes, depth: outside } = this;
    do {
      let at = this.at;
      // Most of a dump is indentation and words, which mean nothing here.
      while (at < bytes.length && (bytes[at] <= SPACE || (bytes[at] > APOSTROPHE && bytes[at] < OPEN))) at++;
      this.at = at;
      const byte = bytes[at];
      if (byte === undefined) throw this.expected("}");
      if (byte === OPEN) this.enter();
      else if (byte === QUOTE || byte === APOSTROPHE) this.skipString();
      else if (byte === HASH) this.skipComment();
      else this.at++;
      if (byte === CLOSE) this.depth--;
    } while (this.depth > outside);
  }

  private enter(): void {
    this.at++;
    if (++this.depth > MAX_MESSAGE_DEPTH) {
      throw this.error(`is nested deeper than the limit of ${MAX_MESSAGE_DEPTH} levels`);
    }
  }

  private token(start: number, end: number): string {
    if (end - start > MAX_TOKEN_BYTES) throw this.error("has a name longer than the limit of 1 MiB");
    return this.bytes.toString("latin1", start, end);
  }

  private expected(what: string): FileError {
    const cutOff = this.at >= this.bytes.length && this.depth > 0;
    return this.error(cutOff ? "is cut off: it ends inside a { block" : `is no ${this.format}: expected ${what}`);
  }

  private error(reason: string): FileError {
    let line = 1;
    for (let at = 0; at < this.at; at++) if (this.bytes[at] === NEWLINE) line++;
    return new FileError(this.path, reason, line);
  }
}
