import { statSync } from "node:fs";
import { namedFilesFor, numberedAlike, type OutputFiles, outputFilesFor } from "../advisor/output-files.js";
import { wordedReport } from "../checks/wording.js";
import { advisorSheets } from "../compat/advisor-sheets.js";
import { renderTuningFile } from "../compat/tuning-file.js";
import { loadSettings, type SettingsOptions } from "../config/load.js";
import { validateUserRules } from "../config/rules.js";
import { withInputs } from "../formats/inputs/index.js";
import { STDIN } from "../formats/inputs/input.js";
import { onFile } from "../io/files.js";
import { createNumberedFile } from "../io/write.js";
import { type OnProgress, UsageError } from "../model/errors.js";
import type { Report } from "../model/report.js";
import { analyseJob } from "../run/job.js";

export { numberedAlike, type OutputFiles };

export interface AdviseOptions extends SettingsOptions {
  /** `computation` and `schedule` run that section and the overall checks. `all` by default. */
  scope?: "all" | "computation" | "schedule";
  /** An earlier profile to compare with. */
  baseline?: string;
  /** Writes every event of the profile, with the findings, to this new file for Perfetto. */
  trace?: string;
  onProgress?: OnProgress;
}

/** Analyses a profile, of one rank or many. Writes nothing but the `trace`. */
export async function advise(path: string, options: AdviseOptions = {}): Promise<Report> {
  const { scope = "all", baseline, trace, onProgress } = options;
  const { settings, run } = loadSettings(options);
  if (scope === "computation") settings.sections = ["overall", "computation"];
  // msprof-analyze counts the DataLoader as part of the schedule.
  if (scope === "schedule") settings.sections = ["overall", "schedule", "dataloader"];
  if (baseline !== undefined) {
    if (scope !== "all") throw new UsageError(`a baseline (-bp) goes with \`advisor all\`, not \`advisor ${scope}\``);
    if (baseline !== STDIN) onFile(baseline, () => statSync(baseline));
  }
  await validateUserRules(settings);
  const jobOptions = { language: run.language, workers: run.workers, onProgress };
  async function traced(report: Report, input: { path: string }): Promise<Report> {
    if (trace) await (await import("./trace.js")).writeTrace(trace, report, { path: input.path, settings });
    return report;
  }
  if (baseline === undefined || settings.disableComparison) {
    return withInputs([path], async ([input]) =>
      traced(await analyseJob(input.path, { ...settings, withoutTotals: true }, jobOptions), input),
    );
  }
  const { readRuns } = await import("../compare/runs.js");
  const { compareRuns } = await import("../compare/compare.js");
  return withInputs([baseline, path], async ([before, after]) => {
    const [base, next] = await readRuns([before, { ...after, isShown: true }], settings, jobOptions);
    // The report lists its own notices already.
    return traced({ ...next.report, comparison: { ...compareRuns(base, next), notices: base.report.notices } }, after);
  });
}

/** The names for the outputs of `advise(path, options)`. Throws if their folder cannot be written to. */
export function advisorFiles(path: string, options: AdviseOptions = {}): OutputFiles {
  return outputFilesFor(options.baseline ? [path, options.baseline] : [path], loadSettings(options).run);
}

/** As `advisorFiles`, for `whyslow <path>`: one report, named after the profile. */
export function namedFiles(path: string, options: AdviseOptions = {}): Partial<OutputFiles> {
  return namedFilesFor(options.baseline ? [path, options.baseline] : [path], loadSettings(options).run);
}

/**
 * Writes the outputs that `files` names, and returns their paths. A name that is taken gets a number. There is a
 * tuning list only if some kernel is worth tuning.
 */
export async function writeAdvice(report: Report, files: Partial<OutputFiles>): Promise<Partial<OutputFiles>> {
  const renderers = {
    report: async () => (await import("./render.js")).htmlParts(report),
    workbook: async () =>
      (await import("../render/xlsx.js")).renderWorkbook(advisorSheets(wordedReport(report)), report.language),
    tuning: () => renderTuningFile(wordedReport(report)),
  };
  const written: Partial<OutputFiles> = {};
  let names = files;
  for (const output of ["report", "workbook", "tuning"] as const) {
    const wanted = names[output];
    const content = wanted && (await renderers[output]());
    if (!wanted || !content) continue;
    written[output] = createNumberedFile(wanted, content);
    names = numberedAlike(names, wanted, written[output]);
  }
  return written;
}
