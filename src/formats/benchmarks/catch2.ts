// Catch2's console output, of versions 2 and 3. A file is one process.

import type { Metric } from "../../model/benchmarks.js";
import { FileError, type Notice, noticeOf } from "../../model/errors.js";
import { asOneRun, type Format, measurement, stopsIn } from "./format.js";
import { metricOf, scaleOf } from "./units.js";

const HEADER = /^benchmark name\s+samples\s+iterations\s+(mean$)?/;
const SUBHEADER = /^(mean\s+low mean|std dev\s+low std dev)/;
const RULE = /^-{20,}$/;
const TIME = String.raw`(\S+) ([nuµm]?s|m)`;
/** The end of a name, then samples, iterations and a time: how long it will run or, with no analysis, the mean. */
const NAME_ROW = new RegExp(String.raw`^(?:(.*?\S) {2,})?\d+ +\d+ +${TIME}$`);
/** A figure and its bounds: first of the mean, then of the standard deviation. */
const FIGURES_ROW = new RegExp(`^${TIME} +${TIME} +${TIME}$`);
/** What is left of a damaged row of figures, unlike the rest of a name. */
const ENDS_IN_TIME = new RegExp(` {2,}${TIME}( {2,}|$)`);

/** The test case and its sections stand between two rules, above their source line and a row of dots. */
function testCaseAbove(lines: string[], dots: number): string {
  const rules = [dots - 1];
  for (let at = dots - 1; at >= Math.max(0, dots - 50) && rules.length < 3; at--)
    if (RULE.test(lines[at])) rules.push(at);
  return rules.length < 3 ? "" : lines.slice(rules[2] + 1, rules[1]).join("/");
}

export const catch2: Format<string[]> = {
  name: "Catch2",
  matches: (lines) => lines.some((line) => HEADER.test(line)),
  parse(path, lines) {
    const metrics: Metric[] = [];
    const failures: Notice[] = [];
    let table: "analysed" | "means" | undefined;
    let testCase = "";
    // A long name wraps, above the row of its counts or below it.
    let parts: string[] = [];
    let rowLine = 0;

    function add(value: string, unit: string, line: number): void {
      const name = [testCase, parts.join(" ").trim()].filter(Boolean).join("/");
      const time = measurement(path, value, `the mean of ${name}`, line);
      metrics.push(metricOf(name, scaleOf(unit === "m" ? "min" : unit), [[time]]));
      [parts, rowLine] = [[], 0];
    }
    function endRow(): void {
      if (rowLine > 0)
        throw new FileError(path, `the mean of ${parts.join(" ")} is missing or cannot be read`, rowLine);
      parts = [];
    }

    for (const [i, line] of lines.entries()) {
      const [header, figures] = [HEADER.exec(line), FIGURES_ROW.exec(line)];
      const row = table && !figures ? NAME_ROW.exec(line) : null;
      if (header) table = header[1] ? "means" : "analysed";
      else if (/^\.{20,}$/.test(line)) [testCase, table] = [testCaseAbove(lines, i), undefined];
      else if (/Benchmark failed|: FAILED:$/.test(line)) {
        failures.push(noticeOf("run-failed", path, line.replace(/ +/g, " ")));
        [parts, rowLine] = [[], 0];
      } else if (line === "" || RULE.test(line) || SUBHEADER.test(line)) endRow();
      else if (row) {
        if (rowLine > 0) endRow();
        parts.push(row[1] ?? "");
        rowLine = i + 1;
        if (table === "means") add(row[2], row[3], i + 1);
      } else if (figures && rowLine > 0) add(figures[1], figures[2], i + 1);
      else if (figures && parts.length > 0)
        throw new FileError(path, `"${parts.at(-1)}" cannot be read as a benchmark`, i);
      else if (rowLine > 0 && ENDS_IN_TIME.test(line)) endRow();
      else if (table && !figures) parts.push(line);
    }
    endRow();
    const last = lines.findLast(Boolean) ?? "";
    if (table && last === lines.at(-1) && !FIGURES_ROW.test(last) && !/^(assertions|All tests)/.test(last)) {
      failures.push(stopsIn(path, last));
    }
    return { metrics: asOneRun(path, metrics), failures };
  },
};
