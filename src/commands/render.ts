import { wordedReport } from "../checks/wording.js";
import { withoutHomes } from "../io/homes.js";
import { UsageError } from "../model/errors.js";
import type { Panel } from "../model/finding.js";
import type { RankSummary, Report, WordedReport } from "../model/report.js";
import type { Result } from "../model/result.js";
import { type Language, text } from "../model/text.js";
import { advisorDocument } from "../render/html/advisor-document.js";
import { htmlFile } from "../render/html/file.js";
import { Markdown } from "../render/markdown.js";
import { writeReport } from "../render/markdown-advisor.js";
import { annotatedTrace } from "../render/perfetto.js";
import { drawReport } from "../render/terminal/advisor.js";
import { drawPage } from "../render/terminal/blocks.js";
import { Screen } from "../render/terminal/screen.js";
import { panelsOf } from "../views/insights/index.js";
import { pageOf, withoutRepeats } from "../views/page.js";

export { briefOf } from "../views/brief.js";

export interface RenderOptions {
  /** By default an advisor's report keeps its own, and other results are in English. */
  language?: Language;
}

export interface TerminalOptions extends RenderOptions {
  /** The window's width; 100 by default. */
  columns?: number;
  /** Off by default. */
  color?: boolean;
}

function languageOf(result: Result, { language }: RenderOptions): Language {
  return language ?? (result.kind === "advisor" ? result.language : "en");
}

/** The summary that a command prints. */
export function renderTerminal(result: Result, options: TerminalOptions = {}): string {
  const screen = new Screen(languageOf(result, options), Math.max(24, options.columns || 100), options.color ?? false);
  const lines = result.kind === "advisor" ? drawReport(wordedReport(result), screen) : drawPage(pageOf(result), screen);
  return `${lines.join("\n")}\n`;
}

/** GitHub-flavoured Markdown, for a ticket or a pull request. It names no home folder. */
export function renderMarkdown(result: Result, options: RenderOptions = {}): string {
  const out = new Markdown(languageOf(result, options));
  if (result.kind === "advisor") {
    out.heading(1, text("Performance report", "性能分析报告"));
    writeReport(withoutHomes(wordedReport(result)), out);
  } else {
    const page = withoutRepeats(pageOf(withoutHomes(result)));
    out.heading(1, page.title);
    out.page(page, 2);
  }
  return out.toString();
}

/** `renderHtml`, in parts. */
export function htmlParts(result: Result, options: RenderOptions = {}): string[] {
  const language = languageOf(result, options);
  return htmlFile(
    result.kind === "advisor"
      ? { language, ...advisorDocument(withoutHomes(wordedReport(result))) }
      : { language, kind: "page", page: withoutRepeats(pageOf(withoutHomes(result))) },
  );
}

/** One self-contained page of at most 10 MB. It names no home folder. */
export function renderHtml(result: Result, options: RenderOptions = {}): string {
  return htmlParts(result, options).join("");
}

/** `renderTrace`, in parts. */
export function traceParts(result: Result, options: RenderOptions = {}): Iterable<string> {
  if (result.kind !== "advisor" || !result.ranks.some((rank) => rank.timeline)) {
    throw new UsageError("this result has no timeline to write as a trace: that takes a profile with events");
  }
  const { ranks, findings } = withoutHomes(wordedReport(result));
  return annotatedTrace(ranks, findings, languageOf(result, options));
}

/** The advisor's timelines as a trace that Perfetto opens, with findings and the critical path as tracks. */
export function renderTrace(result: Result, options: RenderOptions = {}): string {
  return [...traceParts(result, options)].join("");
}

/** A report with what `--json` leaves to be drawn: each finding's summary and blocks, and the analyses as blocks. */
export function inWords(
  report: Report,
): Omit<WordedReport, "ranks"> & { ranks: (Omit<RankSummary, "insights"> & { insights: Panel[] })[] } {
  return { ...wordedReport(report), ranks: report.ranks.map((rank) => ({ ...rank, insights: panelsOf(rank) })) };
}

/** Reads a result that was saved as JSON. Throws a `FileError` if it is damaged, or from a newer whyslow. */
export async function readResult(path: string): Promise<Result> {
  return (await import("../render/read-result.js")).readStoredResult(path);
}
