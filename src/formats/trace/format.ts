import { FileError } from "../../model/errors.js";
import type { Candidate } from "../candidate.js";
import { type Format, oneRank } from "../format.js";
import { outlineOf, rankAnywhere } from "./outline.js";
import { describeGpu, mergedRanks } from "./parts.js";

const TRACE_KEYS = ["traceEvents", "deviceProperties", "distributedInfo"];
const EVENT = /"ph"\s*:\s*"/;
const LISTS_OF_NUMBERS = /^\[\s*\[\s*[-\d\]]/;

function isTrace(file: Candidate): boolean {
  const { shape, keys, items, isBroken } = file.of(outlineOf);
  if (keys.some((key) => TRACE_KEYS.includes(key)) || items.some((item) => EVENT.test(item))) return true;
  // The reader repairs a damaged trace or says what is wrong with it, which is better than passing it over.
  return (isBroken || !shape) && /^[[{]/.test(file.head) && /"(traceEvents|ph)"\s*:/.test(file.head);
}

export const kineto: Format = {
  title: "a PyTorch trace (.json, .json.gz)",
  readers: {
    kineto: async (source, options) => (await import("./index.js")).readStages(source, options),
  },
  fileNames: /\.json(\.gz|\.zst)?$/i,
  inFile(file) {
    if (!isTrace(file)) return [];
    const merged = mergedRanks(file);
    return merged.length > 0 ? merged : oneRank("kineto", file.path, file.of(outlineOf).rank);
  },
  // SGLang leaves each rank's trace beside the merged one.
  repeatsAmong: (names) =>
    names.filter((merged) => {
      const id = /^merged-(.+)\.trace\.json\.gz$/.exec(merged)?.[1];
      return id !== undefined && names.some((name) => name.startsWith(`${id}-TP-`));
    }),
  processOf: ({ rank, part }) => (part === undefined ? undefined : String(rank)),
  inUnclaimedFile(file) {
    const { shape, items, isBroken } = file.of(outlineOf);
    if (LISTS_OF_NUMBERS.test(file.head)) {
      throw new FileError(
        file.path,
        "holds lists of numbers, as PyTorch's export_memory_timeline writes, and no events; save the profile with export_chrome_trace, and with profile_memory=True for its memory",
      );
    }
    // The reader would take a list of other values for a damaged trace.
    if (items.length > 0 && !items[0].startsWith("{") && !EVENT.test(file.head)) return [];
    // An object that was walked to its end has no events for the reader to find.
    return shape === "list" || (shape === "object" && isBroken) ? oneRank("kineto", file.path) : [];
  },
  describeGpu,
  lateRank: ({ path }) => rankAnywhere(path),
};
