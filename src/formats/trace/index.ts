import { likelyUnpackedBytes, totalBytesOf } from "../../io/files.js";
import { announcePhase } from "../../io/phases.js";
import { FileError, noticeOf } from "../../model/errors.js";
import type { Profile, RankSource } from "../../model/profile.js";
import { coresFor, inWorker, threadsOf } from "../in-worker.js";
import type { ReadOptions } from "../options.js";
import { assemble } from "./assemble.js";
import type { Collector } from "./collector.js";
import { appendGathered, type Gathered } from "./gathered.js";
import { areTooMany, TOO_MANY_STRINGS } from "./limits.js";
import { newCollector, scanFile } from "./scan.js";
import { type Segment, segmentsOf } from "./segments.js";
import { joinStages } from "./stages.js";

/** Counts bytes toward the share that is done. */
function progressOf(totalBytes: number, { onProgress }: ReadOptions): (bytes: number) => void {
  let doneBytes = 0;
  return (bytes) => {
    doneBytes += bytes;
    onProgress?.(doneBytes / totalBytes);
  };
}

async function collect(
  source: RankSource,
  files: string[],
  options: ReadOptions,
  originUs: number | null,
): Promise<Collector> {
  const onRead = progressOf(totalBytesOf(files), options);
  const collector = newCollector(source, likelyUnpackedBytes(files), originUs);
  for (const file of files) await scanFile(collector, file, onRead);
  return collector;
}

/** Gives each segment a thread. Null where one turns out not to lie between events, or does not fit the others. */
async function collectAtOnce(
  source: RankSource,
  file: string,
  [first, ...others]: Segment[],
  options: ReadOptions,
): Promise<Collector | null> {
  const pending = others.map((segment) => inWorker<Gathered | null>("trace-segment", { source, file, segment }));
  const collector = newCollector(source, others[others.length - 1].end, null);
  if (!(await scanFile(collector, file, progressOf(first.end, options), first))) return null;
  for (let next = pending.shift(); next; next = pending.shift()) {
    // A real fault shows again when the file is read in one piece.
    const gathered = await next.catch(() => null);
    if (!gathered || !appendGathered(collector.tables, gathered)) return null;
    if (areTooMany(collector.tables.profile.strings)) throw new FileError(file, TOO_MANY_STRINGS);
  }
  return collector;
}

/**
 * Reads a Kineto or Ascend trace, told apart by its events, into a draft for `finishProfile`. Several files are
 * slices of one trace. The draft's host and device tables are sorted, and can be empty.
 */
export async function readTrace(source: RankSource, files: string[], options: ReadOptions = {}): Promise<Profile> {
  const threads = threadsOf({ threads: options.threads ?? coresFor(totalBytesOf(files)) });
  const segments = files.length === 1 ? segmentsOf(files[0], threads) : [];
  let collector = segments.length > 1 ? await collectAtOnce(source, files[0], segments, options) : null;
  collector ??= await collect(source, files, options, null);
  const { leftOut, admitted, farUs } = collector.tables;
  // The first event gave the origin, and it was the one with the wrong time.
  if (leftOut.far > admitted && farUs > 0) collector = await collect(source, files, options, farUs);

  announcePhase("analysis");
  const messages = assemble(collector);
  const { profile } = collector.tables;
  for (const message of messages) profile.notices.push(noticeOf("skipped-events", files[0], message));
  if (source.format === "kineto" && profile.host.length + profile.device.length === 0) {
    const cause = profile.notices.some(({ code }) => code === "cut-short")
      ? "is cut short before its first whole event"
      : "holds no events of a PyTorch or Ascend profile";
    throw new FileError(files[0], cause);
  }
  return profile;
}

/** Reads a PyTorch trace. Several files are the stages of one server's rank. */
export async function readStages(source: RankSource, options: ReadOptions): Promise<Profile> {
  const { files } = source;
  const drafts: Profile[] = [];
  for (const [index, file] of files.entries()) {
    const onProgress = (done: number): void => options.onProgress?.((index + done) / files.length);
    drafts.push(await readTrace(source, [file], { ...options, onProgress }));
  }
  return joinStages(drafts);
}
