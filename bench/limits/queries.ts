import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Limits, MIB, traceIn } from "./limit.js";

function query(folder: string, sql: string, ...flags: string[]): string[] {
  writeFileSync(join(folder, "query.sql"), sql);
  return ["query", traceIn(folder), "--file", "query.sql", ...flags];
}

const numbers = (count: number): string =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count})`;

export const queryLimits: Limits = {
  rows: {
    inside: 1_990_000,
    past: 2_010_000,
    make: (count, folder) => query(folder, `${numbers(count)} SELECT i FROM n`, "--json"),
  },
  "bytes of a result": {
    inside: 124 * MIB,
    past: 130 * MIB,
    make: (bytes, folder) => query(folder, `${numbers(bytes / 1024)} SELECT hex(zeroblob(512)) FROM n`, "--json"),
  },
  "bytes of work": {
    inside: 1600 * MIB,
    past: 2200 * MIB,
    says: /memory|2 GiB/,
    make: (bytes, folder) =>
      query(
        folder,
        `${numbers(bytes / 2 ** 16)} SELECT count(*) FROM (SELECT DISTINCT i || hex(zeroblob(32768)) FROM n)`,
      ),
  },
  seconds: {
    past: 2,
    make: (seconds, folder) => query(folder, `${numbers(-1)} SELECT count(*) FROM n`, "--timeout", `${seconds}`),
  },
  characters: {
    inside: 990_000,
    past: 1_010_000,
    make: (length, folder) => query(folder, `SELECT 1 IN (${"1,".repeat(length / 2)}2)`),
  },
};
