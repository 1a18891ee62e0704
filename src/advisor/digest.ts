import type { Context } from "../checks/check.js";
import { mainLocation } from "../checks/evidence.js";
import { checks, insights } from "../checks/index.js";
import { recordingOptionsOf } from "../checks/recording.js";
import { outerOperatorsOf } from "../checks/schedule/operator-runs.js";
import type { Settings } from "../config/settings.js";
import { readGraphBeside } from "../formats/graph/beside.js";
import { announcePhase, announceProfile } from "../io/phases.js";
import type { Notice } from "../model/errors.js";
import { accountsIn, type Insight, type InsightId } from "../model/insights.js";
import type { Profile } from "../model/profile.js";
import { DIGEST_VERSION, type Digest } from "../model/report.js";
import { ALL_EDITS, editKey } from "../model/skeleton.js";
import { NONE } from "../model/table.js";
import { overallOf, stepSummariesOf } from "../rank/breakdown.js";
import { collectivesOf, steadyCollectivesOf } from "../rank/collectives.js";
import type { Edit } from "../rank/edit.js";
import { Facts } from "../rank/facts.js";
import { totalsOf } from "../rank/kind-totals.js";
import { causeTimesOf } from "../rank/ledger.js";
import { largeSharesOf } from "../rank/shares.js";
import { stepsOf } from "../rank/steps.js";
import { forgetHostTimes } from "../rank/work.js";
import { workloadOf } from "../rank/workload.js";
import { criticalPathOf } from "../replay/critical-path.js";
import { rankCollectivesOf } from "../replay/rank-collectives.js";
import { forgetGraph, forgetReplays } from "../replay/run-graph.js";
import { timelineFor } from "../timeline/timeline.js";
import { lossNotices } from "./loss-notices.js";
import { failureNotice, runChecks } from "./run-checks.js";
import { BY_NAME, varietyNotice } from "./variety.js";

/** From here on, the memory of what the analyses will ask for again is worth more than the time to work it out twice. */
const HUGE_PROFILE_EVENTS = 2_000_000;

/** Null, with a notice, where the part meets a fault in whyslow. */
async function guarded<T>(
  id: string,
  { profile }: Context,
  failures: Notice[],
  work: () => T,
): Promise<Awaited<T> | null> {
  try {
    return await work();
  } catch (error) {
    failures.push(failureNotice(id, profile.source.path, error));
    return null;
  }
}

async function insightsOf(context: Context, failures: Notice[]): Promise<Insight[]> {
  const { sections } = context.settings;
  const found: Insight[] = [];
  const tooVaried = varietyNotice(context.facts);
  if (tooVaried) failures.push(tooVaried);
  for (const [id, { section, source }] of Object.entries(insights)) {
    if (tooVaried && BY_NAME.includes(id as InsightId)) continue;
    const data = sections.includes(section) && (await guarded(id, context, failures, () => source(context)));
    if (data) found.push({ id, section, data } as Insight);
  }
  return found;
}

/** The source line behind most of the time in the rank's calls. */
function callLocation(facts: Facts): string | null {
  const table = facts.of(collectivesOf);
  const side = table.device.some((row) => row !== NONE) ? "device" : "host";
  const rows = facts.of(steadyCollectivesOf).map((row) => table[side][row]);
  return (
    mainLocation(
      facts,
      side,
      rows.filter((row) => row !== NONE),
    ) ?? null
  );
}

/** What the job's replay needs of a rank, with some edits in its skeleton; no findings, analyses or totals. */
export function bareDigest(facts: Facts, edits: Map<string, Edit[]>, alone = false): Digest {
  const { meta, source, notices } = facts.profile;
  const namedRank = meta.rank ?? source.rank;
  const rank = namedRank ?? 0;
  const steps = facts.of(stepsOf);
  return {
    kind: "digest",
    schemaVersion: DIGEST_VERSION,
    rankKnown: namedRank !== null,
    summary: {
      rank,
      device:
        meta.deviceName ||
        { nvidia: "NVIDIA GPU", amd: "AMD GPU", ascend: "Ascend NPU", tpu: "TPU", cpu: "CPU", other: "Accelerator" }[
          meta.vendor
        ],
      vendor: meta.vendor,
      format: source.format,
      recordedWith: facts.of(recordingOptionsOf),
      workload: facts.of(workloadOf),
      file: source.path,
      overall: facts.of(overallOf),
      stepSource: steps.source,
      steps: facts.of(stepSummariesOf),
      stepNs: steps.meanNs,
      causesNs: facts.of(causeTimesOf),
      shares: facts.of(largeSharesOf),
      unrecordedNs: steps.unrecordedNs,
      savingNs: null,
      insights: [],
      timeline: null,
    },
    advice: [],
    outcomes: [],
    notices: [...notices, ...lossNotices(facts)],
    totals: null,
    collectives: rankCollectivesOf(facts, edits, callLocation(facts), alone),
  };
}

export interface DigestOptions {
  /** Leaves out the timeline and the insights, which are most of a digest. */
  brief?: boolean;
  /** The rank will meet no other, so no finding is priced again, and its skeleton needs only their sum. */
  alone?: boolean;
}

export async function digestProfile(
  profile: Profile,
  settings: Settings,
  { brief, alone }: DigestOptions = {},
): Promise<Digest> {
  const { meta, source, notices } = profile;
  announceProfile(profile.host.length + profile.device.length);
  // Of the reader, or of the rank before.
  announcePhase("release");
  const facts = new Facts(profile);
  const graph = await readGraphBeside(source, settings.graphFileSuffix, notices);
  const context = { profile, facts, settings, graph };
  const {
    advice,
    outcomes,
    savingNs,
    edits,
    notices: failures,
  } = await runChecks(checks, context, meta.rank ?? source.rank ?? 0);
  facts.forget(outerOperatorsOf);
  forgetReplays(facts);
  if (profile.host.length >= HUGE_PROFILE_EVENTS) forgetHostTimes(facts);
  announcePhase("release");
  const bare = bareDigest(
    facts,
    alone ? new Map([...edits].filter(([key]) => key === editKey(ALL_EDITS))) : edits,
    alone,
  );
  // With this, all that needs the graph is done, and the analyses can have its memory.
  if (!brief && !(await guarded("critical-path", context, failures, () => facts.of(criticalPathOf))))
    facts.assume(criticalPathOf, null);
  forgetGraph(facts);
  announcePhase("release");
  const found = brief ? [] : await insightsOf(context, failures);
  const calls = accountsIn(found)?.rows.flatMap(({ origin }) => origin?.call ?? []);
  const timeline = brief
    ? null
    : await guarded("timeline", context, failures, () =>
        timelineFor(facts, { advice, calls, room: settings.timelineEvents }),
      );
  return {
    ...bare,
    summary: {
      ...bare.summary,
      savingNs,
      insights: found,
      timeline,
    },
    advice,
    outcomes,
    notices: [...bare.notices, ...failures],
    totals: settings.withoutTotals ? null : facts.of(totalsOf),
  };
}
