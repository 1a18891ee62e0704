import { priceChanges } from "../advisor/whatif.js";
import { withInputs } from "../formats/inputs/index.js";
import { type FoundRanks, readIfAlone, readProfile } from "../formats/profile.js";
import { findRanks } from "../formats/recognise.js";
import { FileError, type OnProgress, UsageError } from "../model/errors.js";
import type { Change, WhatIfResult } from "../model/whatif.js";
import type { Question } from "../run/whatif.js";

export interface WhatIfOptions {
  /** The ranks of a job that the changes apply to; all by default. `rank` is short for one. */
  ranks?: number[];
  rank?: number;
  /** Also gives every rank and stage of a job the same work, and each transfer its median time. */
  evenOut?: boolean;
  /** Rule files, or folders of them, that class kernels. */
  rules?: string[];
  onProgress?: OnProgress;
}

/** Throws if it makes no sense. */
export function questionOf(changes: Change[], options: WhatIfOptions): Question {
  const { rank, ranks = rank === undefined ? undefined : [rank], evenOut } = options;
  if (changes.length === 0 && !evenOut)
    throw new UsageError(
      "nothing to suppose; give --speedup NAME=FACTOR, --remove NAME, --network FACTOR or --even-out",
    );
  if (ranks?.length === 0) throw new UsageError("--rank needs one rank or more");
  if (ranks && changes.length === 0) throw new UsageError("--even-out is for all ranks; --rank is for other changes");
  for (const { target, speedup } of changes) {
    if (target.trim() === "") throw new UsageError("a change needs the name of what it applies to");
    if (speedup !== undefined && !(speedup > 1 && Number.isFinite(speedup))) {
      throw new UsageError(`the speedup of "${target}" must be a number above 1, such as 2 for twice as fast`);
    }
  }
  return { changes, ranks: ranks && [...new Set(ranks)], evenOut };
}

export async function price(
  path: string,
  found: FoundRanks,
  question: Question,
  options: WhatIfOptions,
): Promise<WhatIfResult> {
  const { changes, ranks: asked, evenOut } = question;
  const { rules: rulePaths, onProgress } = options;
  const { sources, notices, profiles } = found;
  if (sources.length > 1) {
    const { priceForJob } = await import("../run/whatif.js");
    const result = await priceForJob(path, found, question, { rulePaths, onProgress });
    if (result) return result;
  }
  if (evenOut || (asked?.length ?? 0) > 1) {
    const flag = evenOut ? "--even-out" : "a list of ranks";
    throw new FileError(
      path,
      `holds no ranks that share collectives, which ${flag} needs. Name the folder with every rank's profile`,
    );
  }

  const ranks = sources.map((source, index) => source.rank ?? index);
  const index = asked ? ranks.indexOf(asked[0]) : 0;
  if (index < 0) throw new FileError(path, `has no rank ${asked}; its ranks are from ${ranks[0]} to ${ranks.at(-1)}`);
  const profile = profiles[index] ?? (await readProfile(sources[index], { onProgress, rulePaths }));
  const result = priceChanges(profile, changes, asked !== undefined && sources.length > 1);
  const isNumbered = sources.length > 1 && (sources[index].rank !== null || profile.meta.rank === undefined);
  return { ...result, rank: isNumbered ? ranks[index] : result.rank, notices: [...notices, ...result.notices] };
}

/** What a step would take if some of its work were faster or gone. The ranks of a job are replayed together. */
export async function whatIf(path: string, changes: Change[], options: WhatIfOptions = {}): Promise<WhatIfResult> {
  const question = questionOf(changes, options);
  return withInputs([path], async ([input]) => {
    const sources = findRanks(input.path, { exactRanks: question.ranks !== undefined });
    const found = await readIfAlone(sources, { onProgress: options.onProgress, rulePaths: options.rules });
    return price(input.path, found, question, options);
  });
}
