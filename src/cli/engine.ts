import { createRequire } from "node:module";
import { LATE_WASM_OPTIMISING, PHASE_CHANNEL, type Phase } from "../io/phases.js";

const IS_NODE_20 = process.versions.v8.startsWith("11.");
/** Node 20 has no compiler between the simplest and the most thorough, and short loops never repay the latter. */
const LESS_OPTIMISING = IS_NODE_20 ? "--turbo-force-mid-tier-regalloc --no-turbo-loop-peeling --no-turbo-inlining" : "";
/** A worker's heap is tiny beside its typed arrays, so V8 would collect it in full after every second rank. */
const FEWER_COLLECTIONS = "--initial-old-space-size=96";
/** V8 lets a heap grow to four times what is in use. Less would make many small ranks collect all the time. */
const SMALLER_HEAP = "--heap-growing-percent=40";
/** A command has nobody waiting on a pause, and marking in one go takes less time than in slices. */
const PLAIN_MARKING = IS_NODE_20 ? "--no-incremental-marking" : "";

const FLAGS: Partial<Record<Phase, string>> = {
  analysis: LESS_OPTIMISING,
  "large-profile": `${SMALLER_HEAP} ${PLAIN_MARKING}`,
  database: LATE_WASM_OPTIMISING,
  // What a worker announces is not heard on this thread.
  workers: `${FEWER_COLLECTIONS} ${LESS_OPTIMISING} ${LATE_WASM_OPTIMISING}`,
};

/** Below this much in typed arrays, their garbage is not worth a collection. */
const COLLECT_FROM_BYTES = 192 * 2 ** 20;
/** Nor is it where they have grown by less than this since the last one. */
const LEAST_GROWTH_BYTES = 32 * 2 ** 20;

/** V8 frees typed arrays only when its own heap fills, which they hardly touch; by then the next ones are made. */
function collectGarbage(require: NodeJS.Require): void {
  (require("node:v8") as typeof import("node:v8")).setFlagsFromString("--expose-gc");
  (require("node:vm") as typeof import("node:vm")).runInNewContext("gc")();
}

/** Each flag is set as late as can be: once one has changed, Node compiles its own modules instead of loading them. */
export function tuneEngine(): void {
  const require = createRequire(import.meta.url);
  const { subscribe } = require("node:diagnostics_channel") as typeof import("node:diagnostics_channel");
  let leastBytes = 0;
  function release(): void {
    const bytes = process.memoryUsage().arrayBuffers;
    leastBytes = Math.min(leastBytes, bytes);
    if (bytes < Math.max(COLLECT_FROM_BYTES, leastBytes + LEAST_GROWTH_BYTES)) return;
    collectGarbage(require);
    leastBytes = process.memoryUsage().arrayBuffers;
  }
  subscribe(PHASE_CHANNEL, (phase) => {
    if (phase === "release") release();
    const flags = FLAGS[phase as Phase];
    if (flags) (require("node:v8") as typeof import("node:v8")).setFlagsFromString(flags);
  });
}
