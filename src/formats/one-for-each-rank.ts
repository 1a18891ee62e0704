// A folder often holds more than one job's ranks: earlier recordings, or another profiler's.

import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { groupBy } from "../model/collections.js";
import { type Notice, noticeOf } from "../model/errors.js";
import { firstNames } from "../model/format.js";
import type { RankSource } from "../model/profile.js";
import { text } from "../model/text.js";
import { formatOf } from "./formats.js";
import { optionally } from "./left-out.js";

/** The time that profilers put in names: `host_12_20260601142437309_ascend_pt`, `worker0.1623143089861.pt.trace.json`. */
const STAMP = /[._](\d{13,19})(?=[._])/;

/** Without a rank, recordings of one worker differ only in their stamps. */
function processOf(source: RankSource): string {
  const { rank, path, part } = source;
  const own = formatOf(source).processOf?.(source);
  if (own !== undefined) return own;
  if (rank !== null && part === undefined) return String(rank);
  return [
    dirname(path),
    basename(path)
      .replace(STAMP, "")
      .replace(/\.(gz|zst)$/i, ""),
    part,
  ].join("\0");
}

export function withLateRank(source: RankSource): RankSource {
  if (source.part !== undefined) return source;
  // What is wrong with the file is for its reader to say.
  const rank = optionally([], () => formatOf(source).lateRank?.(source));
  return rank === undefined ? source : { ...source, rank };
}

/** Recordings that seem to be of one process may state different ranks after their events. If one does not, none does. */
function toldApart(group: RankSource[]): RankSource[] {
  return group.length > 1 && withLateRank(group[0]) !== group[0] ? group.map(withLateRank) : group;
}

function newest(group: RankSource[]): RankSource {
  // Copying a profile changes its files' times, so the names decide where they can.
  const stamps = group.map(({ path }) => Number(STAMP.exec(basename(path))?.[1]));
  const times = stamps.every(Number.isFinite) ? stamps : group.map(({ files }) => statSync(files[0]).mtimeMs);
  return group[times.lastIndexOf(times.reduce((a, b) => Math.max(a, b)))];
}

function leftOut(others: RankSource[]): string {
  return firstNames([...new Set(others.map(({ path }) => basename(path)))]);
}

/** Keeps one profiler's recordings, and the newest of each rank. */
export function oneForEachRank(found: RankSource[], notices: Notice[]): RankSource[] {
  const [family, ...foreign] = [...groupBy(found, formatOf).values()].sort((a, b) => b.length - a.length);
  if (foreign.length > 0) {
    const said = text(
      `Profiles in another format were left out (${leftOut(foreign.flat())}); name one to read it.`,
      `已略去其他格式的性能数据（${leftOut(foreign.flat())}）；如需读取，请直接指定。`,
    );
    notices.push(noticeOf("other-recordings", dirname(family[0].path), said));
  }
  const distinct = [...groupBy(family, processOf).values()].flatMap(toldApart);
  const sources = [...groupBy(distinct, processOf).values()].map((group) => {
    if (group.length === 1) return group[0];
    const kept = newest(group);
    const subject = kept.rank === null ? "This process" : `Rank ${kept.rank}`;
    const older = leftOut(group.filter((source) => source !== kept));
    const said = text(
      `${subject} was recorded more than once. This is the newest; left out: ${older}.`,
      `${kept.rank === null ? "该进程" : `Rank ${kept.rank} `}被采集了多次。这是最新的一次；已略去：${older}。`,
    );
    notices.push(noticeOf("other-recordings", kept.path, said));
    return kept;
  });
  // Device numbers repeat from one machine to the next.
  const ranks = sources.flatMap(({ rank }) => rank ?? []);
  if (new Set(ranks).size < ranks.length) return sources.map((source, rank) => ({ ...source, rank }));
  return sources.sort((a, b) => (a.rank ?? Number.MAX_VALUE) - (b.rank ?? Number.MAX_VALUE));
}
