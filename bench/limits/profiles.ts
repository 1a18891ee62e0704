import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { corpus } from "../../test/support/corpus-path.js";
import { ascendText, kineto } from "../inputs.js";
import { hostEvent, writeRepeated } from "../make-extreme.js";
import { filled, type Limits, MIB, operator, padded, traceIn, writePadded } from "./limit.js";

const withEvents = (...args: Parameters<typeof traceIn>): string[] => [traceIn(...args), "--json"];

/** An Ascend profile with one of its files changed. */
function ascendWith(folder: string, name: string, change: (path: string) => void): string[] {
  const profile = ascendText("pt2025-text-l1")(folder, MIB);
  change(join(profile, "ASCEND_PROFILER_OUTPUT", name));
  return [profile, "--json"];
}

export const profileLimits: Limits = {
  "open B events": {
    inside: 99_000,
    past: 101_000,
    make: (count, folder) =>
      withEvents(folder, 2 * count + 1, (at) => [
        { ...operator(at), ph: at < count ? "B" : at < 2 * count ? "E" : "X" },
      ]),
  },
  "bytes of one event": {
    inside: 63 * MIB,
    past: 66 * MIB,
    make: (bytes, folder) => withEvents(folder, 1, () => [operator(0), hostEvent("cpu_op", "a".repeat(bytes), 2, 1)]),
  },
  "nesting of JSON": {
    inside: 250,
    past: 260,
    make: (depth, folder) =>
      withEvents(folder, 1, () => [operator(0, { deep: JSON.parse("[".repeat(depth) + "]".repeat(depth)) })]),
  },
  "days from first to last event": {
    inside: 104,
    past: 105,
    says: /impossible time/,
    make: (days, folder) => withEvents(folder, 3, (at) => [operator(at < 2 ? at : (days * 86_400e6) / 2)]),
  },
  "bytes of a CSV row": {
    inside: 4_000_000,
    past: 4_400_000,
    says: /4 MiB/,
    make: (bytes, folder) =>
      ascendWith(folder, "kernel_details.csv", (path) => appendFileSync(path, `"${"a".repeat(bytes)}"\n`)),
  },
  "title rows of a CSV file": {
    inside: 199,
    past: 200,
    says: /Left out/,
    make: (rows, folder) =>
      ascendWith(folder, "kernel_details.csv", (path) =>
        writeFileSync(path, "title\n".repeat(rows) + readFileSync(path)),
      ),
  },
  "folders searched": {
    inside: 99_000,
    past: 101_000,
    make(count, folder) {
      for (let at = 0; at < count; at++) mkdirSync(join(folder, `empty${at}`));
      kineto("alexnet")(join(folder, "last"), MIB);
      return [folder, "--json"];
    },
  },
  "distinct operators": {
    inside: 990_000,
    past: 1_010_000,
    make: (count, folder) => withEvents(folder, count, (at) => [hostEvent("cpu_op", `op${at}`, 2 * at, 1)]),
  },
  "bytes of communication.json": {
    inside: 495 * MIB,
    past: 505 * MIB,
    make: (bytes, folder) =>
      ascendWith(folder, "communication.json", (path) => {
        const steps = JSON.stringify(JSON.parse(readFileSync(path, "utf8"))).slice(1, -1);
        filled(path, bytes, (at) => (at > 0 ? "," : " ") + steps.replaceAll('"step', `"step${padded(at)}`), "{", "}");
      }),
  },
  "bytes of an XPlane": {
    inside: 2040 * MIB,
    past: 2049 * MIB,
    make(bytes, folder) {
      const real = readFileSync(corpus("xplane/mi300-jax-conv/trace.xplane.pb"));
      return [writePadded(join(folder, "host.xplane.pb"), real, bytes), "--json"];
    },
  },
  "bytes of strings": {
    inside: 1000 * MIB,
    past: 1040 * MIB,
    make: (bytes, folder) =>
      withEvents(folder, bytes / 8192, (at) => [hostEvent("cpu_op", `op${at}`.padEnd(8192, "x"), 2 * at, 1)]),
  },
  "distinct strings": {
    inside: 7_900_000,
    past: 8_100_000,
    says: /limit of 8 million/,
    make: (count, folder) => withEvents(folder, count, (at) => [hostEvent("cpu_op", `op${at}`, 2 * at, 1)]),
  },
  "events in a trace": {
    inside: 99_000_000,
    past: 101_000_000,
    mebibytes: 16_384,
    make(count, folder) {
      const textOf = (at: number): string =>
        `,{"ph":"X","cat":"cpu_op","name":"a","pid":1,"tid":1,"ts":${2 * at},"dur":1}`;
      writeRepeated(join(folder, "trace.json"), '{"traceEvents":[{}', count, textOf, "]}");
      return ["trace.json", "--json"];
    },
  },
};
