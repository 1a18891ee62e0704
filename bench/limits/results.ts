// Files of samples, benchmark results and stored files, each in the shape with the most items for its bytes.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeRepeated } from "../make-extreme.js";
import { cli } from "../process.js";
import { seededRandom } from "../support/random.js";
import { filled, type Limit, type Limits, MIB, padded, traceIn } from "./limit.js";

function samples(textOf: (at: number) => string, head = "", tail = ""): Limit {
  return {
    inside: 199 * MIB,
    make: (bytes, folder) => ["warmup", filled(join(folder, "times"), bytes, textOf, head, tail)],
  };
}

/** A file of so many items, which `gate` compares with itself. */
function counted(
  command: "gate" | "warmup",
  limit: number,
  textOf: (at: number) => string,
  head = "",
  tail = "",
): Limit {
  return {
    inside: 0.99 * limit,
    past: 1.01 * limit,
    make(count, folder) {
      writeRepeated(join(folder, "results"), head, count, textOf, tail);
      return [command, "results", ...(command === "gate" ? ["results"] : [])];
    },
  };
}

/** An advisor's result, open for one more field. */
function resultHead(folder: string): string {
  const result = execFileSync(process.execPath, [cli, traceIn(folder), "--json"], { cwd: folder, encoding: "utf8" });
  return `${result.trim().slice(0, -1)},"more":`;
}

const random = seededRandom(1);
/** One in ten is a spike. */
const digit = (): number => (random() < 0.1 ? 9 : 1);

export const resultLimits: Limits = {
  "samples on lines": { ...samples(() => `${digit()}\n`), past: 201 * MIB },
  "samples in JSON records": samples(() => `{"ms":${digit()}},`, "[", '{"ms":1}]'),
  "samples in a log": samples(() => `time=${digit()}ms\r`),
  "values in JSON": counted("warmup", 50e6, () => `${digit()}.5,`, "[", "1]"),
  "series of samples": counted("warmup", 100_000, () => "[3,1,1],", "[", "[1]]"),
  "bytes of benchmark results": {
    inside: 255 * MIB,
    past: 257 * MIB,
    make(bytes, folder) {
      const path = filled(
        join(folder, "results"),
        bytes,
        () => `${"chatter ".repeat(12)}\n`,
        "",
        "BenchmarkA 1 5 ns/op\n",
      );
      return ["gate", path, path];
    },
  },
  "lines of benchmark results": counted("gate", 3e6, () => `BenchmarkA 1 ${digit()} ns/op\n`),
  "fields of benchmark results": counted("gate", 500_000, () => `{"time":${digit()},"loss":1,"mfu":1}\n`),
  measurements: counted("gate", 250_000, (at) => `BenchmarkA${at} 1 5 ns/op\n`),
  "bytes of a stored result": {
    inside: 495 * MIB,
    past: 505 * MIB,
    make(bytes, folder) {
      const rowOf = (at: number): string => `{"name":"aten::op${padded(at)}","count":12,"durationNs":123456},`;
      return ["render", filled(join(folder, "result.json"), bytes, rowOf, `${resultHead(folder)}[`, "{}]}")];
    },
  },
  "nesting of a stored result": {
    inside: 31,
    past: 33,
    make(depth, folder) {
      writeFileSync(join(folder, "result.json"), `${resultHead(folder)}${"[".repeat(depth)}${"]".repeat(depth)}}`);
      return ["render", "result.json"];
    },
  },
  "calls of a probed function": {
    inside: 4_900_000,
    past: 5_100_000,
    says: /first/,
    make(count, folder) {
      writeFileSync(join(folder, "app.js"), `function work() {}\nfor (let i = 0; i < ${count}; i++) work();\n`);
      return ["warmup", "--root", "work", "--json", "--", process.execPath, "app.js"];
    },
  },
};
