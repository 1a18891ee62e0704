// The passes of a language model, as step marks: from an engine's ranges, its frames, or the choice of each token.
import { HostRole } from "../dialects/dialect.js";
import { batchIn, GENERATING, hidesChunks, passOpeners, SCHEDULER_TURN } from "../dialects/engines.js";
import type { Batch } from "../model/batch.js";
import { groupBy, largestBy } from "../model/collections.js";
import { DeviceKind, HostKind } from "../model/events.js";
import type { TimeWindow } from "../model/finding.js";
import { attends, Family } from "../model/kernel-family.js";
import { lowerBound, NONE, rowsWhere } from "../model/table.js";
import { median } from "../stats/descriptive.js";
import { isLinkedOf, issueTimesOf } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { rowsInRole } from "./host-roles.js";
import { hostRowsNamed } from "./host-rows.js";
import { namedFamiliesOf, runsFamily, workSide } from "./kernel-family.js";
import { traceSpanOf } from "./lost-records.js";
import { guessBatches, shapedBatches } from "./pass-kinds.js";
import type { StepMark } from "./step-marks.js";

/** Running requests are not left waiting this long: the server had none, or the profiler was stopped. */
const LONGEST_GAP_NS = 1e9;
/** Fewer tokens than this do not show that a loop generates them. */
const LEAST_TOKENS = 3;

/** From where a pass opens to where the host is known to be still at work on it. */
export interface Opening extends TimeWindow {
  batch?: Batch;
  /** Its range may call a chunk of a prompt a decode. */
  doubtful?: boolean;
}

export interface Passes {
  marks: StepMark[];
  /** An engine marked them. */
  marked: boolean;
}

function windowOf({ profile: { host } }: Facts, row: number): TimeWindow {
  return { startNs: host.startNs[row], endNs: host.startNs[row] + host.durationNs[row] };
}

function outermost(facts: Facts, rows: number[]): number[] {
  let untilNs = -Infinity;
  return rows.filter((row) => {
    const { startNs, endNs } = windowOf(facts, row);
    if (startNs < untilNs) return false;
    untilNs = endNs;
    return true;
  });
}

function rangedPasses(facts: Facts): Opening[] {
  const { host, strings } = facts.profile;
  const batchOf = strings.memo(batchIn);
  const ranges = outermost(
    facts,
    hostRowsNamed(facts, { test: (name) => batchIn(name) !== null }, HostKind.Annotation),
  );
  const all = ranges.map((row) => ({
    ...windowOf(facts, row),
    batch: batchOf(host.name[row]) as Batch,
    doubtful: hidesChunks(strings.get(host.name[row])),
  }));
  // A draft model's passes belong to the pass that verifies them.
  const isVerify = ({ batch }: Opening): boolean => !!batch?.speculative && batch.decodeTokenCount === undefined;
  if (!all.some(isVerify)) return all;
  const turns = outermost(facts, hostRowsNamed(facts, SCHEDULER_TURN)).map((row) => windowOf(facts, row));
  const main = all.filter((pass) => pass.batch.kind !== "decode" || isVerify(pass));
  const turnStartsNs = turns.map(({ startNs }) => startNs);
  const turnOf = (pass: Opening): TimeWindow => {
    const turn = turns[lowerBound(turnStartsNs, pass.startNs + 0.5) - 1];
    return turn?.endNs > pass.startNs ? turn : pass;
  };
  return [...groupBy(main, turnOf)].map(([turn, [first]]) => ({ ...first, ...turn }));
}

function framedPasses(facts: Facts): Opening[] {
  const rows = passOpeners.map((opener) => hostRowsNamed(facts, opener)).find(({ length }) => length > 0) ?? [];
  return outermost(facts, rows).map((row) => windowOf(facts, row));
}

/** The pieces of work in the order in which they were asked for, and when that was. */
interface Asked {
  rows: number[];
  timesNs: number[];
}

function askedOf(facts: Facts): Asked {
  const { device, host } = facts.profile;
  const askedNs = device.length > 0 ? facts.whole.of(issueTimesOf) : host.startNs;
  const rows = rowsWhere(askedNs.length, (row) =>
    device.length > 0 ? Number.isFinite(askedNs[row]) : host.kind[row] === HostKind.Operator,
  ).sort((a, b) => askedNs[a] - askedNs[b]);
  return { rows, timesNs: rows.map((row) => askedNs[row]) };
}

/** A loop in PyTorch: each pass opens with the first look-up after a token was chosen. */
function lookedUpPasses(facts: Facts): Opening[] {
  const { host } = facts.profile;
  const choices = rowsInRole(facts, HostRole.TokenChoice);
  const lookUps = rowsInRole(facts, HostRole.Embedding);
  const openings = [...groupBy(lookUps, (row) => lowerBound(choices, row))].filter(
    ([choice]) => choice < choices.length,
  );
  // A router chooses too, so it is the last choice that ends a pass.
  return openings.map(([, [first]], at) => ({
    startNs: host.startNs[first],
    endNs: windowOf(facts, choices[(openings[at + 1]?.[0] ?? choices.length) - 1]).endNs,
  }));
}

