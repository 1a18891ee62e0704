import { readProfile } from "../formats/profile.js";
import { findRanks } from "../formats/recognise.js";
import { FileError, noticeOf, type OnProgress } from "../model/errors.js";
import { text } from "../model/text.js";
import type { Samples } from "../model/warmup.js";
import { Facts } from "../rank/facts.js";
import { stepsOf } from "../rank/steps.js";
import { lossNotices } from "./loss-notices.js";

/** The step times of each rank of a profile. */
export async function readStepTimes(path: string, onProgress?: OnProgress): Promise<Samples> {
  const { sources, notices } = findRanks(path);
  const series: Samples["series"] = [];
  for (const [index, source] of sources.entries()) {
    const profile = await readProfile(source, { onProgress: (done) => onProgress?.((index + done) / sources.length) });
    const facts = new Facts(profile);
    const steps = facts.of(stepsOf);
    notices.push(...profile.notices, ...lossNotices(facts));
    if (steps.source === "none")
      notices.push(noticeOf("no-steps", source.path, text("Left out: it has no steps.", "已略去：其中没有 step。")));
    else {
      const name = sources.length > 1 ? `rank ${profile.meta.rank ?? source.rank ?? index}` : "steps";
      series.push({ name, unit: "ns", samples: steps.all.map((step) => step.durationNs) });
    }
  }
  if (series.length > 0) return { series, notices };
  throw new FileError(path, "has no steps; give the profiler a schedule, and call its step() after each iteration");
}
