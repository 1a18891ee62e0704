import fc from "fast-check";
import { expect, test } from "vitest";
import { constructedSeries, isRight } from "../../bench/support/constructed-series.js";
import { judgedSeries, scoreJudged } from "../../bench/support/judged-series.js";
import { randomNormal, seededRandom } from "../../bench/support/random.js";
import { corpus, describeCorpus } from "../../test/support/corpus.js";
import { fuzz } from "../../test/support/fuzz.js";
import { estimateWarmup } from "../index.js";
import { mean } from "../stats/descriptive.js";
import { warmupStepCount } from "./steps.js";

function noisy(length: number, at: (i: number) => number, noise = 0.01) {
  const random = seededRandom(length);
  return Array.from({ length }, (_, i) => at(i) * (1 + noise * randomNormal(random)));
}

test.each([
  ["flat", 0, () => 5],
  ["warmup", 137, (i: number) => (i < 137 ? 9 : 5)],
  ["warmup", 137, (i: number) => (i === 20 || i === 700 ? 1 : i < 137 ? 9 : 5)],
  ["warmup", 3, (i: number) => (i < 3 ? 50 : 5)],
  ["flat", 0, (i: number) => (i % 10 === 0 ? 15 : 5)],
  ["flat", 0, (i: number) => (i >= 600 && i < 630 ? 15 : 5)],
  ["slowdown", 300, (i: number) => (i < 300 ? 5 : 6)],
  ["drift", null, (i: number) => 5 + i / 1000],
  ["drift", null, (i: number) => (i < 50 ? 20 : 5 + i / 1000)],
  ["switching", null, (i: number) => (i % 200 < 100 ? 5 : 6)],
  ["switching", null, (i: number) => (i >= 333 && i < 667 ? 6 : 5)],
  ["switching", null, (i: number) => (i >= 333 && i < 667 ? 5 : 6)],
  ["switching", null, (i: number) => (i < 900 ? 6 : 5)],
])("calls a series %s, steady from %s", (verdict, steadyFrom, at) => {
  expect(estimateWarmup(noisy(1000, at))).toMatchObject({ verdict, steadyFrom });
});

test.each([
  [[15, 14, 13, 13.2, 11, 10, 9, 8, 7, 6], "drift", null],
  [[900, 100, 104, 109, 108, 118, 121, 127, 133, 140], "drift", null],
  [[10, 10.2, 9.9, 10, 20, 20.3, 19.8, 20, 20.1, 20], "slowdown", 4],
  [[900, 400, 220, 150, 120, 108, 103, 101, 100.5, 100.2, 100.1, 100], "warmup", 5],
  [[40, 100, 101, 99, 100], "flat", 0],
])("calls the few samples %j %s", (values, verdict, steadyFrom) => {
  expect(estimateWarmup(values)).toMatchObject({ verdict, steadyFrom });
});

test.each([1, 3, 10])("a series that switches level every %i samples has the mean of both", (stay) => {
  const { steadyFrom, steady } = estimateWarmup(noisy(1200, (i) => (i < 60 ? 30 : Math.floor(i / stay) % 2 ? 6 : 4)));
  expect(steadyFrom).toBeCloseTo(60, -1);
  expect(steady?.mean).toBeCloseTo(5, 1);
});

test("finds a short warm-up in a long series, and prices it", () => {
  const estimate = estimateWarmup(noisy(200_000, (i) => (i < 100 ? 30 : 10)));
  expect(estimate.steadyFrom).toBe(100);
  expect(estimate.warmupCost).toBeCloseTo(200, -1);
});

test("gets at least 85% of constructed series right", () => {
  const hits = [...constructedSeries(7)].map((series) =>
    Number(isRight(series, estimateWarmup(series.values).steadyFrom)),
  );
  expect(mean(hits)).toBeGreaterThan(0.85);
});

test("the interval holds the true mean when the noise lingers", () => {
  const random = seededRandom(1);
  const held = Array.from({ length: 300 }, () => {
    let error = 0;
    const values = Array.from({ length: 1000 }, () => {
      error = 0.9 * error + 0.2 * randomNormal(random);
      return 100 + error;
    });
    const { steady } = estimateWarmup(values);
    return Number(Number(steady?.low) <= 100 && 100 <= Number(steady?.high));
  });
  expect(mean(held)).toBeGreaterThan(0.9);
});

test("any finite series gets an answer that keeps some samples", () => {
  const value = fc.oneof(fc.integer({ min: 0, max: 3 }), fc.double({ min: 0, max: 1e30, noNaN: true }));
  const property = fc.property(fc.array(value, { minLength: 1, maxLength: 400, size: "max" }), (values) => {
    const { discard, steady, steadyFrom } = estimateWarmup(values);
    expect(Number.isInteger(discard) && discard >= 0 && discard < values.length).toBe(true);
    expect(Number.isFinite(steady?.mean)).toBe(steadyFrom !== null);
  });
  fc.assert(property, fuzz(200));
});

test("refuses no samples, and samples that are not numbers", () => {
  expect(() => estimateWarmup([])).toThrow("at least one");
  expect(() => estimateWarmup([1, NaN])).toThrow("sample 1");
});

test.each([
  [[100], 0],
  [[110, 100], 0],
  [[900, 100], 1],
  [[900, 300, 100, 102, 99], 2],
  [[900, 100, 100, 170, 100], 1],
  [[112, 100, 95, 104, 98], 0],
  [[300, 100, 100, 300, 100, 100, 300], 0],
  [[100, 100, 40], 0],
  [Array.from({ length: 200 }, (_, i) => (i < 30 ? 900 : 100 + i)), 30],
  [[...Array(10).fill(100), ...Array(30).fill(150)], 0],
])("of the steps %j, %i are warm-up", (durations, count) => {
  expect(warmupStepCount(durations)).toBe(count);
});

describeCorpus("judged series", () => {
  test("are placed close to the judges", () => {
    const all = judgedSeries(corpus("warmup", "judged.jsonl.gz"));
    const score = scoreJudged(
      all,
      all.map(({ values }) => estimateWarmup(values).steadyFrom),
    );
    expect(score.medianError).toBeLessThanOrEqual(200);
    expect(score.meanOff).toBeLessThanOrEqual(0.16);
    expect(score.never).toBeLessThanOrEqual(0.05);
  });
});
