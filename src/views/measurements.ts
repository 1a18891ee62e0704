// How the gate and the history name and word their measurements.
import type { Unit } from "../model/blocks.js";
import { groupBy } from "../model/collections.js";
import { type Notice, noticeLine } from "../model/errors.js";
import { formatNumber } from "../model/format.js";
import { type Text, text } from "../model/text.js";
import { formatValue } from "./cells.js";

export const SUMMARY_ROWS = 15;
export const MAX_TABLE_ROWS = 2000;
const MAX_NOTICES = 10;

/** In the order that they are listed. */
export const VERDICTS = {
  regressed: text("regressed", "退化"),
  inconclusive: text("inconclusive", "无法判定"),
  improved: text("improved", "改善"),
  removed: text("[REMOVED]", "[已移除]"),
  new: text("[NEW]", "[新增]"),
  unjudged: text("not judged", "未判定"),
  changed: text("changed", "变化"),
  unchanged: text("unchanged", "无变化"),
};

/** A name that fits this is not cut by a terminal of 80 columns. */
const SHORT_NAME = 24;
/** Leaving out less than this gains too little. */
const LEAST_LEFT_OUT = 8;
const WORD_START = /(?<=[./:, ([_#&-])(?![./:, ([_#&-])|(?<=[a-z])(?=[A-Z])/;

export function firstNotices(notices: Notice[]): Text[] {
  return notices.slice(0, MAX_NOTICES).map(noticeLine);
}

export function amountOf(value: number, unit: string): string {
  if (unit === "ns" || unit === "bytes") return formatValue(value, unit);
  if (unit === "") return formatNumber(value);
  const power = Math.max(0, Math.min(4, Math.floor(Math.log10(value) / 3)));
  const [digits, multiple] = [formatNumber(value / 1000 ** power), ["", "k", "M", "G", "T"][power]];
  return unit === "B/s" ? `${digits} ${multiple}${unit}` : `${digits}${multiple} ${unit}`;
}

export function axisUnitOf(unit: string): Unit {
  return unit === "ns" || unit === "bytes" ? unit : "number";
}

export function percent(share: number): string {
  if (Math.abs(share) < 5e-4) return "0.0%";
  return `${share > 0 ? "+" : ""}${Math.abs(share) < 10 ? (share * 100).toFixed(1) : formatNumber(share * 100)}%`;
}

/** A time goes without saying, and a plain metric is its own benchmark. */
export function measurementName(benchmark: string, metric: string): string {
  return metric === "time" || metric === benchmark ? benchmark : `${benchmark}: ${metric}`;
}

/** Long names without the stretches that they share, so that the part that differs is not cut off. */
export function shortNames(names: string[]): (name: string) => string {
  const short = new Map<string, string>();
  function shorten(alike: string[][], from: number, start: string): void {
    const [words] = alike;
    if (alike.length === 1) return void short.set(words.join(""), start + words.slice(from).join(""));
    let to = from;
    while (to < words.length && alike.every((other) => other[to] === words[to])) to++;
    // The word at which these names parted from the others stays.
    const kept = from === 0 || from === to ? "" : words[from];
    const shared = words.slice(from, to).join("");
    const shown = shared.length - kept.length >= LEAST_LEFT_OUT ? `${kept}…` : shared;
    for (const group of groupBy(alike, (other) => other[to]).values()) shorten(group, to, start + shown);
  }
  const distinct = [...new Set(names)];
  if (distinct.some((name) => name.length > SHORT_NAME))
    shorten(
      distinct.map((name) => name.split(WORD_START)),
      0,
      "",
    );
  return (name) => (name.length > SHORT_NAME ? (short.get(name) ?? name) : name);
}