/** A server without marks: the passes part where the host pauses longest between sampling and the next attention. */
function sampledPasses(facts: Facts): Opening[] {
  const families = namedFamiliesOf(facts);
  if (!families.includes(Family.sampling)) return [];
  const { rows, timesNs } = facts.of(askedOf);
  const passes: Opening[] = [];
  for (let at = 0, first = 0, sampled = NONE, layers = 0; at <= rows.length; at++) {
    if (at < rows.length && families[rows[at]] === Family.sampling && layers > 1) sampled = at;
    if (at < rows.length && !attends(families[rows[at]])) continue;
    layers++;
    if (sampled === NONE) continue;
    const after = Array.from({ length: at - sampled }, (_, offset) => sampled + offset + 1);
    const next = at === rows.length ? at : largestBy(after, (place) => timesNs[place] - timesNs[place - 1]);
    passes.push({ startNs: timesNs[first], endNs: timesNs[next - 1] + 1 });
    [first, sampled, layers] = [next, NONE, 1];
  }
  // A pass whose token is picked inside its graph begins and ends with one launch.
  return passes.filter(({ startNs }, at) => startNs !== passes[at + 1]?.startNs);
}

/** When each pass's work is done, on whichever side; -Infinity for one that runs no kernel. */
function doneTimes(facts: Facts, passes: Opening[]): number[] {
  const { device } = facts.profile;
  if (device.length === 0 || !facts.of(isLinkedOf)) return passes.map(({ endNs }) => endNs);
  const startsNs = passes.map(({ startNs }) => startNs);
  const issuedNs = facts.whole.of(issueTimesOf);
  const doneNs = passes.map(() => -Infinity);
  for (let row = 0; row < device.length; row++) {
    const at = lowerBound(startsNs, issuedNs[row] + 0.5) - 1;
    if (at < 0 || device.kind[row] !== DeviceKind.Compute) continue;
    // What is launched long after a pass has ended is not its work.
    const sinceNs = Math.max(doneNs[at], passes[at].endNs);
    if (issuedNs[row] - sinceNs > sinceNs - startsNs[at] && doneNs[at] > -Infinity) continue;
    doneNs[at] = Math.max(doneNs[at], passes[at].endNs, device.startNs[row] + device.durationNs[row]);
  }
  return doneNs;
}

/** A pass lasts until the next begins, unless the server waits for a request in between. Then it gets the usual tail. */
function marksOf(facts: Facts, passes: Opening[]): StepMark[] {
  const doneNs = doneTimes(facts, passes).map((ns, at) => Math.max(ns, passes[at].endNs));
  const gapsNs = passes.slice(1).map(({ startNs }, at) => Math.max(0, startNs - doneNs[at]));
  const decodes = ({ batch }: Opening): boolean => batch?.kind !== "prefill";
  const goesOn = (at: number): boolean =>
    gapsNs[at] <= doneNs[at] - passes[at].startNs ||
    (gapsNs[at] < LONGEST_GAP_NS && decodes(passes[at]) && decodes(passes[at + 1]));
  const tailNs = Math.round(median(gapsNs.filter((_, at) => goesOn(at)))) || 0;
  const { endNs: lastNs } = facts.of(traceSpanOf);
  return passes.map(({ startNs, batch }, number) => {
    const nextNs = passes[number + 1]?.startNs ?? lastNs;
    const endNs = number < gapsNs.length && goesOn(number) ? nextNs : Math.min(nextNs, doneNs[number] + tailNs);
    return { number, startNs, endNs, ...(batch && { batch }) };
  });
}

/** No marks where the job trains, or nothing shows that it runs a language model. */
export function passesOf(facts: Facts): Passes {
  const none = { marks: [], marked: false };
  if (rowsInRole(facts, HostRole.Backward, HostRole.Optimizer).length > 0) return none;
  const working = (passes: Opening[]): Opening[] => {
    const doneNs = passes.length > 0 ? doneTimes(facts, passes) : [];
    return passes.filter((_, at) => doneNs[at] > -Infinity);
  };
  for (const find of [rangedPasses, framedPasses]) {
    const passes = working(find(facts));
    if (passes.length > 0) return { marks: marksOf(facts, guessBatches(facts, passes)), marked: true };
  }
  const onDevice = workSide(facts.profile) === "device";
  const pagesCache = runsFamily(facts, "cache-write");
  const sampled =
    pagesCache || (onDevice && hostRowsNamed(facts, GENERATING).length > 0) ? working(sampledPasses(facts)) : [];
  const lookedUp = working(lookedUpPasses(facts));
  // A compiled loop has its look-ups inside a graph.
  const bySampling = sampled.length >= LEAST_TOKENS && (pagesCache || sampled.length > 2 * lookedUp.length);
  const found = bySampling ? guessBatches(facts, sampled) : shapedBatches(facts, lookedUp);
  return found.length >= LEAST_TOKENS && found.some(({ batch }) => batch)
    ? { marks: marksOf(facts, found), marked: false }
    : none;
}
