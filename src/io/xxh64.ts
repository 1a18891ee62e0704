// XXH64, Zstandard's checksum. The quick libraries are WebAssembly, which cannot start under `ulimit -v`.

const PRIME_1 = 0x9e3779b185ebca87n;
const PRIME_2 = 0xc2b2ae3d27d4eb4fn;
const PRIME_3 = 0x165667b19e3779f9n;
const PRIME_4 = 0x85ebca77c2b2ae63n;
const PRIME_5 = 0x27d4eb2f165667c5n;
const STRIPE_BYTES = 32;

const wrapped = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotated = (value: bigint, bits: bigint): bigint => wrapped((value << bits) | (wrapped(value) >> (64n - bits)));
const mixed = (word: bigint): bigint => wrapped(rotated(word * PRIME_2, 31n) * PRIME_1);

/** V8 works on machine words here, as long as each result is cut to 64 bits in place and the constants are literals. */
function absorb(lanes: BigUint64Array, words: BigUint64Array, count: number): void {
  for (let at = 0; at < count; at++) {
    const sum = BigInt.asUintN(64, lanes[at & 3] + BigInt.asUintN(64, words[at] * 0xc2b2ae3d27d4eb4fn));
    lanes[at & 3] = BigInt.asUintN(64, (BigInt.asUintN(64, sum << 31n) | (sum >> 33n)) * 0x9e3779b185ebca87n);
  }
}

export class Xxh64 {
  private readonly lanes = BigUint64Array.of(PRIME_1 + PRIME_2, PRIME_2, 0n, -PRIME_1);
  /** Bytes are copied here, to be aligned. Less than a stripe stays between calls. */
  private readonly words = new BigUint64Array(1024);
  private readonly bytes = new Uint8Array(this.words.buffer);
  private length = 0;

  update(data: Uint8Array): void {
    const { bytes } = this;
    for (let at = 0; at < data.length; ) {
      const held = this.length % STRIPE_BYTES;
      const piece = data.subarray(at, at + bytes.length - held);
      bytes.set(piece, held);
      at += piece.length;
      this.length += piece.length;
      const whole = held + piece.length - (this.length % STRIPE_BYTES);
      absorb(this.lanes, this.words, whole / 8);
      bytes.copyWithin(0, whole, held + piece.length);
    }
  }

  digest(): bigint {
    const { lanes, words, bytes, length } = this;
    let hash = PRIME_5;
    if (length >= STRIPE_BYTES) {
      hash = [1n, 7n, 12n, 18n].reduce((sum, bits, lane) => sum + rotated(lanes[lane], bits), 0n);
      for (const lane of lanes) hash = (hash ^ mixed(lane)) * PRIME_1 + PRIME_4;
    }
    hash += BigInt(length);
    const held = length % STRIPE_BYTES;
    let at = 0;
    for (; at + 8 <= held; at += 8) hash = rotated(hash ^ mixed(words[at / 8]), 27n) * PRIME_1 + PRIME_4;
    for (; at + 4 <= held; at += 4)
      hash = rotated(hash ^ (BigInt.asUintN(32, words[at / 8]) * PRIME_1), 23n) * PRIME_2 + PRIME_3;
    for (; at < held; at++) hash = rotated(hash ^ (BigInt(bytes[at]) * PRIME_5), 11n) * PRIME_1;
    hash = wrapped(hash);
    hash = wrapped((hash ^ (hash >> 33n)) * PRIME_2);
    hash = wrapped((hash ^ (hash >> 29n)) * PRIME_3);
    return hash ^ (hash >> 32n);
  }
}
