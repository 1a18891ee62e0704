// How far one ascending sample lies above another.
import { mean, median, quantileOfSorted, variance } from "./descriptive.js";
import { normalQuantile, studentCdf, studentQuantile } from "./distributions.js";

const MAX_VALUES_PAIRED = 200;

export interface Shift {
  estimate: number;
  low: number;
  high: number;
}

function welch(base: Float64Array, next: Float64Array): { difference: number; error: number; freedom: number } {
  const [a, b] = [variance(base) / base.length, variance(next) / next.length];
  const freedom = (a + b) ** 2 / (a ** 2 / (base.length - 1) + b ** 2 / (next.length - 1));
  return { difference: mean(next) - mean(base), error: Math.sqrt(a + b), freedom: freedom || 1 };
}

/** Welch's t test, as the z score of the same p value. */
export function welchZ(base: Float64Array, next: Float64Array): number {
  const { difference, error, freedom } = welch(base, next);
  // Equal samples differ by rounding alone, and have no spread to measure that against.
  if (Math.abs(difference) < 1e-12) return 0;
  const constant = base[0] === base.at(-1) && next[0] === next.at(-1);
  const z = constant ? Infinity : -normalQuantile(studentCdf(-Math.abs(difference) / error, freedom));
  return Math.sign(difference) * z;
}

/** A large sample stands in by evenly spaced quantiles, so that pairing stays cheap. */
function thinned(sample: Float64Array): Float64Array {
  if (sample.length <= MAX_VALUES_PAIRED) return sample;
  return new Float64Array(MAX_VALUES_PAIRED).map((_, i) => quantileOfSorted(sample, (i + 0.5) / MAX_VALUES_PAIRED));
}

function pairDifferences(base: Float64Array, next: Float64Array): Float64Array {
  const [from, to] = [thinned(base), thinned(next)];
  const differences = new Float64Array(from.length * to.length);
  for (let i = 0; i < from.length; i++) {
    for (let j = 0; j < to.length; j++) differences[i * to.length + j] = to[j] - from[i];
  }
  return differences;
}

/** The median difference over all pairs (Hodges and Lehmann). */
export function pairedShift(base: Float64Array, next: Float64Array): number {
  return median(pairDifferences(base, next));
}

/**
 * `pairedShift`, and its interval from ranks; from Student's t where the samples are too small for ranks to be so
 * sure. Each end is wrong with the chance `risk`.
 */
export function medianShift(base: Float64Array, next: Float64Array, risk: number): Shift {
  const differences = pairDifferences(base, next).sort();
  const estimate = quantileOfSorted(differences, 0.5);
  const tail =
    0.5 + normalQuantile(risk) * Math.sqrt((base.length + next.length + 1) / (12 * base.length * next.length));
  if (tail * differences.length >= 1) {
    const outside = Math.max(0, Math.floor(tail * differences.length - 0.5));
    return { estimate, low: differences[outside], high: differences[differences.length - 1 - outside] };
  }
  const { error, freedom } = welch(base, next);
  const reach = -studentQuantile(risk, freedom) * error;
  return { estimate, low: estimate - reach, high: estimate + reach };
}
