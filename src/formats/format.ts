// What each format's folder tells the registry in `formats.ts`.
import { basename } from "node:path";
import type { Gpu, Profile, ProfileFormat, RankSource } from "../model/profile.js";
import type { Candidate } from "./candidate.js";
import type { Folder } from "./folder.js";
import type { ReadOptions } from "./options.js";

/** Returns a draft for `finishProfile`. */
export type Reader = (source: RankSource, options: ReadOptions) => Promise<Profile>;

export interface Exporter {
  /** Which files of a folder need it. */
  fileNames: RegExp;
  takes(file: Candidate): boolean;
  /** Writes a readable file into `folder`, and returns its path; null where the tool is not installed. */
  run(path: string, folder: string, signal: AbortSignal): Promise<string | null>;
}

export interface Format {
  /** Completes "whyslow reads …". */
  title: string;
  /** By the `format` of the sources that it finds. Each imports its code only when it is called. */
  readers: Partial<Record<ProfileFormat, Reader>>;
  /** Its reader keeps what the parts of a file have in common, so they are best read in turn on one thread. */
  partsShareReading?: boolean;
  /** Which files of a folder are shown to `inFile`. A file that the user names is shown whatever its name. */
  fileNames?: RegExp;
  /** The ranks in a file; none if it is of another format. Throws if it is of this one, but cannot be read. */
  inFile(file: Candidate): RankSource[];
  /** For a named file that no format claims: the ranks that the reader should try, and may refuse. */
  inUnclaimedFile?(file: Candidate): RankSource[];
  /** The ranks that a folder's files make up together. */
  inFolder?(folder: Folder): RankSource[];
  /** Given the names in a folder, those that only repeat what a file of this format holds. */
  repeatsAmong?(names: string[]): string[];
  /** For files that only the vendor's tool can read. */
  exporter?: Exporter;
  /** Recordings with the same answer are of one process, and the newest is kept. By default, the rank or the name. */
  processOf?(source: RankSource): string | undefined;
  /** For a format whose sources are processes: mends the profile of one of `gpus`, which its source may have named. */
  describeGpu?(profile: Profile, gpus: Gpu[], isNamed: boolean): void;
  /** The rank that a source states where only reading all of it can tell. */
  lateRank?(source: RankSource): number | undefined;
}

/** A file that is one rank. A rank that it states wins over the one in its name. */
export function oneRank(format: ProfileFormat, path: string, statedRank?: number): RankSource[] {
  const named = /(?:^|[^a-z])rank[-_]?(\d{1,6})(?!\d)/i.exec(basename(path))?.[1];
  return [{ format, path, rank: statedRank ?? (named === undefined ? null : Number(named)), files: [path] }];
}

/** A file of one device is a rank like any other; in a file of several, the devices are the ranks. */
export function rankPerDevice(format: ProfileFormat, path: string, devices: number[]): RankSource[] {
  if (devices.length <= 1) return oneRank(format, path);
  return devices.map((device) => ({ format, path, rank: device, part: String(device), files: [path] }));
}
