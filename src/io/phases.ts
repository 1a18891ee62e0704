import { channel } from "node:diagnostics_channel";

/**
 * Told what kind of work comes next, so that the command can tune V8 for it. Those are settings of the whole process,
 * which the library itself must not touch.
 */
export const PHASE_CHANNEL = "whyslow:phase";

/** In `analysis`, the hot loops of reading are over, and many short ones follow. At `release`, much memory was let go. */
export type Phase = "analysis" | "database" | "workers" | "release" | "large-profile";

export function announcePhase(phase: Phase): void {
  channel(PHASE_CHANNEL).publish(phase);
}

/** From here on, memory matters more than the time spent collecting it. */
const LARGE_PROFILE_EVENTS = 100_000;

export function announceProfile(eventCount: number): void {
  if (eventCount >= LARGE_PROFILE_EVENTS) announcePhase("large-profile");
}

/** By default V8 soon optimises SQLite's huge functions, which takes longer than a small database's whole report. */
export const LATE_WASM_OPTIMISING = "--wasm-tiering-budget=2000000000";
