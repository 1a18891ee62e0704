import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz } from "../../test/support/fuzz.js";
import { DROPPED, startOrder } from "./order.js";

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
