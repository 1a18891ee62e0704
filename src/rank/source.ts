// From an event to the line of code behind it.

import { type Code, frameCode, type Origin } from "../dialects/python.js";
import { FORWARDING_FILE, LIBRARY_WORK } from "../dialects/pytorch.js";
import { HostKind } from "../model/events.js";
import { NONE } from "../model/table.js";
import type { Facts } from "./facts.js";
import { labelsByName } from "./host-rows.js";

const MODULE = /^nn\.Module: (.+)/;

function findCallers({ profile: { host, handoffs } }: Facts): Int32Array {
  if (handoffs.length === 0) return host.parent;
  const callers = host.parent.slice();
  for (let link = 0; link < handoffs.length; link++) {
    const from = handoffs.from[link];
    const to = handoffs.to[link];
    if (host.kind[to] === HostKind.Dequeue) callers[to] = from !== NONE && from < to ? from : host.parent[to];
  }
  return callers;
}

/** `callerOf` each host row. */
export function callersColumn(facts: Facts): Int32Array {
  return facts.ofHost(findCallers);
}

/** The event around a host row. A task that came through a queue counts as within the event that queued it. */
export function callerOf(facts: Facts, row: number): number {
  const { host } = facts.profile;
  return host.kind[row] === HostKind.Dequeue ? callersColumn(facts)[row] : host.parent[row];
}

/** The Python frames around a host row, innermost first. */
function framesOf(facts: Facts, row: number): string[] {
  const { host, strings } = facts.profile;
  const frames: string[] = [];
  for (let at = row; at !== NONE; at = callerOf(facts, at)) {
    if (host.stack[at] !== 0)
      return [
        ...frames,
        ...strings
          .get(host.stack[at])
          .split(";")
          .map((frame) => frame.trim()),
      ];
    if (host.kind[at] === HostKind.Python) frames.push(strings.get(host.name[at]));
  }
  return frames;
}

/** Reads each distinct frame once. */
function frameCodesOf({ profile: { source } }: Facts): (frame: string) => Code {
  const known = new Map<string, Code>();
  return (frame) => {
    if (!known.has(frame)) known.set(frame, frameCode(frame, source.format === "xplane"));
    return known.get(frame) as Code;
  };
}

/** The code around a host row, innermost first. */
export function callersOf(facts: Facts, row: number): Code[] {
  return framesOf(facts, row).map(facts.ofHost(frameCodesOf));
}

/** Tells the host rows that a library asked for, and not the user's own code. */
export function libraryTestOf(facts: Facts): (row: number) => boolean {
  const { host, strings } = facts.profile;
  const isLibraryWork = strings.memo((name) => LIBRARY_WORK.test(name));
  return (row) => {
    for (let at = row; at !== NONE; at = callerOf(facts, at)) if (isLibraryWork(host.name[at])) return true;
    const asker = callersOf(facts, row).find(({ location }) => location && !FORWARDING_FILE.test(location));
    return asker !== undefined && asker.origin !== "own";
  };
}

/** `train.py:88` for a host row: the user's own code if any is on the stack, else a library's, else a module. */
export function sourceOf(facts: Facts, row: number): string | undefined {
  const callers = callersOf(facts, row);
  const lineIn = (wanted: Origin): string | null | undefined =>
    callers.find(({ origin, location }) => origin === wanted && location)?.location;
  return (
    lineIn("own") ??
    lineIn("library") ??
    framesOf(facts, row)
      .map((frame) => MODULE.exec(frame)?.[1])
      .find(Boolean)
  );
}

function atenFlagsOf(facts: Facts): Uint8Array {
  return labelsByName(facts, -1, (name) => name.startsWith("aten::"));
}

/** The call that the user's code made: the outermost `aten::` operator around a host row, else the row itself. */
export function userCallOf(facts: Facts, row: number): number {
  const isAten = facts.ofHost(atenFlagsOf);
  const { parent } = facts.profile.host;
  let outermost = row;
  for (let at = parent[row]; at !== NONE; at = parent[at]) if (isAten[at]) outermost = at;
  return outermost;
}

/** Whether an event around a host row passes a test. */
export function liesWithin({ profile: { host } }: Facts, row: number, test: (outer: number) => boolean): boolean {
  for (let at = host.parent[row]; at !== NONE; at = host.parent[at]) if (test(at)) return true;
  return false;
}
