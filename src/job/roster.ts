// Which recordings make up the job: each rank once, and a word on those that are missing or double.

import { basename } from "node:path";
import { formatRanks } from "../model/cluster.js";
import { groupBy, largestBy } from "../model/collections.js";
import { type Notice, noticeOf } from "../model/errors.js";
import { firstNames } from "../model/format.js";
import { text } from "../model/text.js";
import { max } from "../stats/descriptive.js";
import type { Member } from "./member.js";

/** All that the roster needs to know of a recording. */
export interface Recording extends Pick<Member, "rank" | "rankKnown" | "worldSize" | "leastWorldSize"> {
  summary: { file: string; steps: { number: number }[] };
}

export interface Roster<One = Member> {
  /** Every recording in the report, by rank. */
  all: One[];
  /** Those that are known to be ranks of one job. */
  ranks: One[];
  worldSize: number;
  missingRanks: number[];
  notices: Notice[];
}

/** A larger size in a file is a fault, and must not be counted up to. */
const MAX_WORLD_SIZE = 1 << 20;

function fileNames(members: Recording[]): string {
  return firstNames(members.map(({ summary }) => basename(summary.file)));
}

/** Of several recordings of a rank, the one with the latest steps. */
function onePerRank<One extends Recording>(members: One[], notices: Notice[]): One[] {
  return [...groupBy(members, ({ rank }) => rank).values()].map((copies) => {
    const kept = largestBy(copies.toReversed(), ({ summary }) => summary.steps[0]?.number ?? 0);
    if (copies.length > 1) {
      const others = fileNames(copies.filter((copy) => copy !== kept));
      const said = text(
        `Rank ${kept.rank} was recorded more than once; left out: ${others}.`,
        `Rank ${kept.rank} 被采集了多次；已略去：${others}。`,
      );
      notices.push(noticeOf("other-recordings", kept.summary.file, said));
    }
    return kept;
  });
}

/** Ranks that state different world sizes are of different jobs; the most numerous are taken. */
function oneJob<One extends Recording>(members: One[], path: string, notices: Notice[]): One[] {
  const jobs = [
    ...groupBy(
      members.filter(({ worldSize }) => worldSize !== null),
      ({ worldSize }) => worldSize,
    ).values(),
  ];
  if (jobs.length < 2) return members;
  const [{ worldSize }] = largestBy(jobs, (job) => job.length);
  const belongs = (member: One): boolean => (member.worldSize ?? worldSize) === worldSize;
  const others = fileNames(members.filter((member) => !belongs(member)));
  const said = text(
    `The job has ${worldSize} ranks; left out, as of a job of another size: ${others}.`,
    `该任务有 ${worldSize} 个 rank；以下文件属于其他规模的任务，已略去：${others}。`,
  );
  notices.push(noticeOf("other-recordings", path, said));
  return members.filter(belongs);
}

/** `members` are in the order of their sources. With `wanted`, only those ranks are expected. */
export function rosterOf<One extends Recording>(members: One[], path: string, wanted?: number[]): Roster<One> {
  const notices: Notice[] = [];
  const named = oneJob(
    members.filter(({ rankKnown }) => rankKnown),
    path,
    notices,
  );
  const ranks = onePerRank(named, notices).sort((a, b) => a.rank - b.rank);
  // Devices that stand in for ranks need not count from 0.
  const stated = max(ranks.map(({ worldSize }) => worldSize ?? 0));
  const implied = stated > 0 ? 0 : max(ranks.map(({ leastWorldSize }) => leastWorldSize ?? 0));
  const worldSize = Math.min(MAX_WORLD_SIZE, Math.max(0, stated, implied, (ranks.at(-1)?.rank ?? -1) + 1));
  const present = new Set(ranks.map(({ rank }) => rank));
  const first = stated > 0 || implied > 0 ? 0 : (ranks[0]?.rank ?? 0);
  const missingRanks = Array.from({ length: Math.max(0, worldSize - first) }, (_, at) => first + at).filter(
    (rank) => !present.has(rank),
  );
  const absent = wanted?.filter((rank) => !present.has(rank)) ?? (members.length > 1 ? missingRanks : []);
  if (absent.length > 0) {
    const subject = absent.length === 1 ? `Rank ${absent[0]} is` : `Ranks ${formatRanks(absent, 40)} are`;
    const said = text(
      `${subject} missing; ${ranks.length} of ${implied > 0 ? "at least " : ""}${worldSize} ranks were analysed.`,
      `缺少 rank ${formatRanks(absent, 40)}；${implied > 0 ? "至少" : "共"} ${worldSize} 个 rank，已分析 ${ranks.length} 个。`,
    );
    notices.push(noticeOf("missing-ranks", path, said));
  }

  const nameless = members.filter(({ rankKnown }) => !rankKnown);
  const numbered = nameless.map((member, at) => {
    const rank = worldSize + at;
    return { ...member, rank, summary: { ...member.summary, rank } };
  });
  if (nameless.length > 0 && members.length > 1) {
    const said = text(
      `No rank is stated in ${fileNames(nameless)}. Such profiles are numbered in order from ${worldSize} and analysed ` +
        "each on its own. For the ranks of one job, put rank<N> in each file's name; for two runs, use whyslow compare.",
      `${fileNames(nameless)} 未标明 rank。这类数据从 ${worldSize} 起依次编号，各自单独分析。若属于同一任务，请在文件名中写上 rank<N>；若是两次运行，请使用 whyslow compare。`,
    );
    notices.push(noticeOf("unknown-rank", path, said));
  }
  return { all: [...ranks, ...numbered], ranks, worldSize, missingRanks, notices };
}
