// Constants of one element, as ONNX and GE store them.

export type ScalarType = "float16" | "bfloat16" | "float32" | "float64" | "int32" | "int64";

function float16(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  const size = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return bits >> 15 ? -size : size;
}

const decoders: Record<ScalarType, [size: number, decode: (bytes: Buffer) => number]> = {
  float16: [2, (bytes) => float16(bytes.readUInt16LE())],
  bfloat16: [2, (bytes) => Buffer.of(0, 0, bytes[0], bytes[1]).readFloatLE()],
  float32: [4, (bytes) => bytes.readFloatLE()],
  float64: [8, (bytes) => bytes.readDoubleLE()],
  int32: [4, (bytes) => bytes.readInt32LE()],
  int64: [8, (bytes) => Number(bytes.readBigInt64LE())],
};

/** Null for another type, and where the file does not hold the value. */
export function scalarOf(type: ScalarType | undefined, bytes: Uint8Array | undefined): number | null {
  if (!type || !bytes) return null;
  const [size, decode] = decoders[type];
  return bytes.length < size ? null : decode(Buffer.from(bytes.subarray(0, size)));
}
