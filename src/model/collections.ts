import { timeOrder } from "./order.js";

/** The items under their keys, in the order first seen. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The first item with the largest size. There must be one. */
export function largestBy<T>(items: readonly T[], sizeOf: (item: T) => number): T {
  let best = items[0];
  let most = sizeOf(best);
  for (const item of items) {
    const size = sizeOf(item);
    if (size > most) [best, most] = [item, size];
  }
  return best;
}

/** The item in the middle by size; of two, the larger. */
export function middleBy<T>(items: readonly T[], sizeOf: (item: T) => number): T {
  return items[timeOrder(new Float64Array(items.map(sizeOf)))[items.length >> 1]];
}

/** A timeline's columns hold a million numbers. */
function pastNumbers(items: unknown[]): number {
  let at = 0;
  while (at < items.length && typeof items[at] === "number") at++;
  return at;
}

/** Plain JSON with each string changed. What holds no changed string is shared, not copied. */
export function mapStrings<T>(value: T, change: (value: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (typeof value !== "object" || value === null) return value;
  let copy: Record<string | number, unknown> = value as Record<string, unknown>;
  const visit = (key: string | number, item: unknown): void => {
    const changed = mapStrings(item, change);
    if (Object.is(changed, item)) return;
    if (copy === value) copy = Array.isArray(value) ? ([...value] as unknown as typeof copy) : { ...copy };
    copy[key] = changed;
  };
  if (Array.isArray(value)) {
    for (let at = pastNumbers(value); at < value.length; at++) visit(at, value[at]);
  } else for (const key in value) visit(key, value[key]);
  return copy as T;
}

/** The items in at most `count` stretches of equal length. */
export function stretchesOf<T>(items: readonly T[], count: number): T[][] {
  const size = Math.ceil(items.length / count);
  return Array.from({ length: Math.ceil(items.length / size) || 0 }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Where more than `count` items would share the pixels of a chart, the largest of each stretch stands for it. */
export function largestOfStretches<T>(items: readonly T[], count: number, sizeOf: (item: T) => number): T[] {
  return stretchesOf(items, count).map((stretch) => largestBy(stretch, sizeOf));
}
