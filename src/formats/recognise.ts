// Finds the ranks under a path, by asking each format of the registry.
import { realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { onFile } from "../io/files.js";
import { FileError, type Notice } from "../model/errors.js";
import { formatNumber } from "../model/format.js";
import type { RankSource } from "../model/profile.js";
import { Candidate } from "./candidate.js";
import { type Folder, listFolder } from "./folder.js";
import type { Format } from "./format.js";
import { FORMATS } from "./formats.js";
import { leftOut, nothingLeft, optionally } from "./left-out.js";
import { oneForEachRank, withLateRank } from "./one-for-each-rank.js";
import { serverRanks } from "./server-folder.js";

/** JAX writes to `<logdir>/plugins/profile/<run>/`. */
const MAX_DEPTH = 3;
const MAX_FOLDERS = 100_000;

function firstAnswer(ask: (format: Format) => RankSource[] | undefined): RankSource[] {
  for (const format of FORMATS) {
    const sources = ask(format);
    if (sources?.length) return sources;
  }
  return [];
}

const claimed = (file: Candidate): RankSource[] => firstAnswer((format) => format.inFile(file));
const folderRanks = (folder: Folder): RankSource[] => firstAnswer((format) => format.inFolder?.(folder));

function candidatesAmong(names: string[]): string[] {
  const repeats = new Set(FORMATS.flatMap((format) => format.repeatsAmong?.(names) ?? []));
  return names.filter((name) => !repeats.has(name) && FORMATS.some(({ fileNames }) => fileNames?.test(name)));
}

function noProfile(path: string, verb: string): FileError {
  const titles = FORMATS.map(({ title }) => title).reverse();
  return new FileError(path, `${verb} profile. whyslow reads ${titles.slice(0, -1).join(", ")} or ${titles.at(-1)}`);
}

/** An archive in a folder could as well be a data set, so it is opened only when it is named. */
function onlyArchives(folder: string): FileError | undefined {
  const archive = listFolder(folder).files.find((name) => /\.(zip|tgz|tar(\.gz|\.zst)?)$/i.test(name));
  if (archive === undefined) return undefined;
  return new FileError(folder, `holds no profile, unless in an archive such as ${archive}; name one, or unpack them`);
}

/** Searches level by level and stops at the first that holds profiles, so older runs filed below do not mix in. */
function search(root: string, notices: Notice[]): RankSource[] {
  const seen = new Set<string>();
  const attempt = <T>(find: () => T[]): T[] => optionally(notices, find) ?? [];
  /** Links can lead to one place twice, or in a circle. */
  function isNew(path: string): boolean {
    return seen.size < seen.add(onFile(path, () => realpathSync.native(path))).size;
  }
  function fileRanks({ path, files }: Folder): RankSource[] {
    return candidatesAmong(files).flatMap((name) => attempt(() => claimed(new Candidate(join(path, name)))));
  }

  isNew(root);
  let level = [listFolder(root)];
  const own = folderRanks(level[0]);
  if (own.length > 0) return own;
  for (let depth = 0; depth <= MAX_DEPTH; depth++) {
    const sources = level.flatMap(fileRanks);
    const below = level.flatMap(({ path, folders }) => folders.map((name) => join(path, name)));
    if (below.splice(Math.max(0, MAX_FOLDERS - seen.size)).length > 0) {
      const reason = `holds more folders than the limit of ${formatNumber(MAX_FOLDERS)}, and the rest were not searched`;
      notices.push(leftOut(new FileError(root, reason)));
    }
    level = below.flatMap((path) =>
      attempt(() => {
        if (!isNew(path)) return [];
        const folder = listFolder(path);
        sources.push(...folderRanks(folder));
        return [folder];
      }),
    );
    if (sources.length > 0) return sources;
  }
  return [];
}

function holdsProfile(folder: Folder): boolean {
  const claims = (find: () => RankSource[]): boolean => Boolean(optionally([], find)?.length);
  const isClaimed = (name: string): boolean => claims(() => claimed(new Candidate(join(folder.path, name))));
  return claims(() => folderRanks(folder)) || candidatesAmong(folder.files).some(isClaimed);
}

/** Past the folders that only wrap one other, as an archive's paths often do; or the file that stands there alone. */
export function innermost(path: string): string {
  const folder = listFolder(path);
  const [only, ...others] = [...folder.files, ...folder.folders];
  if (only === undefined || others.length > 0) return path;
  if (folder.files.length > 0) return join(path, only);
  return optionally([], () => folderRanks(folder))?.length === 0 ? innermost(join(path, only)) : path;
}

/** The files that a search of the folder would meet, and that need their vendor's tool. */
export function filesToExport(root: string): string[] {
  const needsExport = (name: string): boolean => FORMATS.some(({ exporter }) => exporter?.fileNames.test(name));
  let level = [listFolder(root)];
  for (let depth = 0; depth <= MAX_DEPTH; depth++) {
    const found = level.flatMap(({ path, files }) =>
      candidatesAmong(files)
        .filter(needsExport)
        .map((name) => join(path, name)),
    );
    const below = level.flatMap(({ path, folders }) => folders.map((name) => join(path, name)));
    if (found.length > 0 || below.length === 0 || below.length > MAX_FOLDERS || level.some(holdsProfile)) return found;
    level = below.flatMap((path) => optionally([], () => listFolder(path)) ?? []);
  }
  return [];
}

/** Whether some format claims a file. For commands that also take other kinds of file. */
export function isProfileFile(path: string): boolean {
  return claimed(new Candidate(path)).length > 0;
}

export interface FindOptions {
  /** For callers that pick or name ranks before reading them. A rank stated after the events takes a whole pass. */
  exactRanks?: boolean;
}

/** The ranks of the job that a file or folder holds, in order. Throws if there are none. */
export function findRanks(path: string, options: FindOptions = {}): { sources: RankSource[]; notices: Notice[] } {
  const stats = onFile(path, () => statSync(path));
  const settled = (sources: RankSource[]): RankSource[] => (options.exactRanks ? sources.map(withLateRank) : sources);
  if (!stats.isDirectory()) {
    if (!stats.isFile()) throw new FileError(path, "is a device, not a file");
    const file = new Candidate(path);
    const sure = claimed(file);
    const sources = sure.length > 0 ? sure : firstAnswer((format) => format.inUnclaimedFile?.(file));
    if (sources.length === 0) throw noProfile(path, "is not a");
    return { sources: settled(sources), notices: [] };
  }
  const notices: Notice[] = [];
  const found = search(path, notices);
  if (found.length === 0) throw nothingLeft(notices, onlyArchives(path) ?? noProfile(path, "holds no"));
  return { sources: oneForEachRank(settled(serverRanks(found, notices)), notices), notices };
}
