// The output of `go test -bench`. `-count` repeats within a process; each process prints its own `goos:` and `PASS`.

import type { Better, Metric } from "../../model/benchmarks.js";
import { FileError, type Notice, noticeOf } from "../../model/errors.js";
import { text } from "../../model/text.js";
import { asOneRun, type Format, measurement, stopsIn } from "./format.js";
import { cachedScales, metricOf } from "./units.js";

const RESULT = /^Benchmark\S*\s+\d+\s+\S+\s+\S/;
const PROCESS_EDGE = /^(goos:|PASS$|FAIL|ok\s)/;
/** Chatter from a benchmark can come between its name and its result. */
const RESULT_ALONE = /^\d+\s+[\d.]+ ns\/op/;
/** A name is printed before its benchmark runs, so this is how the output of a killed run ends. */
const UNFINISHED = /^Benchmark(?![a-z])\S*(\s+\d+(\s+[\d.]+(\s+(n|ns|ns\/o?))?)?)?$/;

export const go: Format<string[]> = {
  name: "Go",
  matches: (lines) => lines.some((line) => RESULT.test(line) || RESULT_ALONE.test(line)),
  parse(path, lines) {
    const scaleOf = cachedScales();
    const processes: Metric[][] = [[]];
    const declared = new Map<string, Better>();
    const failures: Notice[] = [];
    let [prefix, lastName] = ["", ""];

    function addResult(name: string, pairs: string[], line: number): void {
      if (pairs.length % 2 !== 0) throw new FileError(path, `a value of ${name} has no unit`, line);
      for (let i = 0; i < pairs.length; i += 2) {
        const value = measurement(path, pairs[i], `${pairs[i + 1]} of ${name}`, line);
        const scale = scaleOf(pairs[i + 1]);
        // `ns/op` and `ns/row` are two times of one benchmark.
        const metric = scale.unit === "ns" && !pairs[i + 1].endsWith("/op") ? pairs[i + 1] : scale.metric;
        const secondary = metric !== "time" && pairs.length > 2;
        processes[processes.length - 1].push({ ...metricOf(prefix + name, scale, [[value]]), metric, secondary });
      }
    }

    /** The lines on which a name is followed by something that is no result. Chatter is, until the result comes. */
    const unread = new Map<string, string>();
    lines.forEach((line, i) => {
      const fields = line.split(/\s+/);
      if (/^Benchmark(?![a-z])/.test(line)) lastName = fields[0];
      if (/^Benchmark(?![a-z])/.test(line) && fields.length > 1) unread.set(prefix + lastName, line);
      if (RESULT.test(line) && /^[-+.\d]|^NaN/.test(fields[2])) addResult(fields[0], fields.slice(2), i + 1);
      else if (lastName && RESULT_ALONE.test(line)) addResult(lastName, fields.slice(1), i + 1);
      else if (fields[0] === "pkg:") prefix = `${fields[1]}.`;
      else if (fields[0] === "Unit") {
        const better = /\bbetter=(lower|higher)\b/.exec(line)?.[1] as Better | undefined;
        if (better) declared.set(fields[1], better).set(scaleOf(fields[1]).metric, better);
      } else if (/--- FAIL|^panic:|^FAIL\s/.test(line)) failures.push(noticeOf("run-failed", path, line));
      if (PROCESS_EDGE.test(line)) processes.push([]);
    });
    const last = lines.findLast(Boolean) ?? "";
    if (UNFINISHED.test(last)) failures.push(stopsIn(path, last));
    const metrics = processes.flatMap((printed) => asOneRun(path, printed));
    for (const { benchmark } of metrics) unread.delete(benchmark);
    for (const line of unread.values()) {
      if (/^Benchmark[^\s:]+\s/.test(line)) {
        const said = text(`"${line}" cannot be read as a result`, `"${line}" 无法读作结果`);
        failures.push(noticeOf("not-measured", path, said));
      }
    }
    for (const metric of metrics) metric.better = declared.get(metric.metric) ?? metric.better;
    return { metrics, failures };
  },
};
