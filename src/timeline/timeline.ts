import { HostKind } from "../model/events.js";
import type { Advice, TimeWindow } from "../model/finding.js";
import { NONE } from "../model/table.js";
import { DIGEST_EVENTS, type Timeline, WINDOWS_PER_FINDING, withMargin } from "../model/timeline.js";
import { launcherOf } from "../rank/device-steps.js";
import type { Facts } from "../rank/facts.js";
import { unionOfWindows } from "../rank/intervals.js";
import { traceSpanOf } from "../rank/lost-records.js";
import { lengthNs, stepsOf, typicalStepOf } from "../rank/steps.js";
import { type Omitted, omittedOf } from "./density.js";
import { pathPieces } from "./path.js";
import { type BudgetedWindow, longestRows, rowRange, rowsFilling } from "./rows.js";
import { sliceKindsOf, TrackBuilder } from "./tracks.js";

const MAX_EVIDENCE_WINDOWS = 60;
/** Python frames nest so deeply that they would crowd out the operators. */
const PYTHON_WEIGHT = 1 / 16;
/** A name weighs about as much as this many events. */
const EVENTS_PER_NAME = 3;
const MIN_NAME_CHARACTERS = 600_000;

/** What a timeline is to hold, besides a typical step. */
export interface Wanted {
  advice: readonly Advice[];
  /** Single events, each by its start and end. */
  calls?: readonly TimeWindow[];
  /** A profile with no more events than this is kept whole. */
  room?: number;
}

/** Windows are held whole while `budget` lasts, each finding's worst before any finding's second. */
function evidenceWindows(
  { profile: { host, device } }: Facts,
  advice: readonly Advice[],
  budget: number,
): BudgetedWindow[] {
  const windows = Array.from({ length: WINDOWS_PER_FINDING }, (_, place) =>
    advice.flatMap(({ evidence }) => evidence.windows?.[place] ?? []),
  )
    .flat()
    .slice(0, MAX_EVIDENCE_WINDOWS);
  const share = Math.ceil(budget / 2 / windows.length);
  let left = budget;
  return windows.flatMap((window) => {
    const count = Math.max(...[host, device].map((events) => rowRange(events, window)).map(([from, to]) => to - from));
    const around = { ...withMargin(window), budget: share };
    if (count > left) return [around];
    left -= count;
    return [around, { ...window, budget: Infinity }];
  });
}

/** What is launched within a window runs later, perhaps outside it. */
function launchedWithin({ profile }: Facts, windows: TimeWindow[]): number[] {
  const isWithin = new Uint8Array(profile.host.length);
  for (const window of windows) isWithin.fill(1, ...rowRange(profile.host, window));
  const rows: number[] = [];
  for (let row = 0; windows.length > 0 && row < profile.device.length; row++) {
    const launcher = launcherOf(profile, row);
    if (launcher !== NONE && isWithin[launcher]) rows.push(row);
  }
  return rows;
}

function thinningsOf(): Map<string, unknown> {
  return new Map();
}

/** The GPUs of one process have one host, and mostly want the same of it. `key` holds all else that `work` depends on. */
function sharedByGpus<T>(facts: Facts, key: string, work: () => T): T {
  const known = facts.ofHost(thinningsOf);
  if (!known.has(key)) known.set(key, work());
  return known.get(key) as T;
}

/** Each row once. */
function ascending(rows: number[]): Uint32Array {
  return Uint32Array.from(new Set(rows)).sort();
}

/** Keeps the longest events of the steps and of the evidence, and the rest as density. */
function addThinned(
  facts: Facts,
  builder: TrackBuilder,
  [span, step, otherSide]: TimeWindow[],
  { advice, calls = [], room }: Required<Wanted>,
): Pick<Timeline, "windows" | "shownCount"> {
  const { host, device, strings } = facts.profile;
  const budget = Math.max(6000, Math.round(room / 16));
  const evidence = evidenceWindows(facts, advice, budget);
  const detailed = [{ ...step, budget }, { ...otherSide, budget: budget / 2 }, ...evidence];
  const wanted = [...detailed, { ...span, budget: Math.round(budget / 16) }];
  const launched = launchedWithin(
    facts,
    evidence.filter((window) => window.budget === Infinity),
  );
  const longestOnHost = sharedByGpus(facts, `longest ${JSON.stringify(wanted)}`, () =>
    longestRows(host, wanted, (row) => host.durationNs[row] * (host.kind[row] === HostKind.Python ? PYTHON_WEIGHT : 1)),
  );
  const kept = {
    host: ascending([...longestOnHost, ...rowsFilling(host, calls)]),
    device: ascending([...longestRows(device, wanted), ...rowsFilling(device, calls), ...launched.slice(0, budget)]),
  };
  const windows = unionOfWindows(detailed);
  const extent = { windows, spanNs: lengthNs(span), nameCount: strings.size };
  for (const side of ["host", "device"] as const) {
    const track = side === "host" ? host.thread : device.stream;
    const thinning = {
      events: facts.profile[side],
      track,
      trackCount: facts.profile[side === "host" ? "threads" : "streams"].length,
      kinds: sliceKindsOf[side],
      keptRows: kept[side],
      inSequence: side === "device",
    };
    builder.add(side, kept[side]);
    const thin = (): Omitted => omittedOf(thinning, extent, budget / 3);
    const omitted =
      side === "host" ? sharedByGpus(facts, `omitted ${JSON.stringify(wanted)} ${kept.host}`, thin) : thin();
    builder.addOmitted(side, omitted, budget / 3);
  }
  return {
    windows: Array.from(windows.startNs, (startNs, i) => ({ startNs, endNs: windows.endNs[i] })),
    shownCount: kept.host.length + kept.device.length,
  };
}

/** All events if there is room for them; null for a profile of summaries alone. */
export function timelineFor(facts: Facts, { advice, calls = [], room = DIGEST_EVENTS }: Wanted): Timeline | null {
  const { host, device, strings } = facts.profile;
  const eventCount = host.length + device.length;
  if (eventCount === 0) return null;
  const span = facts.whole.of(traceSpanOf);
  const typical = facts.of(typicalStepOf);
  const onHost = { startNs: typical.startNs, endNs: typical.endNs };
  // The device may trail the host by many steps, so the step has a window on each.
  const [step, otherSide] = facts.of(stepsOf).pace === "host" ? [onHost, typical.device] : [typical.device, onHost];
  const isWhole = eventCount <= room && strings.size <= Math.max(2 * DIGEST_EVENTS, room / EVENTS_PER_NAME);

  const builder = new TrackBuilder(facts);
  if (isWhole) for (const side of ["host", "device"] as const) builder.add(side);
  const held = isWhole
    ? { windows: [span], shownCount: eventCount }
    : addThinned(facts, builder, [span, step, otherSide], { advice, calls, room });
  const criticalPath = pathPieces(facts, isWhole ? span : step, builder, Math.max(2000, Math.round(room / 70)));
  return { span, step, eventCount, ...held, criticalPath, ...builder.build(Math.max(MIN_NAME_CHARACTERS, 4 * room)) };
}
