import { FileError, noticeOf } from "../../model/errors.js";
import type { Profile, RankSource } from "../../model/profile.js";
import { text } from "../../model/text.js";
import { emptyProfile } from "../draft.js";
import { inWorker, repaysWorker, threadsOf } from "../in-worker.js";
import { leftOut } from "../left-out.js";
import type { ReadOptions } from "../options.js";
import { readTrace } from "../trace/index.js";
import { completeAscend } from "./complete.js";
import { ROUNDED } from "./csv-times.js";
import { adoptTables, mergeKernels, recoverStarts } from "./merge.js";
import { filesFor, type Role } from "./roles.js";
import { readTables, type Tables } from "./tables.js";

/** A second thread repays its start when both have this much to read. */
const WORKER_FROM_BYTES = { tables: 2 * 2 ** 20, trace: 24 * 2 ** 20 };

/** A trace that cannot be read leaves the other files usable. */
async function readTraceIfAny(source: RankSource, files: string[], options: ReadOptions): Promise<Profile> {
  const empty = emptyProfile(source, "ascend");
  try {
    return files.length > 0 ? await readTrace(source, files, options) : empty;
  } catch (error) {
    empty.notices.push(leftOut(error));
    return empty;
  }
}

/** Reads whichever files a text export has. */
export async function readAscendText(source: RankSource, options: ReadOptions): Promise<Profile> {
  const having = (...roles: Role[]): string[] => roles.flatMap((role) => filesFor(role, source.files));
  const traces = having("trace").length > 0 ? having("trace") : having("taskTrace");
  const inParallel =
    repaysWorker(traces, WORKER_FROM_BYTES.trace, options) &&
    repaysWorker(having("kernels", "operatorMemory"), WORKER_FROM_BYTES.tables, options);
  const pending = inParallel ? inWorker<Tables>("ascend-tables", source) : null;
  const threads = threadsOf(options) - (inParallel ? 1 : 0);
  const draft = await readTraceIfAny(source, traces, { ...options, threads });
  const read = (await pending) ?? readTables(source);
  const tables = adoptTables(draft, read);
  draft.notices.push(...tables.notices);
  draft.memory = tables.memory;

  const [file] = having("kernels");
  if (!read.rounded) {
    if (tables.device.length > 0) mergeKernels(draft, tables);
    draft.stepMarks = tables.stepMarks;
  } else if (recoverStarts(draft.device, tables.device)) {
    mergeKernels(draft, tables);
    const said = text(
      "A spreadsheet has rounded its timestamps; the trace's were used instead.",
      "其中的时间戳被电子表格软件舍入；已改用 trace 中的时间戳。",
    );
    draft.notices.push(noticeOf("repaired", file, said));
  } else if (draft.device.length > 0) draft.notices.push(leftOut(new FileError(file, ROUNDED)));
  else throw new FileError(file, ROUNDED);
  return completeAscend(draft);
}
