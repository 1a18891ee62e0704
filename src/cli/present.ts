// How every command hands over its result.
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Argv } from "yargs";
import { jsonParts } from "../io/json-parts.js";
import { assertWritable } from "../io/writable.js";
import { assertUnused, createNumberedFile } from "../io/write.js";
import { type OnProgress, UsageError } from "../model/errors.js";
import type { Result } from "../model/result.js";
import { type Language, localeLanguage, say, type Text, text } from "../model/text.js";

export interface OutputFlags {
  json?: boolean;
  brief?: boolean;
  markdown?: boolean;
  report?: string;
  trace?: string;
  open?: boolean;
  language?: Language;
}

function isNewFile(flag: string, path: unknown, extension: string): true {
  if (path === undefined) return true;
  if (typeof path !== "string" || !path.toLowerCase().endsWith(extension)) {
    throw new UsageError(`--${flag} needs one file name that ends in ${extension}, not "${path}"`);
  }
  assertUnused(path);
  assertWritable(dirname(path));
  return true;
}

/** Adds the output flags, and refuses a bad `--report` before any work starts. */
export function withOutputFlags<T>(yargs: Argv<T>): Argv<T & OutputFlags> {
  return yargs
    .option("json", { type: "boolean", describe: "Print the result as JSON" })
    .option("markdown", { type: "boolean", describe: "Print Markdown, for a ticket or a pull request" })
    .option("report", { type: "string", requiresArg: true, describe: "Write the HTML report to this new .html file" })
    .option("open", { type: "boolean", describe: "Open the HTML report in the browser" })
    .option("language", {
      alias: "l",
      type: "string",
      choices: ["en", "cn"] as const,
      coerce: (value: unknown) => String(value).toLowerCase() as Language,
      describe: "English or Chinese",
      defaultDescription: "from the locale",
    })
    .group(["json", "markdown", "report", "open", "language"], "Output:")
    .check(({ json, markdown, report }) => {
      if (json && markdown) throw new UsageError("--json and --markdown both print to stdout; choose one");
      return isNewFile("report", report, ".html");
    });
}

/** For the commands whose results have a short form. */
export function withBriefFlag<T>(yargs: Argv<T>): Argv<T & OutputFlags> {
  return yargs
    .option("brief", { type: "boolean", describe: "Print a short form of the JSON, for a coding agent" })
    .middleware((argv) => void (argv.brief && Object.assign(argv, { json: true })), true)
    .group("brief", "Output:");
}

/** For the commands whose results have a timeline. */
export function withTraceFlag<T>(yargs: Argv<T>): Argv<T & OutputFlags> {
  return yargs
    .option("trace", {
      type: "string",
      requiresArg: true,
      describe: "Write the events and findings to this new .json file, for Perfetto",
    })
    .group("trace", "Output:")
    .check(({ trace }) => isNewFile("trace", trace, ".json"));
}

/** The language that the flags or else the locale ask for. */
export function languageOf(flags: OutputFlags): Language {
  return flags.language ?? localeLanguage(process.env);
}

export function wantsColor({ isTTY }: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !["0", "false"].includes(FORCE_COLOR) : Boolean(isTTY) && TERM !== "dumb";
}

async function openInBrowser(path: string): Promise<void> {
  const { default: open } = await import("open");
  const name = process.env.BROWSER;
  const complain = (): void =>
    void process.stderr.write(`whyslow: cannot start ${name || "a browser"}; open the report by hand\n`);
  await open(resolve(path), name ? { app: { name } } : {}).then((opener) => opener.on("error", complain), complain);
}

/** Waits for a slow reader, so that the parts do not pile up in memory. */
export async function print(parts: Iterable<string>): Promise<void> {
  for (const part of parts) {
    const error = await new Promise((done) => process.stdout.write(part, done));
    if (error) return;
  }
}

function* jsonOf(result: Result): Generator<string> {
  // The samples of a large file outgrow the longest string.
  yield* result.kind === "warmup" ? jsonParts(result) : [JSON.stringify(result)];
  yield "\n";
}

/**
 * Prints the result and writes its report. `defaultReport` is where the HTML goes when no flag asks for another
 * output; if that name is taken, a number is added. Returns the path of the report, if one was written.
 */
export async function present(result: Result, flags: OutputFlags, defaultReport?: string): Promise<string | undefined> {
  const language = languageOf(flags);
  const render = (): Promise<typeof import("../commands/render.js")> => import("../commands/render.js");
  const { stdout, stderr, env } = process;
  if (flags.brief) await print([JSON.stringify((await render()).briefOf(result, language)), "\n"]);
  else if (flags.json) await print(jsonOf(result));
  else if (flags.markdown) stdout.write((await render()).renderMarkdown(result, { language }));
  else {
    const columns = stdout.columns || Number(env.COLUMNS);
    stdout.write((await render()).renderTerminal(result, { language, columns, color: wantsColor(stdout) }));
  }

  const announce = (what: Text, file: string): void => {
    stderr.write(`${say(what, language)}${file.replace(/\p{Cc}/gu, "\uFFFD")}\n`);
  };
  // The command has written it, while the profile was at hand.
  if (flags.trace) announce(text("\nTrace for Perfetto: ", "\nPerfetto trace："), flags.trace);
  let path = flags.report;
  if (!flags.json && !flags.markdown) path ??= defaultReport;
  if (flags.open) path ??= join(mkdtempSync(join(tmpdir(), "whyslow-")), "report.html");
  if (path === undefined) return undefined;
  // A name that was typed was free when the work began; losing it to another run must not lose the report.
  path = createNumberedFile(path, (await render()).htmlParts(result, { language }));
  announce(text("\nReport: ", "\n报告："), path);
  if (flags.open) await openInBrowser(path);
  return path;
}

export interface ProgressBar {
  /** Pass this as a command's `onProgress`. */
  update: OnProgress;
  /** Call before printing anything else. Reaching 1 clears the bar too. */
  clear(): void;
}

/** A bar on stderr: only on a terminal, and only once the work has proved long. */
export function progressBar(label = ""): ProgressBar {
  const { stderr } = process;
  const enabled = stderr.isTTY && process.env.TERM !== "dumb";
  let nextDrawMs = performance.now() + 400;
  let drawn = false;

  function clear(): void {
    if (drawn) stderr.write("\r\x1b[K");
    drawn = false;
    process.off("exit", clear);
  }

  function update(done: number): void {
    if (done >= 1) clear();
    else if (enabled && done >= 0 && performance.now() >= nextDrawMs) {
      nextDrawMs = performance.now() + 100;
      const width = Math.max(4, Math.min(40, (stderr.columns || 80) - 2 * label.length - 8));
      const bar = "█".repeat(Math.round(done * width)).padEnd(width, "░");
      // The cursor returns to the start, so that an error message overwrites the bar.
      stderr.write(`\x1b[K${label && `${label} `}${bar} ${Math.floor(done * 100)}%\r`);
      if (!drawn) process.once("exit", clear);
      drawn = true;
    }
  }

  return { update, clear };
}
