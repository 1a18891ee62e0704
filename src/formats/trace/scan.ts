import { FileError } from "../../model/errors.js";
import type { RankSource } from "../../model/profile.js";
import { chunksOf } from "../chunks.js";
import { emptyProfile } from "../draft.js";
import { Collector } from "./collector.js";
import { TraceDocument } from "./document.js";
import { TraceFault } from "./limits.js";
import type { Segment } from "./segments.js";
import { TraceTables } from "./tables.js";

export function newCollector(source: RankSource, expectedBytes: number, originUs: number | null): Collector {
  return new Collector(new TraceTables(emptyProfile(source, "other"), expectedBytes, originUs));
}

/**
 * Gathers a file's events, or a segment's. Returns false if the segment does not end between two events, or
 * parts a begin from its end.
 */
export async function scanFile(
  collector: Collector,
  file: string,
  onRead?: (bytes: number) => void,
  segment?: Segment,
): Promise<boolean> {
  const { strings, notices } = collector.tables.profile;
  const document = new TraceDocument(strings, collector);
  try {
    if (segment?.opening) document.feed(Buffer.from(segment.opening));
    for await (const chunk of chunksOf(file, onRead, segment)) document.feed(chunk);
    if (segment?.closing) {
      if (!document.isBetweenEvents()) return false;
      document.feed(Buffer.from(segment.closing));
    }
    notices.push(...document.finish(file));
    return !segment || collector.pairs.unpaired === 0;
  } catch (error) {
    throw error instanceof TraceFault ? new FileError(file, error.message) : error;
  }
}
