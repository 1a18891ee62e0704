// How a document travels within its page: the bulk of each rank goes apart from the words.
import type { Timeline } from "../../model/timeline.js";
import type { RankDetail, ReportDocument, ShownStep } from "./document.js";

interface Bulk {
  timeline: Timeline | null;
  steps: { [Key in keyof ShownStep]: ShownStep[Key][] };
}

export type PageData = [ReportDocument, ...Bulk[]];

function bulkOf({ timeline, steps }: RankDetail): Bulk {
  const column = <Key extends keyof ShownStep>(key: Key): ShownStep[Key][] => steps.map((step) => step[key]);
  return {
    timeline,
    steps: {
      number: column("number"),
      startNs: column("startNs"),
      durationNs: column("durationNs"),
      kind: column("kind"),
    },
  };
}

/** The JSON of `PageData`, in parts. One Chinese word doubles the width of its whole string, and the time to write it. */
export function dataOf(document: ReportDocument): string[] {
  if (document.kind === "page") return ["[", JSON.stringify(document), "]"];
  const details = document.details.map((detail) => ({ ...detail, timeline: null, steps: [] }));
  const bulks = document.details.flatMap((detail) => [",", JSON.stringify(bulkOf(detail))]);
  return ["[", JSON.stringify({ ...document, details }), ...bulks, "]"];
}

export function documentIn([document, ...bulks]: PageData): ReportDocument {
  if (document.kind === "page") return document;
  const details = bulks.map(({ timeline, steps: { number, startNs, durationNs, kind } }, rank) => ({
    ...document.details[rank],
    timeline,
    steps: number.map((number, at) => ({ number, startNs: startNs[at], durationNs: durationNs[at], kind: kind[at] })),
  }));
  return { ...document, details };
}
