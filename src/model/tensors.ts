/** Splits a list of inputs, spelt as JSON (Kineto) or with `;` between them (Ascend). */
function inputsOf(spelling: string): unknown[] {
  if (spelling === "") return [];
  if (!spelling.startsWith("[")) return spelling.split(";").map((input) => input.trim());
  try {
    return JSON.parse(spelling);
  } catch {
    // A damaged argument tells nothing; the event's timing still counts.
    return [];
  }
}

/** The dimensions of each input. Inputs that are not single tensors have none. */
export function parseShapes(spelling: string): number[][] {
  return inputsOf(spelling).map((input) => {
    const dims = typeof input === "string" ? (input === "" ? [] : input.split(",").map(Number)) : input;
    return Array.isArray(dims) && dims.every(Number.isFinite) ? dims : [];
  });
}

export function elementCount(dims: readonly number[]): number {
  return dims.reduce((count, dim) => count * dim, 1);
}

/** The elements of the first input; 0 where no input is recorded. */
export function firstInputElements(spelling: string): number {
  return elementCount(parseShapes(spelling)[0] ?? [0]);
}

const MAX_TENSORS = 8;

/** `32×64, 64×128`: the inputs that are tensors. */
export function shapesText(spelling: string): string {
  const tensors = parseShapes(spelling).filter((dims) => dims.length > 0);
  const listed = tensors.slice(0, MAX_TENSORS).map((dims) => dims.join("×"));
  return [...listed, ...(tensors.length > MAX_TENSORS ? ["…"] : [])].join(", ");
}

/** The type or scalar value of each input. */
export function parseList(spelling: string): string[] {
  return inputsOf(spelling).map(String);
}

/** Bytes per element for any vendor's spelling (`c10::BFloat16`, `DT_FLOAT`, `long int`); 0 where unknown. */
export function dtypeBytes(dtype: string): number {
  const name = dtype.toLowerCase().replace(/^(c10::|torch\.|dt_)/, "");
  if (/^complex(128|double|<double>)/.test(name)) return 16;
  if (/^(double|long|complex)|64$/.test(name)) return 8;
  if (/^(half|short)|16$/.test(name)) return 2;
  if (/^(bool|byte|(un)?(signed )?char|float8|float4|fp8|hifloat8)|int8$/.test(name)) return 1;
  return /^(float|int|unsigned int)$|32$/.test(name) ? 4 : 0;
}
