import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz } from "../../test/support/fuzz.js";
import { DROPPED, largestFirst, startOrder, timeOrder } from "./order.js";
import { lowerBoundNear } from "./table.js";

test("orders by start, longer first, else as given, and leaves dropped rows out", () => {
  const events = fc.array(fc.tuple(fc.oneof(fc.nat(12), fc.nat(12), fc.constant(DROPPED)), fc.nat(2)), {
    maxLength: 60,
    size: "max",
  });
  fc.assert(
    fc.property(events, (rows) => {
      const all = [...rows.keys()];
      const order = startOrder(
        Float64Array.from(rows, ([start]) => start),
        Float64Array.from(rows, ([, duration]) => duration),
      );
      const kept = all.filter((row) => rows[row][0] !== DROPPED);
      expect([...(order ?? all)]).toEqual(kept.sort((a, b) => rows[a][0] - rows[b][0] || rows[b][1] - rows[a][1]));
    }),
    fuzz(500),
  );
});

const numbers = fc.array(fc.integer({ min: -9, max: 9 }), { maxLength: 60, size: "max" });

test("orders times and amounts as a stable sort does", () => {
  fc.assert(
    fc.property(numbers, (values) => {
      const places = [...values.keys()];
      expect([...timeOrder(new Float64Array(values))]).toEqual(places.toSorted((a, b) => values[a] - values[b]));
      expect([...largestFirst(new Float64Array(values))]).toEqual(places.toSorted((a, b) => values[b] - values[a]));
    }),
    fuzz(300),
  );
});

test("a search finds the same place wherever it starts", () => {
  fc.assert(
    fc.property(numbers, fc.integer({ min: -10, max: 10 }), fc.nat(), (values, wanted, near) => {
      const place = lowerBoundNear(new Float64Array(values).sort(), wanted, near % (values.length + 1));
      expect(place).toBe(values.filter((value) => value < wanted).length);
    }),
    fuzz(300),
  );
});
