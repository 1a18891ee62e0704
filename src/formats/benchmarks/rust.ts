// The output of `cargo bench`, from libtest or criterion. Each gives one estimate for a process.

import type { Metric } from "../../model/benchmarks.js";
import { FileError, type Notice, noticeOf } from "../../model/errors.js";
import { text } from "../../model/text.js";
import { asOneRun, type Format, measurement } from "./format.js";
import { cachedScales, metricOf } from "./units.js";

const LIBTEST_NAME = /^test (.+?) \.\.\.(?: (.*))?$/;
/** After the name, or on a later line if the benchmark or criterion printed something in between. */
const LIBTEST = /(?:^|\s)bench:\s*(\S+) (\S+)/;
/** Low, estimate and high. The lines under `change:` hold percentages, which do not fit. */
const CRITERION = /(?:^|\s)(time|thrpt):\s+\[[\d.]+ +[^\s%]+ +(\S+) +(\S+) +[\d.]+ +[^\s%]+\]/;
const CRITERION_START = /(?:^|\s)time:\s+\[(?![-+−]?[\d.]+%)/;
const FAILURE = /^test .* \.\.\. FAILED$|^thread '.*panicked|^error: bench failed/;

export const rust: Format<string[]> = {
  name: "cargo bench",
  matches: (lines) => lines.some((line) => CRITERION.test(line) || /^test (result: |.* bench:)|^bench: +\d/.test(line)),
  parse(path, lines) {
    const scaleOf = cachedScales();
    const metrics: Metric[] = [];
    function add(name: string, value: string, unit: string, index: number): void {
      if (/,(?!\d{3}(\D|$))/.test(value)) {
        throw new FileError(path, `${value} has a decimal comma; write it with a point`, index + 1);
      }
      // criterion scales `elem/s` to `Kelem/s` and beyond as the value grows.
      const [, multiple = ""] = /^([KMG])elem\/s$/.exec(unit) ?? [];
      const number = measurement(path, value.replaceAll(",", ""), `the result of ${name}`, index + 1);
      const scaled = multiple ? number * 1000 ** ("KMG".indexOf(multiple) + 1) : number;
      metrics.push(metricOf(name, scaleOf(unit.slice(multiple.length)), [[scaled]]));
    }

    const failures: Notice[] = [];
    // `awaited` is a libtest benchmark whose name has been printed, and `announced` one that criterion has begun.
    let [name, above, awaited, announced] = ["", "", "", ""];
    function endAwaited(): void {
      if (awaited) {
        const said = text(`${awaited} has no result that can be read`, `${awaited} 没有可读取的结果`);
        failures.push(noticeOf("cut-short", path, said));
      }
      awaited = "";
    }
    lines.forEach((line, i) => {
      const [, started, outcome = ""] = LIBTEST_NAME.exec(line) ?? [];
      if (started) {
        endAwaited();
        if (!/^(ok|ignored|FAILED)\b/.test(outcome)) awaited = started.trim();
      }
      const libtest = awaited ? LIBTEST.exec(started ? outcome : line) : null;
      const criterion = CRITERION.exec(line);
      if (libtest) {
        add(awaited, libtest[1], libtest[2], i);
        awaited = "";
      } else if (criterion) {
        // A long name stands on the line above, unless a message came between.
        if (criterion[1] === "time")
          [name, announced] = [line.slice(0, criterion.index).trim() || announced || above, ""];
        add(name, criterion[2], criterion[3], i);
      } else if (CRITERION_START.test(line)) throw new FileError(path, `"${line}" cannot be read as a result`, i + 1);
      else if (FAILURE.test(line)) failures.push(noticeOf("run-failed", path, line));
      announced = /^Benchmarking (.+): Analyzing$/.exec(line)?.[1] ?? announced;
      above = line || above;
    });
    endAwaited();
    return { metrics: asOneRun(path, metrics), failures };
  },
};
