// The ranks in a trace that SGLang or TraceLens merged from several, and how a source names one of them.
import { noticeOf } from "../../model/errors.js";
import type { Gpu, Profile, RankSource } from "../../model/profile.js";
import { text } from "../../model/text.js";
import type { Candidate } from "../candidate.js";
import { outlineOf } from "./outline.js";

/** SGLang puts a label before each process id: `[TP01-DP00] 1234`. */
const LABELLED = /"pid"\s*:\s*"(\[TP\d{1,6}(?:-[DPE]P\d{1,6}){0,3}\]) /g;
/** TraceLens adds this to each event's arguments. PyTorch's own, on collectives, is spelt `Rank`. */
const RANKED = /"rank"\s*:\s*(\d{1,6})\s*[,}]/g;
/** The longest that a match can be, with room for spaces. */
const OVERLAP_BYTES = 256;

export const gpuPart = (gpu: number): string => `GPU ${gpu}`;

/** The GPUs of a process stand in for ranks if a source names one. Else the busiest, which is the first, is its rank. */
export function describeGpu({ meta, source, notices }: Profile, gpus: Gpu[], isNamed: boolean): void {
  if (isNamed) Object.assign(meta, { rank: source.rank ?? 0, groups: undefined, worldSize: undefined });
  const numbers = gpus.map(({ number }) => number).sort((a, b) => a - b);
  const { en, cn } = isNamed
    ? text(
        `They are shown as ranks 0 to ${gpus.length - 1}, each with the same host.`,
        `它们显示为 rank 0 至 ${gpus.length - 1}，共用同一个主机。`,
      )
    : text(
        `Only the busiest, GPU ${gpus[0].number}, is shown here; the advisor shows each when it is given one process's trace.`,
        `这里只显示最忙的 GPU ${gpus[0].number}；单独给出一个进程的 trace 时，advisor 会逐一显示。`,
      );
  const said = text(
    `One process drives GPUs ${numbers.join(", ")}. ${en}`,
    `一个进程使用了 GPU ${numbers.join("、")}。${cn}`,
  );
  notices.push(noticeOf(isNamed ? "several-devices" : "other-recordings", source.path, said));
}

/** What a source's events have in common: one of these, or none for a whole file. */
export function parsePart({ part = "" }: RankSource): { label?: string; rank?: number } {
  const [kind, number] = part.split(" ");
  if (kind === "rank") return { rank: Number(number) };
  return part.startsWith("[") ? { label: part } : {};
}

/** Ranks follow one another, so this reads the whole file. */
function valuesIn(file: Candidate, pattern: RegExp): string[] {
  const values = new Set<string>();
  let seen = "";
  for (const chunk of file.chunks()) {
    seen = seen.slice(-OVERLAP_BYTES) + Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString("latin1");
    for (const match of seen.matchAll(pattern)) values.add(match[1]);
  }
  return [...values];
}

/** SGLang counts TP ranks through each pipeline stage, and stages through each replica. */
function labelledRanks(labels: string[]): { rank: number; part: string }[] {
  const index = (label: string, kind: string): number => Number(new RegExp(`${kind}(\\d+)`).exec(label)?.[1] ?? 0);
  const differIn = (...kinds: string[]): boolean =>
    new Set(labels.map((label) => String(kinds.map((kind) => index(label, kind))))).size === labels.length;
  if (differIn("TP")) return labels.map((part) => ({ rank: index(part, "TP"), part }));
  // With data-parallel attention, DP only divides the TP ranks.
  const order = differIn("PP", "TP") ? ["PP", "TP"] : ["DP", "PP", "TP"];
  return labels
    .sort((a, b) => order.reduce((sign, kind) => sign || index(a, kind) - index(b, kind), 0))
    .map((part, rank) => ({ rank, part }));
}

/** None for an ordinary trace, which its first events tell. */
export function mergedRanks(file: Candidate): RankSource[] {
  const { items } = file.of(outlineOf);
  const marks = (pattern: RegExp): boolean => items.slice(-1).some((event) => event.search(pattern) >= 0);
  const parts = marks(LABELLED)
    ? labelledRanks(valuesIn(file, LABELLED))
    : marks(RANKED)
      ? valuesIn(file, RANKED).map((rank) => ({ rank: Number(rank), part: `rank ${rank}` }))
      : [];
  const { path } = file;
  if (parts.length < 2) return [];
  return parts.sort((a, b) => a.rank - b.rank).map((part) => ({ format: "kineto", path, files: [path], ...part }));
}
