// Tells prefills from decodes where no range does.
import { HostRole } from "../dialects/dialect.js";
import { GENERATING, kindFrames, STAGE_FILE } from "../dialects/engines.js";
import type { Batch, PassKind } from "../model/batch.js";
import { groupBy, largestBy } from "../model/collections.js";
import { DeviceKind, HostKind } from "../model/events.js";
import { ruleFinder } from "../model/kernel-class.js";
import { readsWeights } from "../model/kernel-family.js";
import type { StringId } from "../model/strings.js";
import { lowerBound } from "../model/table.js";
import { parseShapes } from "../model/tensors.js";
import { quantile } from "../stats/descriptive.js";
import { issueTimesOf } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { roleColumn, rowsInRole } from "./host-roles.js";
import { hostRowsNamed } from "./host-rows.js";
import { namedFamiliesOf, workName } from "./kernel-family.js";
import type { Opening } from "./passes.js";

/** Multiplying by the weights takes a decode about as long at any batch, and a prefill at least this many times that. */
const SLOWER = 1.5;
/** Of a pass's kernels, a full graph holds at least this share. */
const IN_ONE_GRAPH = 0.7;

interface Signs {
  /** The kinds that its frames, and that its kernels, are only run by. */
  framed: Set<PassKind>;
  phases: Set<PassKind>;
  /** Of the work that multiplies by weights. */
  weightsNs: number;
  weightNames: Set<StringId>;
  count: number;
  /** Kernels by the graph launch that started them. */
  graphs: Map<number, number>;
}

function placeFinder(passes: Opening[]): (timeNs: number) => number {
  const startsNs = passes.map(({ startNs }) => startNs);
  return (timeNs) => lowerBound(startsNs, timeNs + 0.5) - 1;
}

function signsOf(facts: Facts, passes: Opening[]): Signs[] {
  const { profile } = facts;
  const { device, host, strings, kernelRules } = profile;
  const placeOf = placeFinder(passes);
  const signs = passes.map(
    (): Signs => ({
      framed: new Set(),
      phases: new Set(),
      weightsNs: 0,
      weightNames: new Set(),
      count: 0,
      graphs: new Map(),
    }),
  );
  for (const [kind, frame] of Object.entries(kindFrames)) {
    // A frame may open just before its pass does, so its middle decides.
    for (const row of hostRowsNamed(facts, frame))
      signs[placeOf(host.startNs[row] + host.durationNs[row] / 2)]?.framed.add(kind as PassKind);
  }
  const onDevice = device.length > 0;
  const [events, askedNs] = onDevice ? [device, facts.whole.of(issueTimesOf)] : [host, host.startNs];
  const [families, roles] = [namedFamiliesOf(facts), roleColumn(facts)];
  const phaseOf = strings.memo(ruleFinder(kernelRules, "phase"));
  for (let row = 0; row < events.length; row++) {
    const own =
      events.kind[row] === (onDevice ? DeviceKind.Compute : HostKind.Operator) && signs[placeOf(askedNs[row])];
    if (!own) continue;
    const name = workName(profile, row);
    const phase = phaseOf(name);
    if (phase) own.phases.add(phase);
    own.count++;
    if (readsWeights(families[row])) {
      own.weightsNs += events.durationNs[row];
      own.weightNames.add(name);
    }
    const launch = device.launch[row];
    if (roles[launch] === HostRole.GraphLaunch) own.graphs.set(launch, (own.graphs.get(launch) ?? 0) + 1);
  }
  return signs;
}

function replaysWhole({ graphs, count }: Signs): boolean {
  return [...graphs.values()].some((kernels) => kernels >= IN_ONE_GRAPH * count);
}

/** Whether a pass is slower than the usual one in a way that a larger batch of decodes is not. */
function contrast(signs: Signs[]): (own: Signs) => boolean {
  const usualNs = quantile(
    signs.map(({ weightsNs }) => weightsNs),
    0.5,
  );
  const usual = signs.filter(({ weightsNs }) => weightsNs <= usualNs);
  const usualNames = new Set(usual.flatMap(({ weightNames }) => [...weightNames]));
  return (own) =>
    own.weightsNs > SLOWER * usualNs &&
    !replaysWhole(own) &&
    [...own.weightNames].some((name) => !usualNames.has(name));
}

function namedKind({ framed, phases }: Signs): PassKind | undefined {
  const kinds = framed.size > 0 ? framed : phases;
  return kinds.size > 1 ? "mixed" : [...kinds][0];
}

