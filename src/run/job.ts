// The one path for any number of ranks: digest each, then merge.
import type { Settings } from "../config/settings.js";
import { type FoundRanks, readIfAlone } from "../formats/profile.js";
import { findRanks } from "../formats/recognise.js";
import { FileError, type Notice, type OnProgress } from "../model/errors.js";
import type { RankSource } from "../model/profile.js";
import type { Report } from "../model/report.js";
import { DIGEST_EVENTS, REPORT_EVENTS } from "../model/timeline.js";
import { HELD_DIGESTS, Merge, type MergeOptions } from "./merge.js";
import { type PoolOptions, runTasks } from "./pool.js";
import { digestSource, type TaskResult } from "./task.js";

export interface JobOptions extends MergeOptions, Omit<PoolOptions, "onDone" | "profiles"> {
  onProgress?: OnProgress;
}

/** The ranks under a path, without those whose names already show that they are not wanted. */
export function findSources(path: string, ranks?: number[]): { sources: RankSource[]; notices: Notice[] } {
  const { sources, notices } = findRanks(path, { exactRanks: ranks !== undefined });
  const wanted = sources.filter(({ rank }) => rank === null || (ranks?.includes(rank) ?? true));
  if (wanted.length === 0) throw new FileError(path, "holds none of the ranks asked for");
  return { sources: wanted, notices };
}

/** For digests that go straight into a report: its ranks share its room for events. */
export function withReportRoom(settings: Settings, rankCount: number): Settings {
  return { ...settings, timelineEvents: Math.max(DIGEST_EVENTS, Math.floor(REPORT_EVENTS / rankCount)) };
}

/** Stored digests of a job give the report that one machine does. That of a lone rank is a baseline, and stays small. */
export function forStoring(settings: Settings, rankCount: number): Settings {
  return rankCount > 1 ? withReportRoom(settings, rankCount) : settings;
}

/** Digests every rank under a path, and merges them. Writes nothing. */
export async function analyseJob(path: string, settings: Settings, options: JobOptions): Promise<Report> {
  const readOptions = { onProgress: options.onProgress, threads: options.workers, rulePaths: settings.rulePaths };
  return analyseRanks(path, await readIfAlone(findSources(path, options.ranks), readOptions), settings, options);
}

export async function analyseRanks(
  path: string,
  { sources, notices, profiles }: FoundRanks,
  given: Settings,
  options: JobOptions,
): Promise<Report> {
  const { onProgress, workers } = options;
  const settings = withReportRoom(given, sources.length);
  const tasks = sources.map((source, index) => ({
    source,
    settings,
    brief: index >= HELD_DIGESTS,
    alone: sources.length === 1,
  }));
  const merge = new Merge(
    path,
    sources,
    async (index) =>
      (await digestSource({ source: sources[index], settings }, { threads: workers }, profiles[index])).digest,
  );
  const take = (index: number, result: TaskResult): void => merge.add(index, result);
  if (sources.length === 1 && profiles[0]) take(0, await digestSource(tasks[0], {}, profiles[0]));
  else await runTasks(tasks, take, { ...options, profiles, onDone: (count) => onProgress?.(count / tasks.length) });
  return (await merge.finish(settings, notices, options)).report;
}
