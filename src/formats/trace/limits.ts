import type { Strings } from "../../model/strings.js";

/** The largest event, or value of a top-level key. */
export const MAX_VALUE_BYTES = 64 * 2 ** 20;
export const MAX_DEPTH = 256;
export const MAX_EVENTS = 100_000_000;
export const MAX_DISTINCT_STRINGS = 8_000_000;
export const MAX_DISTINCT_STRING_BYTES = 2 ** 30;
export const TOO_MANY_STRINGS = "holds more distinct names and stacks than the limit of 8 million or 1 GiB";

/** For the strings of several threads together, since each counts only its own. */
export function areTooMany(strings: Strings): boolean {
  let length = 0;
  for (let id = 0; id < strings.size; id++) length += strings.get(id).length;
  return strings.size > MAX_DISTINCT_STRINGS || length > MAX_DISTINCT_STRING_BYTES;
}

/** Thrown where the file's name is not at hand; the reader adds it. */
export class TraceFault extends Error {}
