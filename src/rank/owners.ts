// Which function or range explains some of the host's time. The calls of the main thread are followed from the outside
// in, past all that runs the model, to the code that does something else.

import { HostRole } from "../dialects/dialect.js";
import { type Code, type Origin, passesOn } from "../dialects/python.js";
import { groupBy } from "../model/collections.js";
import { HostKind } from "../model/events.js";
import { lowerBoundNear, NONE } from "../model/table.js";
import { sum } from "../stats/descriptive.js";
import type { Facts } from "./facts.js";
import { codeOf } from "./host-code.js";
import { timeInRole } from "./host-roles.js";
import { coveredNs, type Intervals, intersect, subtract, totalNs, unionOfRows, unite } from "./intervals.js";
import { stepsOf } from "./steps.js";
import { threadRolesOf } from "./thread-roles.js";
import { inclusiveWorkOf, workOf } from "./work.js";

export interface Owner {
  /** Null where the time lies in no event but the step. */
  code: Code | null;
  /** Its calls, in order of time. */
  rows: number[];
  /** It does none of the model's work, and owns all in its calls. Otherwise it owns what the code within leaves. */
  isAside: boolean;
  time: Intervals;
  timeNs: number;
}

/** The calls of one function from one place. */
interface Calls {
  rows: number[];
  timeNs: number;
  inner?: Calls[];
}

/** Calls with less than this share of the steps are not looked into. */
const LEAST_SHARE = 0.01;
/** The functions within explain a caller's time if each has this share of the steps, and together `MOST` of that time. */
const NOTABLE_SHARE = 0.05;
const MOST = 0.8;
/** Code is aside from the model while the work that it asks for stays under this share of its time. */
const MOST_WORK = 0.25;
const MAX_DEPTH = 300;

/** Visits the events directly within one, or a thread's outermost, and skips all that is nested in them. */
export function forEachChild(
  { profile: { host } }: Facts,
  outer: number,
  thread: number,
  visit: (row: number) => void,
): void {
  const { startNs, durationNs, parent, thread: threads, length } = host;
  const endNs = outer === NONE ? Infinity : startNs[outer] + durationNs[outer];
  for (let row = outer + 1; row < length && startNs[row] < endNs; row++) {
    if (parent[row] !== outer || threads[row] !== thread) continue;
    visit(row);
    const untilNs = startNs[row] + durationNs[row];
    if (!(startNs[row + 1] < untilNs)) continue;
    const last = lowerBoundNear(startNs, untilNs, row + 1) - 1;
    // A step begins within the profiler's own call, and is its neighbour all the same.
    let at = last;
    while (threads[at] !== thread) at--;
    while (at > row) at = parent[at];
    if (at === row) row = last;
  }
}

function keyOf(code: Code | null): string {
  return code ? `${code.location} ${code.name}` : "";
}

/** An event that outlasts its step is the step's neighbour, and both claim the time in which they overlap. */
function disjoint(owners: Owner[]): Owner[] {
  let taken: Intervals | undefined;
  return owners.flatMap((owner) => {
    const time = taken ? subtract(owner.time, taken) : owner.time;
    taken = taken ? unite(taken, time) : time;
    return time.length > 0 ? { ...owner, time, timeNs: totalNs(time) } : [];
  });
}

class Search {
  private readonly stepsNs: number;
  private readonly owners: Owner[] = [];

  constructor(
    private readonly facts: Facts,
    private readonly time: Intervals,
    private readonly thread: number,
    /** Whether any of the calls may run the model. */
    private readonly amidModel: boolean,
  ) {
    const { steady, meanNs } = facts.of(stepsOf);
    this.stepsNs = steady.length * meanNs;
  }

  from(rows: number[]): Owner[] {
    this.explain({ rows, timeNs: totalNs(this.time) }, 0);
    const overlap = sum(this.owners.map(({ timeNs }) => timeNs)) > totalNs(this.time);
    return [
      ...groupBy(overlap ? disjoint(this.owners) : this.owners, ({ code, isAside }) => isAside + keyOf(code)).values(),
    ]
      .map((same) => ({
        ...same[0],
        rows: same.flatMap(({ rows }) => rows).sort((a, b) => a - b),
        time: same.map(({ time }) => time).reduce(unite),
        timeNs: sum(same.map(({ timeNs }) => timeNs)),
      }))
      .sort((a, b) => b.timeNs - a.timeNs);
  }

  private codeAt(row: number): Code | null {
    return row === NONE || this.facts.profile.host.kind[row] === HostKind.Step ? null : codeOf(this.facts, row);
  }

  /** Those with enough of the time, largest first. */
  innerOf(calls: Calls): Calls[] {
    if (calls.inner) return calls.inner;
    const { startNs, durationNs } = this.facts.profile.host;
    const byCode = new Map<Code | null, Calls>();
    for (const outer of calls.rows) {
      forEachChild(this.facts, outer, this.thread, (row) => {
        const timeNs = coveredNs(this.time, startNs[row], startNs[row] + durationNs[row]);
        if (timeNs === 0) return;
        const code = this.codeAt(row);
        const inner = byCode.get(code) ?? { rows: [], timeNs: 0 };
        if (inner.rows.push(row) === 1) byCode.set(code, inner);
        inner.timeNs += timeNs;
      });
    }
    // The names of built-in methods hold an address, and those of modules a number. A generator resumes at any line.
    const resumes = this.codeAt(calls.rows[0])?.name === "next";
    calls.inner = [...groupBy(byCode, ([code]) => (resumes ? keyOf(code).replace(/:\d+ /, " ") : keyOf(code))).values()]
      .map((same) => ({
        rows: same.length === 1 ? same[0][1].rows : same.flatMap(([, { rows }]) => rows).sort((a, b) => a - b),
        timeNs: sum(same.map(([, { timeNs }]) => timeNs)),
      }))
      .filter(({ timeNs }) => timeNs >= LEAST_SHARE * this.stepsNs)
      .sort((a, b) => b.timeNs - a.timeNs);
    return calls.inner;
  }