/** Gives a kind to the passes of a server that lack one: to all of them or, where nothing tells, to none. */
export function guessBatches(facts: Facts, passes: Opening[]): Opening[] {
  if (passes.every(({ batch, doubtful }) => batch && !doubtful)) return passes;
  const signs = signsOf(facts, passes);
  const isSlower = contrast(signs);
  if (passes[0].batch) {
    return passes.map((pass, at) => {
      const isChunk = pass.batch?.kind === "decode" && (isSlower(signs[at]) || signs[at].phases.has("prefill"));
      if (!isChunk) return pass;
      return {
        ...pass,
        batch: pass.batch?.decodeRequestCount === 1 ? { kind: "prefill", prefillRequestCount: 1 } : { kind: "mixed" },
      };
    });
  }
  const { files } = facts.profile.source;
  const stage = files.length === 1 ? STAGE_FILE.exec(files[0])?.[2] : undefined;
  const kinds = signs.map(
    (own): PassKind | undefined =>
      (stage && (stage === "DECODE" ? "decode" : "prefill")) ||
      (namedKind(own) ?? (replaysWhole(own) ? "decode" : isSlower(own) ? "prefill" : undefined)),
  );
  if (kinds.every((kind) => !kind)) return passes;
  // The others are of the kind that has no sign of its own.
  const untold = kinds.includes("decode") && !kinds.includes("prefill") && !kinds.includes("mixed") ? null : "decode";
  const isLikeDecodes = (own: Signs): boolean =>
    signs.some(
      (other, at) =>
        kinds[at] === "decode" &&
        own.weightsNs <= SLOWER * other.weightsNs &&
        replaysWhole(other) === replaysWhole(own) &&
        other.phases.size === 0,
    );
  return passes.map((pass, at) => ({
    ...pass,
    batch: { kind: kinds[at] ?? untold ?? (isLikeDecodes(signs[at]) ? "decode" : "prefill") },
  }));
}

/** The sequences and the tokens of each that a pass looks up in the largest table; undefined without shapes. */
function lookedUp(facts: Facts, passes: Opening[]): ([number, number] | undefined)[] {
  const { host, strings } = facts.profile;
  const placeOf = placeFinder(passes);
  const byPass = groupBy(rowsInRole(facts, HostRole.Embedding), (row) => placeOf(host.startNs[row]));
  return passes.map((_, at) => {
    const inputs = (byPass.get(at) ?? []).map((row) => parseShapes(strings.get(host.shapes[row])));
    const ids = largestBy(inputs, ([table]) => table?.[0] ?? 0)?.[1] ?? [];
    return ids.length === 2 ? [ids[0], ids[1]] : ids.length === 1 ? [1, ids[0]] : undefined;
  });
}

/** Gives batches to the passes of a loop in PyTorch; to none, unless it generates text. */
export function shapedBatches(facts: Facts, passes: Opening[]): Opening[] {
  if (passes.length === 0) return passes;
  const sizes = lookedUp(facts, passes);
  const placeOf = placeFinder(passes);
  const { startNs } = facts.profile.host;
  const generates =
    2 * new Set(hostRowsNamed(facts, GENERATING).map((row) => placeOf(startNs[row]))).size > passes.length;
  if (sizes.every((size) => size !== undefined)) {
    // Without a cache, a decode runs the whole sequence again, one token longer.
    const batches = sizes.map(
      ([requests, tokens], at): Batch =>
        tokens === 1 || (requests === sizes[at - 1]?.[0] && tokens === sizes[at - 1][1] + 1)
          ? {
              kind: "decode",
              decodeRequestCount: requests,
              decodeTokenCount: requests,
              ...(tokens > 1 && { uncached: true }),
            }
          : { kind: "prefill", prefillRequestCount: requests, prefillTokenCount: requests * tokens },
    );
    const decodeCount = batches.filter(({ kind }) => kind === "decode").length;
    const isLoop =
      decodeCount > 0 && (generates || (2 * decodeCount > passes.length && sizes.some(([, tokens]) => tokens > 1)));
    return isLoop ? passes.map((pass, at) => ({ ...pass, batch: batches[at] })) : passes;
  }
  if (!generates) return passes;
  const signs = signsOf(facts, passes);
  const isSlower = contrast(signs);
  const between = rowsInRole(facts, HostRole.GenerationStart).filter(
    (row) => !(startNs[row] < passes[placeOf(startNs[row])]?.endNs),
  );
  const openers = new Set(between.map((row) => placeOf(startNs[row]) + 1));
  // What comes before most passes opens no call.
  if (2 * openers.size > passes.length) openers.clear();
  const isFramed = signs.some(({ framed }) => framed.size > 0);
  const isPrefill = (at: number): boolean =>
    isFramed ? signs[at].framed.has("prefill") : openers.has(at) || isSlower(signs[at]);
  return passes.map((pass, at) => ({ ...pass, batch: { kind: isPrefill(at) ? "prefill" : "decode" } }));
}
