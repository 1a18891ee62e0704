import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz } from "../../test/support/fuzz.js";
import { coveredNs, intersect, largest, subtract, totalNs, unionOf, unionOfWindows, unite } from "./intervals.js";

const window = fc.tuple(fc.nat(60), fc.nat(15)).map(([startNs, length]) => ({ startNs, endNs: startNs + length }));
const windows = fc.array(window, { maxLength: 25 });
const instants = Array.from({ length: 80 }, (_, ns) => ns);
const holds = (list, ns) => list.some(({ startNs, endNs }) => startNs <= ns && ns < endNs);

function expectSet(intervals, test) {
  const list = [...intervals.startNs].map((startNs, i) => ({ startNs, endNs: intervals.endNs[i] }));
  expect(list.every(({ startNs, endNs }, i) => startNs < endNs && (i === 0 || list[i - 1].endNs < startNs))).toBe(true);
  expect(instants.filter((ns) => holds(list, ns))).toEqual(instants.filter(test));
  expect(totalNs(intervals)).toBe(instants.filter(test).length);
}

test("sets of time agree with a count of each nanosecond", () => {
  fc.assert(
    fc.property(windows, windows, window, (as, bs, cut) => {
      const [a, b] = [unionOfWindows(as), unionOfWindows(bs)];
      const sorted = as.toSorted((x, y) => x.startNs - y.startNs);
      const startNs = Float64Array.from(sorted, (w) => w.startNs);
      const durationNs = Float64Array.from(sorted, (w) => w.endNs - w.startNs);
      const labels = Uint8Array.from(sorted, (w) => w.endNs % 3);
      const labelled = as.filter((w) => w.endNs % 3 > 0);
      expectSet(unionOf({ startNs, durationNs, length: as.length }, labels, 0b110), (ns) => holds(labelled, ns));
      expectSet(unite(a, b), (ns) => holds(as, ns) || holds(bs, ns));
      expectSet(intersect(a, b), (ns) => holds(as, ns) && holds(bs, ns));
      expectSet(subtract(a, b), (ns) => holds(as, ns) && !holds(bs, ns));
      expect(coveredNs(a, cut.startNs, cut.endNs)).toBe(totalNs(intersect(a, unionOfWindows([cut]))));
    }),
    fuzz(200),
  );
});

test("the largest few are those that a stable sort puts first", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(20)), fc.integer({ min: 1, max: 6 }), (sizes, limit) => {
      const sorted = [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a]);
      expect(largest(sizes.length, (i) => sizes[i], limit)).toEqual(sorted.slice(0, limit));
    }),
    fuzz(200),
  );
});
