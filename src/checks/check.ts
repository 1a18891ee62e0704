import type { Settings } from "../config/settings.js";
import type { Job } from "../job/job.js";
import type { JobEdit } from "../job/replay.js";
import type { Block } from "../model/blocks.js";
import { ONLY_VARIANT, type Priority, type Section, type Skip, type TimeWindow } from "../model/finding.js";
import type { Analyses, InsightId } from "../model/insights.js";
import type { OperatorGraph } from "../model/operator-graph.js";
import type { Framework, Profile } from "../model/profile.js";
import type { SavingBasis, TradeOff } from "../model/saving.js";
import type { Text } from "../model/text.js";
import type { Workload } from "../model/workload.js";
import type { Edit } from "../rank/edit.js";
import type { Facts } from "../rank/facts.js";

/** What a check of one rank sees. */
export interface Context {
  profile: Profile;
  facts: Facts;
  settings: Settings;
  /** The operator graph that was dumped beside the profile, if any. */
  graph: OperatorGraph | null;
}

/** What a check across ranks sees. */
export interface JobContext {
  job: Job;
  settings: Settings;
}

/** Data that a check cannot do without. Returns why it is missing and how to record it, or null if it is there. */
export type Need<Seen = Context> = (context: Seen) => Skip | null;

export interface Observed<Figures> {
  /** Plain JSON, with units in its names and no wording. The workbook lists `count` and `timeNs`. */
  figures: Figures;
  /** Where to look in the timeline, worst first. */
  windows?: TimeWindow[];
  /** The source line or module at fault: `train.py:88`. */
  location?: string;
}

/** What a check found. The advisor prices its edit, and ranks it. */
export interface Problem<Figures = object, Variant extends string = string> {
  /** Which of the check's fixes applies. A check with one leaves it out. */
  variant?: Variant;
  /** Tells apart several problems of one variant, such as an optimizer's name. Ranks share a finding if both agree. */
  subject?: string;
  /** Documentation to read. */
  links?: string[];
  evidence: Observed<Figures>;
  /** The run as it would be after the fix. Leave it out where no honest edit exists. */
  edit?: Edit;
  /** The same for a check of the job. */
  jobEdit?: JobEdit;
  /** For a saving that takes more than one replay to work out. It goes before that of an edit. */
  savingNs?: number | null;
  /** Where the edit rests on a factor or a guess: its cautious and hopeful forms, which give the saving's range. */
  cautious?: Edit;
  hopeful?: Edit;
  /** The fix spares the host operators or launches, which the profiler slows. It must win without that too. */
  sparesOperators?: boolean;
  /** What such forms win, for a check that works that out itself. */
  formsNs?: number[];
  /** By default "assumed" where there are such forms, and else "replayed". */
  basis?: SavingBasis;
  /** What the fix costs. Its saving then stays out of the total. */
  tradeOff?: TradeOff;
  /** The kind of step that it concerns. By default, the one that its edit alone shortens. */
  stepKind?: string;
  /** The problem is dropped if its edit wins back less than this share of the step. */
  minSavingShare?: number;
  /** Short of that share it stays, without a saving: the fix goes further than the edit can show. */
  staysUnpriced?: boolean;
  /** No finding of this rank, whose waits for the others hide it. Its edit counts in the job's saving if another has it. */
  hidden?: boolean;
  /** Counts only where there is no saving. Low by default. */
  priority?: Priority;
  /** For a check across ranks: the rank that the evidence is from, and all that have the problem. */
  rank?: number | null;
  ranks?: number[];
}

export interface Wording {
  title: Text;
  fix: Text;
  /** Code to copy. */
  code?: string;
  /** What was measured, in a sentence or two. */
  summary: Text;
  blocks?: Block[];
}

/** What wording may use besides the figures. */
export interface Circumstances<Variant> {
  variant: Variant;
  /** What the job is: a fix names only what this shows. In `run`, it is `workloadFor(context)`. */
  workload: Workload;
  stepNs: number;
  /** "12 ms per step (7%)", or "12 ms (7% of the trace)" where there are no steps. */
  costOf(perStepNs: number): Text;
}

/** `npm run schemas` reads `Figures` from where a check is declared, and stored findings are held to it. */
export interface Check<Figures = object, Variant extends string = string, Seen = Context> {
  id: string;
  section: Section;
  /** What is checked, in a few words. */
  name: Text;
  /** When it fires, for `whyslow checks` and the manual. */
  description: Text;
  /** Those that `run` may return, if there are several. */
  variants?: readonly Variant[];
  /** Fixes are worded for PyTorch. Under JAX or ONNX Runtime, a check of one rank runs only if `word` fits them too. */
  alsoFor?: readonly Framework[];
  needs: Need<Seen>[];
  run(context: Seen): Problem<Figures, Variant>[] | Promise<Problem<Figures, Variant>[]>;
  /** Called when a finding is drawn, which may be long after the profile is gone. */
  word(figures: Figures, circumstances: Circumstances<Variant>): Wording;
}

export type JobCheck<Figures = object, Variant extends string = string> = Check<Figures, Variant, JobContext> & {
  scope: "job";
};

export type AnyCheck = (Check & { scope?: "rank" }) | JobCheck;

export function variantsOf(check: AnyCheck): readonly string[] {
  return check.variants ?? [ONLY_VARIANT];
}

/** Works out an analysis for the report; null where the profile lacks the data. */
export type InsightSource<Id extends InsightId> = (
  context: Context,
) => Analyses[Id] | null | Promise<Analyses[Id] | null>;
