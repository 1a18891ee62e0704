// Summaries of a sample. None changes its input; of no values, all but `sum`, `min` and `max` give NaN.

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function mean(values: ArrayLike<number>): number {
  return sum(values) / values.length;
}

export function min(values: ArrayLike<number>): number {
  let least = Infinity;
  for (let i = 0; i < values.length; i++) if (values[i] < least) least = values[i];
  return least;
}

export function max(values: ArrayLike<number>): number {
  let most = -Infinity;
  for (let i = 0; i < values.length; i++) if (values[i] > most) most = values[i];
  return most;
}

/** The sample variance, divided by n - 1; 0 for one value. */
export function variance(values: ArrayLike<number>): number {
  if (values.length === 0) return NaN;
  const centre = mean(values);
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += (values[i] - centre) ** 2;
  return squares / Math.max(1, values.length - 1);
}

export function standardDeviation(values: ArrayLike<number>): number {
  return Math.sqrt(variance(values));
}

/** An ascending copy. */
export function sorted(values: ArrayLike<number>): Float64Array {
  return new Float64Array(values).sort();
}

/** Interpolates between neighbours, as NumPy and R do by default. `share` is from 0 to 1. */
export function quantileOfSorted(ascending: ArrayLike<number>, share: number): number {
  if (ascending.length === 0) return NaN;
  const position = share * (ascending.length - 1);
  const below = ascending[Math.floor(position)];
  const above = ascending[Math.ceil(position)];
  return below === above ? below : below + (above - below) * (position % 1);
}

/** Below this many values, sorting them all is as quick as selecting. */
const FEW_VALUES = 2000;
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/**
 * The exact quantile of `at(0)` to `at(length - 1)`, in one pass and without a copy (Floyd and Rivest): a sample
 * brackets it, and only the values inside the bracket are sorted.
 */
export function quantileBy(length: number, at: (index: number) => number, share: number): number {
  function bySorting(): number {
    const all = new Float64Array(length);
    for (let i = 0; i < length; i++) all[i] = at(i);
    return quantileOfSorted(all.sort(), share);
  }
  if (length < FEW_VALUES) return bySorting();
  // No period in the values keeps step with the golden ratio.
  const sample = new Float64Array(length ** (2 / 3)).map((_, i) => at(Math.floor(((i * GOLDEN) % 1) * length))).sort();
  const margin = 2 / Math.sqrt(sample.length);
  const low = sample[Math.floor((share - margin) * sample.length)] ?? -Infinity;
  const high = sample[Math.ceil((share + margin) * sample.length)] ?? Infinity;
  const inside: number[] = [];
  let [below, atLow, atHigh] = [0, 0, 0];
  for (let i = 0; i < length; i++) {
    const value = at(i);
    // Which side a value is on cannot be predicted, so no branch asks.
    below += Number(value < low);
    if (Number(value >= low) + Number(value <= high) < 2) continue;
    if (value === low) atLow++;
    else if (value === high) atHigh++;
    else inside.push(value);
  }
  const [position, middle] = [share * (length - 1), sorted(inside)];
  const ranks = [Math.floor(position), Math.ceil(position)].map((rank) => rank - below - atLow);
  if (ranks[0] < -atLow || ranks[1] >= middle.length + atHigh) return bySorting();
  const neighbours = ranks.map((rank) => (rank < 0 ? low : (middle[rank] ?? high)));
  return quantileOfSorted(neighbours, position % 1);
}

export function quantile(values: ArrayLike<number>, share: number): number {
  if (values.length < FEW_VALUES) return quantileOfSorted(sorted(values), share);
  return quantileBy(values.length, (index) => values[index], share);
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

/**
 * A typical value of each sample, such that the two have the ratio that was estimated over all pairs. Each sample's own
 * median may not: where runs fall into two groups, it jumps from one to the other.
 */
export function typicalValues(base: number[], next: number[], ratio: number | null): [number, number] {
  const medians: [number, number] = [median(base), median(next)];
  if (!ratio || Math.abs(medians[1] / medians[0] / ratio - 1) < 5e-4 || medians.includes(0)) return medians;
  const level = median([...base, ...next.map((value) => value / ratio)]);
  return [level, level * ratio];
}
