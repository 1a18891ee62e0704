import { MAX_DISTINCT_STRING_BYTES, MAX_DISTINCT_STRINGS, TOO_MANY_STRINGS, TraceFault } from "./limits.js";

/** Compares eight bytes at a time, as doubles. Bytes that spell NaN count as different, which only costs time. */
export function sameBytes(a: DataView, atA: number, b: DataView, atB: number, length: number): boolean {
  if (length >= 8) {
    const last = length - 8;
    for (let i = 0; i < last; i += 8) if (a.getFloat64(atA + i, true) !== b.getFloat64(atB + i, true)) return false;
    return a.getFloat64(atA + last, true) === b.getFloat64(atB + last, true);
  }
  if (length >= 4) {
    const last = length - 4;
    return (
      a.getInt32(atA, true) === b.getInt32(atB, true) && a.getInt32(atA + last, true) === b.getInt32(atB + last, true)
    );
  }
  for (let i = 0; i < length; i++) if (a.getUint8(atA + i) !== b.getUint8(atB + i)) return false;
  return true;
}

function hashOf(view: DataView, start: number, end: number): number {
  let hash = end - start;
  let at = start;
  for (; at + 4 <= end; at += 4) {
    hash = Math.imul(hash ^ view.getInt32(at, true), 0x2c1b3c6d);
    hash ^= hash >>> 15;
  }
  for (; at < end; at++) hash = Math.imul(hash ^ view.getUint8(at), 0x297a2d39);
  return hash ^ (hash >>> 15);
}

/** A run of bytes in the pool. */
export interface Pooled<T> {
  offset: number;
  length: number;
  hash: number;
  /** The next with the same slot. */
  chained: Pooled<T> | null;
  /** What came after it last time: steps repeat, so that is the best guess for this time. */
  follower: Pooled<T> | null;
  value: T;
}

/** Holds each distinct run of bytes once, so that it is decoded once. */
export class BytePool<T> {
  private bytes = new Uint8Array(1 << 16);
  view = new DataView(this.bytes.buffer);
  private used = 0;
  private count = 0;
  private slots: (Pooled<T> | null)[] = new Array(1 << 12).fill(null);

  constructor(private readonly decode: (start: number, end: number) => T) {}

  intern(source: DataView, start: number, end: number): Pooled<T> {
    const length = end - start;
    const hash = hashOf(source, start, end) & 0x3fffffff;
    for (let entry = this.slots[hash & (this.slots.length - 1)]; entry; entry = entry.chained) {
      if (entry.hash !== hash || entry.length !== length) continue;
      if (sameBytes(source, start, this.view, entry.offset, length)) return entry;
      if (
        Buffer.compare(
          new Uint8Array(source.buffer, start, length),
          new Uint8Array(this.view.buffer, entry.offset, length),
        ) === 0
      )
        return entry;
    }
    const offset = this.store(source, start, length);
    const entry = { offset, length, hash, chained: null, follower: null, value: this.decode(start, end) };
    if (++this.count > this.slots.length) this.grow();
    this.link(entry);
    return entry;
  }

  private store(source: DataView, start: number, length: number): number {
    const offset = this.used;
    this.used += length;
    if (this.used > MAX_DISTINCT_STRING_BYTES || this.count >= MAX_DISTINCT_STRINGS) {
      throw new TraceFault(TOO_MANY_STRINGS);
    }
    if (this.used > this.view.byteLength) {
      const larger = new Uint8Array(this.used * 2);
      larger.set(this.bytes);
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    this.bytes.set(new Uint8Array(source.buffer, start, length), offset);
    return offset;
  }

  private link(entry: Pooled<T>): void {
    const slot = entry.hash & (this.slots.length - 1);
    entry.chained = this.slots[slot];
    this.slots[slot] = entry;
  }

  private grow(): void {
    const earlier = this.slots;
    this.slots = new Array(earlier.length * 4).fill(null);
    for (let entry of earlier) {
      while (entry) {
        const next: Pooled<T> | null = entry.chained;
        this.link(entry);
        entry = next;
      }
    }
  }
}
