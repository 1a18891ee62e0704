// Finds where JSON values end, and decodes them, forgiving what profilers get wrong.
import { isUtf8 } from "node:buffer";
import { MAX_DEPTH, TraceFault } from "./limits.js";
import type { Repairs } from "./repairs.js";
import type { ByteWindow } from "./window.js";

export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_LIST = 0x5b;
export const CLOSE_LIST = 0x5d;
export const OPEN_OBJECT = 0x7b;
export const CLOSE_OBJECT = 0x7d;
const BACKSLASH = 0x5c;

/** In place of a position: the window ends too soon to tell. */
export const MORE = -1;
/** In place of a position: this is not JSON. */
export const BROKEN = -2;

export function skipSpace(bytes: Uint8Array, from: number): number {
  let at = from;
  for (let byte = bytes[at]; byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09; ) byte = bytes[++at];
  return at;
}

/** The position after the next unescaped quote, looking at four bytes at a time. */
export function skipString({ bytes, view, length }: ByteWindow, openingQuote: number): number {
  let at = openingQuote + 1;
  while (at < length) {
    const word = view.getInt32(at, true);
    const quotes = word ^ 0x22222222;
    const backslashes = word ^ 0x5c5c5c5c;
    const hits = (((quotes - 0x01010101) & ~quotes) | ((backslashes - 0x01010101) & ~backslashes)) & 0x80808080;
    if (hits === 0) {
      at += 4;
      continue;
    }
    at += (31 - Math.clz32(hits & -hits)) >> 3;
    if (bytes[at] !== BACKSLASH) return at + 1;
    at += 2;
  }
  return MORE;
}

function endsValue(byte: number): boolean {
  return byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_LIST;
}

/** Like `skipString`, but a quote that no punctuation follows is part of the text. */
export function skipLooseString(window: ByteWindow, openingQuote: number, repairs: Repairs): number {
  for (let end = skipString(window, openingQuote); end !== MORE; end = skipString(window, end - 1)) {
    const next = skipSpace(window.bytes, end);
    if (next >= window.length) break;
    if (window.bytes[next] === COLON || endsValue(window.bytes[next])) return end;
    repairs.note("quotes");
  }
  return MORE;
}

function skipNested(window: ByteWindow, from: number, repairs: Repairs): number {
  const { bytes, length } = window;
  let depth = 0;
  for (let at = from; at < length; ) {
    const byte = bytes[at++];
    if (byte === QUOTE) {
      at = skipLooseString(window, at - 1, repairs);
      if (at === MORE) break;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (++depth > MAX_DEPTH) throw new TraceFault(`is nested deeper than the limit of ${MAX_DEPTH} levels`);
    } else if ((byte === CLOSE_LIST || byte === CLOSE_OBJECT) && --depth === 0) return at;
  }
  return MORE;
}

/** The position after the value that starts at `from`. */
export function skipValue(window: ByteWindow, from: number, repairs: Repairs): number {
  const { bytes, length } = window;
  const first = bytes[from];
  if (first === QUOTE) return skipString(window, from);
  if (first === OPEN_LIST || first === OPEN_OBJECT) return skipNested(window, from, repairs);
  let at = from;
  for (let byte = first; byte > 0x22 && !endsValue(byte); ) byte = bytes[++at];
  if (at >= length) return MORE;
  const last = bytes[at - 1];
  if (at > from && last >= 0x30 && last <= 0x39) return at;
  // An argument with no value at all is written by some versions.
  if (!/^(true|false|null)$/.test(bytes.toString("latin1", from, Math.min(at, from + 6)))) repairs.note("literals");
  return at;
}

function isPlainText(bytes: Uint8Array, start: number, end: number): boolean {
  let at = start;
  while (at < end && bytes[at] >= 0x20 && bytes[at] < 0x80 && bytes[at] !== BACKSLASH && bytes[at] !== QUOTE) at++;
  return at === end;
}

/** A string's content, or the JSON of any other value. */
export function decodeValue(bytes: Buffer, start: number, end: number, repairs: Repairs): string {
  if (bytes[start] === QUOTE && isPlainText(bytes, start + 1, end - 1))
    return bytes.toString("latin1", start + 1, end - 1);
  const json = bytes.toString("utf8", start, end);
  if (json.includes("\uFFFD") && !isUtf8(bytes.subarray(start, end))) repairs.note("utf8");
  if (bytes[start] !== QUOTE) return json === "null" ? "" : json;
  try {
    return JSON.parse(json);
  } catch {
    return mendString(json.slice(1, -1), repairs);
  }
}

function mendString(content: string, repairs: Repairs): string {
  if (/[^ -\uffff]/.test(content)) repairs.note("controls");
  const escapes = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/g;
  if (!content.replace(escapes, "").includes("\\")) return content.replace(escapes, (code) => JSON.parse(`"${code}"`));
  // One bad escape shows that nothing was escaped: the `\n` of `C:\Users\net.py` is no line feed.
  repairs.note("backslashes");
  return content;
}
