// A function or range that a finding blames: its figures, its words, and the run without it.

import { type Code, passesOn } from "../dialects/python.js";
import type { TableBlock } from "../model/blocks.js";
import { formatNs, quoted } from "../model/format.js";
import { type Listing, listing, tableOf } from "../model/listing.js";
import { type Text, text } from "../model/text.js";
import type { Shrink } from "../rank/edit.js";
import type { Facts } from "../rank/facts.js";
import { coveredNs, type Intervals, totalNs, unionOfRows } from "../rank/intervals.js";
import { type Owner, ownersWithin, partsOf } from "../rank/owners.js";
import { tracerNs } from "../rank/profiler-cost.js";
import { callersOf, sourceOf } from "../rank/source.js";
import { perStep, sourceColumn, worstRows } from "./evidence.js";
import { shrinkBy } from "./worth.js";

interface Place {
  name: string;
  /** `train.py:16`; null for a built-in function or a range. */
  location: string | null;
}

export interface Culprit extends Place {
  /** The user's, and not a library's. */
  isOwn: boolean;
  /** Per step. */
  timeNs: number;
  /** The nearest functions of the user's own that lead to it, innermost first. */
  callers: Place[];
  /** What it calls, per step. */
  parts: Listing<Place & { count: number; timeNs: number }>;
}

export interface Blamed {
  figures: Culprit;
  /** The deepest line of the user's own. */
  location?: string;
}

const MOST_CALLERS = 2;
const LISTED_PARTS = 8;

export function blame(facts: Facts, { name, location, origin }: Code, owner: Pick<Owner, "rows" | "time">): Blamed {
  const [worst] = worstRows(facts.profile.host, owner.rows, 1);
  const timeNs = totalNs(owner.time);
  const callers = callersOf(facts, worst).filter(
    (caller) => caller.origin === "own" && caller.location !== location && !passesOn(caller),
  );
  return {
    figures: {
      name,
      location,
      isOwn: origin === "own",
      timeNs: Math.round(perStep(facts, timeNs)),
      callers: callers.slice(0, MOST_CALLERS).map((caller) => ({ name: caller.name, location: caller.location })),
      parts: listing(partsOf(facts, { ...owner, timeNs }), LISTED_PARTS, ({ code, count, timeNs }) => ({
        name: code.name,
        location: code.location,
        count: perStep(facts, count),
        timeNs: perStep(facts, timeNs),
      })),
    },
    location: sourceOf(facts, worst),
  };
}

/** The code, other than a framework's, in which at least half of some calls' time goes by. */
export function culpritWithin(facts: Facts, rows: number[]): Blamed | undefined {
  const [chief] = ownersWithin(facts, rows);
  const explains = chief && 2 * chief.timeNs >= totalNs(unionOfRows(facts.profile.host, rows));
  return explains && chief.code && chief.code.origin !== "framework" ? blame(facts, chief.code, chief) : undefined;
}

/** Some calls lose their part of a time, but for what the tracer added, `tracerFactor` times over. */
export function without(facts: Facts, rows: number[], time: Intervals, tracerFactor = 1): Shrink {
  const { host } = facts.profile;
  return shrinkBy(host, rows, (row) => {
    const [fromNs, toNs] = [host.startNs[row], host.startNs[row] + host.durationNs[row]];
    return coveredNs(time, fromNs, toNs) - tracerFactor * tracerNs(facts, fromNs, toNs);
  });
}

/** The tracer's cost is taken from the cheapest calls. Others may cost this many times as much. */
export const DEAR_TRACER = 2;

function placeText({ name, location }: Place): string {
  return location ? `${quoted(name)} (${location})` : quoted(name);
}

/** For a title. A name such as `save` or `get` says little without the user's function that calls it. */
export function culpritName({ name, isOwn, callers: [caller] }: Culprit): Text {
  const own = quoted(name);
  if (isOwn || !caller || caller.name === "<module>") return text(own, own);
  return text(`${own} in ${quoted(caller.name)}`, `${quoted(caller.name)} 中的 ${own}`);
}

export function culpritSentence(culprit: Culprit): Text {
  const [place, time, callers] = [placeText(culprit), formatNs(culprit.timeNs), culprit.callers.map(placeText)];
  return callers.length === 0
    ? text(`${time} goes to ${place}.`, `${time} 花在 ${place} 中。`)
    : text(
        `${time} goes to ${place}, called from ${callers.join(" in ")}.`,
        `${time} 花在 ${place} 中，调用方为 ${callers.join(" ← ")}。`,
      );
}

export function partsTable(culprit: Culprit | null | undefined): TableBlock[] {
  if (!culprit) return [];
  const columns = { name: text("Name", "名称"), count: text("Calls", "次数"), timeNs: text("Time", "耗时") };
  return tableOf(culprit.parts, { ...columns, ...sourceColumn }, text(`In ${culprit.name}`, `${culprit.name} 内部`));
}

export function askForStacks(isJax: boolean): Text {
  const option = isJax ? "`python_tracer_level=1`" : "`with_stack=True`";
  return text(`Record with ${option} to see which function it is.`, `用 ${option} 采集即可看到是哪个函数。`);
}