  private workNs({ rows }: Calls): number {
    const workNs = this.facts.of(inclusiveWorkOf);
    return rows.reduce((ns, row) => ns + workNs[row], 0);
  }

  private isAside(calls: Calls): boolean {
    const { facts } = this;
    if (!this.codeAt(calls.rows[0])) return false;
    if (!this.amidModel) return true;
    const workNs = this.workNs(calls);
    if (workNs > MOST_WORK * calls.timeNs || 2 * workNs > facts.of(workOf).totalNs) return false;
    if (intersect(unionOfRows(facts.profile.host, calls.rows), facts.of(modelTimeOf)).length > 0) return false;
    // A framework that is slow to launch a kernel runs the model all the same.
    for (let [at] = this.innerOf(calls); at && 2 * at.timeNs > calls.timeNs; [at] = this.innerOf(at)) {
      if (this.codeAt(at.rows[0])?.origin === "framework" && this.workNs(at) > 0) return false;
    }
    return true;
  }

  /** The user's own functions that are nearest within some calls. */
  private ownWithin(calls: Calls, depth: number): Calls[] {
    const leastNs = Math.min(NOTABLE_SHARE * this.stepsNs, MOST * calls.timeNs);
    return this.innerOf(calls).flatMap((inner) => {
      if (inner.timeNs < leastNs || depth > MAX_DEPTH) return [];
      const code = this.codeAt(inner.rows[0]);
      return code?.origin === "own" && code.location && !passesOn(code) ? inner : this.ownWithin(inner, depth + 1);
    });
  }

  /** The calls within that name the time of some calls better than they do themselves. */
  private betterThan(calls: Calls, code: Code, depth: number): Calls[] {
    const own = this.ownWithin(calls, depth);
    if (sum(own.map(({ timeNs }) => timeNs)) >= MOST * calls.timeNs) return own;
    // A library's dataset may do no more than call the function that prepares a sample.
    const mayWrap = code.origin === "library" && code.name === "__getitem__";
    if (code.origin !== "framework" && !passesOn(code) && !mayWrap) return [];
    const telling: Origin[] =
      code.origin === "framework" || mayWrap ? ["own", "library"] : ["own", "library", "python"];
    const [chief] = this.innerOf(calls);
    let named = chief;
    while (named?.timeNs >= MOST * calls.timeNs) {
      const inner = this.codeAt(named.rows[0]);
      if (inner && !passesOn(inner) && telling.includes(inner.origin)) return [named];
      [named] = this.innerOf(named);
    }
    return [];
  }

  private explain(calls: Calls, depth: number): void {
    const { host } = this.facts.profile;
    const [first] = calls.rows;
    const code = this.codeAt(first);
    const isAside = this.isAside(calls);
    const inner = depth > MAX_DEPTH ? [] : code && isAside ? this.betterThan(calls, code, depth) : this.innerOf(calls);
    for (const one of inner) this.explain(one, depth + 1);
    const all = first === NONE ? this.time : intersect(this.time, unionOfRows(host, calls.rows));
    const time = inner.reduce((rest, { rows }) => subtract(rest, unionOfRows(host, rows)), all);
    if (time.length === 0) return;
    // What a step does outside all calls, the function with the loop does.
    const loop = first !== NONE && !code ? host.parent[first] : NONE;
    this.owners.push({
      code: code ?? this.codeAt(loop),
      rows: calls.rows,
      isAside: isAside && inner.length === 0,
      time,
      timeNs: totalNs(time),
    });
  }
}

/** When the model runs on threads of its own, or in ranges that need not hold its work. */
function modelTimeOf(facts: Facts): Intervals {
  return timeInRole(facts, HostRole.Backward, HostRole.Optimizer, HostRole.Program);
}

/** Shares some time among its owners, largest first. */
export function ownersOf(facts: Facts, time: Intervals): Owner[] {
  return time.length === 0 ? [] : new Search(facts, time, facts.whole.of(threadRolesOf).main, true).from([NONE]);
}

/** The owners of the time in some calls, which are in order of time and run no model. */
export function ownersWithin(facts: Facts, rows: number[]): Owner[] {
  const { host } = facts.profile;
  const thread = host.thread[rows[0]];
  const own = rows.filter((row) => host.thread[row] === thread);
  return new Search(facts, unionOfRows(host, own), thread, false).from(own);
}

/** The calls that an owner's time goes to, past any wrappers. */
export function partsOf(
  facts: Facts,
  { rows, time, timeNs }: Pick<Owner, "rows" | "time" | "timeNs">,
): { code: Code; count: number; timeNs: number }[] {
  const search = new Search(facts, time, facts.profile.host.thread[rows[0]], false);
  let parts = search.innerOf({ rows, timeNs });
  while (parts.length === 1 && passesOn(codeOf(facts, parts[0].rows[0])) && search.innerOf(parts[0]).length > 0) {
    parts = search.innerOf(parts[0]);
  }
  return parts.map((part) => ({ code: codeOf(facts, part.rows[0]), count: part.rows.length, timeNs: part.timeNs }));
}
