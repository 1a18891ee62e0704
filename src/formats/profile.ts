import { loadRules } from "../config/rules.js";
import { announcePhase } from "../io/phases.js";
import type { Notice } from "../model/errors.js";
import type { Profile, RankSource } from "../model/profile.js";
import { joinCaptures } from "./captures/beside.js";
import { finishProfile } from "./draft.js";
import type { Reader } from "./format.js";
import { formatOf } from "./formats.js";
import { gpuProfile } from "./gpu-profile.js";
import type { ReadOptions } from "./options.js";
import { startAtZero } from "./origin.js";

async function readAlone(source: RankSource, options: ReadOptions): Promise<Profile> {
  const kernelRules = await loadRules("kernels", { rulePaths: options.rulePaths ?? [] });
  const read = formatOf(source).readers[source.format] as Reader;
  const draft = await read(source, options);
  announcePhase("analysis");
  return startAtZero(finishProfile(draft, kernelRules));
}

async function readWhole(source: RankSource, options: ReadOptions): Promise<Profile> {
  const profile = await readAlone(source, options);
  await joinCaptures(profile, (capture) => readAlone(capture, { ...options, onProgress: undefined }));
  return profile;
}

/** The GPU that a source names. Where it names none, the first stands for the process. */
function rankIn(whole: Profile, source: RankSource): Profile {
  const { gpus } = whole;
  if (!gpus) return whole;
  const named = gpus.find(({ part }) => part === source.part);
  const profile = gpuProfile(whole, source, named ?? gpus[0]);
  formatOf(source).describeGpu?.(profile, gpus, named !== undefined);
  return profile;
}

export async function readProfile(source: RankSource, options: ReadOptions = {}): Promise<Profile> {
  const common = (formatOf(source).partsShareReading && options.common) || {};
  const whole = common.process?.gpus?.some(({ part }) => part === source.part)
    ? common.process
    : await readWhole(source, options);
  if (whole.gpus) common.process = whole;
  return rankIn(whole, source);
}

/** The ranks under a path. */
export interface FoundRanks {
  sources: RankSource[];
  notices: Notice[];
  /** By the index of a source: its profile, where that has been read already. */
  profiles: (Profile | undefined)[];
}

/**
 * Only reading a trace shows whether its process drives several devices. So a source that stands alone is read at
 * once: it gives its profile, or else a source and a profile for each device.
 */
export async function readIfAlone(
  { sources, notices }: Omit<FoundRanks, "profiles">,
  options: ReadOptions,
): Promise<FoundRanks> {
  if (sources.length !== 1) return { sources, notices, profiles: [] };
  const [source] = sources;
  const whole = await readWhole(source, options);
  const parts =
    whole.gpus && source.part === undefined
      ? whole.gpus.toSorted((a, b) => a.number - b.number).map(({ part }, rank) => ({ ...source, rank, part }))
      : sources;
  return { sources: parts, notices, profiles: parts.map((part) => rankIn(whole, part)) };
}
