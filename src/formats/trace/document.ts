import { cutShort, type Notice, noticeOf } from "../../model/errors.js";
import type { Strings } from "../../model/strings.js";
import { text } from "../../model/text.js";
import { EventScanner } from "./event-scanner.js";
import { MAX_VALUE_BYTES, TraceFault } from "./limits.js";
import { Repairs } from "./repairs.js";
import {
  BROKEN,
  CLOSE_LIST,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  decodeValue,
  MORE,
  OPEN_LIST,
  OPEN_OBJECT,
  QUOTE,
  skipLooseString,
  skipSpace,
  skipString,
  skipValue,
} from "./values.js";

export interface TraceSink {
  event(event: EventScanner): void;
  /** A top-level key other than the events: a string's content, or any other value's JSON. */
  header(key: string, value: string): void;
}

/** The format allows a bare list to stay open, and Ascend's often does. */
const TRAILING = text("Data after the end of the trace was ignored.", "已忽略 trace 结束之后的数据。");
const UNCLOSED = text(
  "The list of events is not closed, so the file may have been cut short; all its events were read.",
  "事件列表没有闭合，文件可能被截断；其中的事件已全部读取。",
);

type Place = "start" | "keys" | "events" | "damage" | "end";

/** Walks a Chrome trace, a list of events or an object that holds one, as its chunks arrive. */
export class TraceDocument {
  private readonly repairs = new Repairs();
  private readonly scanner: EventScanner;
  private place: Place = "start";
  private bare = false;
  private at = 0;
  /** A value longer than a chunk is tried again only once the window has doubled, to stay linear. */
  private retryAt = 0;
  private damagedParts = 0;
  private trailing = false;

  constructor(
    strings: Strings,
    private readonly sink: TraceSink,
  ) {
    this.scanner = new EventScanner(strings, this.repairs);
  }

  feed(chunk: Uint8Array): void {
    const { window } = this.scanner;
    window.slide(this.at, chunk);
    this.at = 0;
    if (window.length < this.retryAt) return;
    this.advance();
    const pending = window.length - this.at;
    if (pending > MAX_VALUE_BYTES) throw new TraceFault("holds an event or value larger than the limit of 64 MiB");
    this.retryAt = Math.min(2 * pending, MAX_VALUE_BYTES);
  }

  /** Whether all that was fed is consumed, up to a point between two events. */
  isBetweenEvents(): boolean {
    this.advance();
    return this.place === "events" && this.at >= this.scanner.window.length;
  }

  /** Call at the end of the file. Returns what the user must be told. */
  finish(file: string): Notice[] {
    this.advance();
    if (this.place === "start") throw new TraceFault("is empty");
    const { bytes, length } = this.scanner.window;
    // A damaged event near the end looks unfinished, but whole ones may follow it.
    while (this.place === "events" && this.at < length && this.damagedParts < 1000) {
      const next = this.nextEvent(this.at + 1);
      if (next === MORE || bytes[this.at] !== OPEN_OBJECT) break;
      this.damagedParts++;
      this.at = next;
      this.advance();
    }
    const unclosed = this.bare && this.place === "events" && this.at >= length;
    const repaired = this.repairs.describe();
    const notices = repaired ? [noticeOf("repaired", file, repaired)] : [];
    if (this.damagedParts > 0) {
      const said = text(
        `${this.damagedParts} damaged part(s) of the file could not be read, and were skipped.`,
        `文件中有 ${this.damagedParts} 处损坏，无法读取，已跳过。`,
      );
      notices.push(noticeOf("skipped-events", file, said));
    }
    if (this.trailing) notices.push(noticeOf("repaired", file, TRAILING));
    if (unclosed) notices.push(noticeOf("repaired", file, UNCLOSED));
    else if (this.place !== "end") notices.push(cutShort(file, "events"));
    return notices;
  }

  private advance(): void {
    const { window } = this.scanner;
    for (;;) {
      this.at = skipSpace(window.bytes, this.at);
      if (this.at >= window.length) return;
      const next = this.step(this.at);
      if (next === MORE) return;
      this.at = next;
    }
  }

  private step(at: number): number {
    const { bytes, length } = this.scanner.window;
    if (this.place === "events") return this.events(at);
    if (this.place === "keys") return this.key(at);
    if (this.place === "start") return this.start(at);
    if (this.place === "end") {
      this.trailing ||= bytes[at] !== 0;
      return length;
    }
    const next = this.nextEvent(at);
    if (next !== MORE) this.place = "events";
    // Keep a tail, in which the start of an event may lie cut in two.
    return next !== MORE ? next : length - at > 256 ? length - 256 : MORE;
  }

  private start(at: number): number {
    const { bytes, length } = this.scanner.window;
    if (bytes[at] === 0xef && length - at < 3) return MORE;
    if (bytes.readUIntBE(at, 3) === 0xefbbbf) return at + 3;
    if (bytes[at] !== OPEN_LIST && bytes[at] !== OPEN_OBJECT)
      throw new TraceFault("is not a trace: it does not hold JSON");
    this.bare = bytes[at] === OPEN_LIST;
    this.place = this.bare ? "events" : "keys";
    return at + 1;
  }

  private key(at: number): number {
    const { window } = this.scanner;
    const { bytes, length } = window;
    if (bytes[at] === COMMA) return at + 1;
    if (bytes[at] === CLOSE_OBJECT) {
      this.place = "end";
      return at + 1;
    }
    const keyEnd = bytes[at] === QUOTE ? skipString(window, at) : at;
    if (keyEnd === MORE) return MORE;
    const colon = skipSpace(bytes, keyEnd);
    if (colon >= length) return MORE;
    if (keyEnd === at || bytes[colon] !== COLON) return this.damage(at);
    const value = skipSpace(bytes, colon + 1);
    if (value >= length) return MORE;
    const key = decodeValue(bytes, at, keyEnd, this.repairs);
    if (key === "traceEvents" && bytes[value] === OPEN_LIST) {
      this.place = "events";
      return value + 1;
    }
    const end = (bytes[value] === QUOTE ? skipLooseString : skipValue)(window, value, this.repairs);
    if (end !== MORE) this.sink.header(key, decodeValue(bytes, value, end, this.repairs));
    return end;
  }

  private events(from: number): number {
    const { scanner, sink } = this;
    const { bytes, length } = scanner.window;
    for (let at = from; ; ) {
      const byte = bytes[at];
      if (byte === OPEN_OBJECT) {
        const end = scanner.scan(at);
        if (end === BROKEN) return this.damage(at);
        if (end === MORE) {
          this.at = at;
          return MORE;
        }
        sink.event(scanner);
        at = end;
      } else if (byte === COMMA || byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09) at++;
      else if (at >= length) return at;
      else if (byte === CLOSE_LIST) {
        this.place = this.bare ? "end" : "keys";
        return at + 1;
      } else return this.damage(at);
    }
  }

  private damage(at: number): number {
    this.damagedParts++;
    this.place = "damage";
    return at + 1;
  }

  /** The next `{` that opens an event rather than its args. */
  private nextEvent(from: number): number {
    const { bytes, length } = this.scanner.window;
    for (let at = from; at < length; at++) {
      if (bytes[at] !== OPEN_OBJECT || bytes[skipSpace(bytes, at + 1)] !== QUOTE) continue;
      if (bytes[at - 1] === COLON || bytes[at - 2] === COLON) continue;
      if (/^\{\s*"(ph|name|cat|pid|ts|args)"\s*:/.test(bytes.toString("latin1", at, Math.min(length, at + 64))))
        return at;
    }
    return MORE;
  }
}
