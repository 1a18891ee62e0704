// The limits that are cheap to pass. `npm run bench -- limits` tries them all.
import { join } from "node:path";
import { expect, test } from "vitest";
import { warmup } from "../src/index.js";
import { folderOf, whyslow } from "./support/cli.js";

const distinct = (count: number) => Array.from({ length: count }, (_, at) => `BenchmarkA${at} 1 5 ns/op\n`).join("");

test.each([
  ["gate", "3,000,000 lines", () => `${"\n".repeat(3e6)}BenchmarkA 1 5 ns/op\n`],
  ["gate", "2,000,000 fields", () => '{"time":5}\n'.repeat(1e6 + 1)],
  ["gate", "250,000 measurements", () => distinct(250_001)],
  ["warmup", "100,000 series", () => `[${"[1],".repeat(100_000)}[1]]`],
  ["warmup", "50,000,000 values", () => `[${"1,".repeat(50e6)}1]`],
])("%s refuses more than %s", (command, limit, content) => {
  const files = command === "gate" ? ["big", "big"] : ["big"];
  const { status, stderr } = whyslow([command, ...files], { cwd: folderOf({ big: content() }) });
  expect(stderr).toContain(`big: has more than the limit of ${limit}`);
  expect(status).toBe(2);
});

test("a log that is drawn over and over on one line gives every sample, and errors name that line", async () => {
  const times = Array.from({ length: 300_000 }, (_, at) => 100 + (at % 7));
  const bar = `loading\n${times.map((time) => `time=${time}ms\r`).join("")}`;
  const folder = folderOf({ whole: bar, spoilt: `${bar}\ntime=nan\n` });
  const { series } = await warmup(join(folder, "whole"));
  expect(series[0].samples).toEqual(times.map((time) => time * 1e6));
  await expect(warmup(join(folder, "spoilt"))).rejects.toThrow('spoilt:3: "nan" is not a number');
});
