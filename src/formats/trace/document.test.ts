import fc from "fast-check";
import { expect, test } from "vitest";
import { fuzz } from "../../../test/support/fuzz.js";
import { Strings } from "../../model/strings.js";
import { TraceDocument } from "./document.js";
import { Field } from "./fields.js";
import { TraceFault } from "./limits.js";

function scan(chunks) {
  const strings = new Strings();
  const events = [];
  const headers = {};
  const document = new TraceDocument(strings, {
    header: (key, value) => {
      headers[key] = value;
    },
    event: (event) =>
      events.push({
        name: strings.get(event.text(Field.Name)),
        ns:
          BigInt(event.whole(Field.Start) || 0) * 1000n +
          BigInt(event.whole(Field.Start) >= 0 ? event.thousandths(Field.Start) : 0),
        bytes: event.whole(Field.Bytes),
        shapes: strings.get(event.text(Field.Shapes)),
      }),
  });
  for (const chunk of chunks) document.feed(chunk);
  return { messages: document.finish("trace.json").map(({ message }) => message), events, headers };
}

const names = (json) => scan([Buffer.from(json)]).events.map(({ name }) => name);
const cutAt = (bytes, at) => [bytes.subarray(0, at), bytes.subarray(at)];
const anyText = fc.oneof(
  fc.constantFrom("aten::mm", "aten::mm2", "", '"},{"ph":', "\\"),
  fc.fullUnicodeString({ maxLength: 12 }),
);
const otherKey = fc.constantFrom("x", "Ev Idx", "a\\b", '"', "traceEvents");
const event = fc
  .record(
    {
      ph: fc.constantFrom("X", "i"),
      name: anyText,
      ts: fc
        .tuple(fc.bigUintN(60), fc.boolean())
        .map(([ns, quoted]) => `@${quoted ? "s" : "n"}${ns / 1000n}.${String(ns % 1000n).padStart(3, "0")}@`),
      other: fc.jsonValue({ maxDepth: 2 }),
      args: fc.oneof(
        fc.constantFrom(null, [], "none"),
        fc
          .tuple(
            fc.dictionary(otherKey, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 }),
            fc.record(
              {
                bytes: fc.maxSafeInteger(),
                "Input Dims": fc.array(fc.array(fc.nat(99), { maxLength: 2 }), { maxLength: 2 }),
              },
              { requiredKeys: [] },
            ),
          )
          .map((parts) => Object.assign({}, ...parts)),
      ),
    },
    { requiredKeys: ["ph", "name", "ts"] },
  )
  .chain((fields) => fc.shuffledSubarray(Object.entries(fields), { minLength: Object.keys(fields).length }))
  .map(Object.fromEntries);

const trace = fc
  .tuple(fc.array(event, { maxLength: 5 }), fc.boolean(), fc.constantFrom(0, 1, "\t"))
  .map(([some, bare, indent]) => {
    // Repeats exercise the guesses that a familiar event gets.
    const events = [...some, ...some, ...some.slice(1)];
    const json = JSON.stringify(
      bare ? events : { before: { a: ["]"] }, traceEvents: events, after: "}" },
      null,
      indent,
    );
    return { events, bytes: Buffer.from(json.replace(/"@n([\d.]+)@"/g, "$1").replace(/"@s([\d.]+)@"/g, '"$1"')) };
  });

function expectAgreement(found, events) {
  expect(found.map((one) => ({ ...one, shapes: one.shapes && JSON.parse(one.shapes) }))).toEqual(
    events.map(({ name, ts, args }) => ({
      name,
      ns: BigInt(ts.replace(/\D/g, "")),
      bytes: args?.bytes ?? Number.NaN,
      shapes: args?.["Input Dims"] ?? "",
    })),
  );
}

test("agrees with JSON.parse wherever a chunk ends", () => {
  fc.assert(
    fc.property(trace, ({ events, bytes }) => {
      expect((JSON.parse(bytes.toString()).traceEvents ?? JSON.parse(bytes.toString())).length).toBe(events.length);
      const whole = scan([bytes]);
      expect(whole.messages).toEqual([]);
      expectAgreement(whole.events, events);
      expect(scan([...bytes].map((byte) => Uint8Array.of(byte)))).toEqual(whole);
      for (let at = 1; at < bytes.length; at++) expect(scan(cutAt(bytes, at))).toEqual(whole);
    }),
    fuzz(12),
  );
});

test("a trace cut at any byte gives its whole events and a notice", () => {
  fc.assert(
    fc.property(trace, ({ bytes }) => {
      const all = scan([bytes]).events;
      let count = 0;
      for (let at = 1; at < bytes.length; at++) {
        const { events, messages } = scan([bytes.subarray(0, at)]);
        expect(messages).toEqual([expect.stringContaining("cut short")]);
        expect(events).toEqual(all.slice(0, events.length));
        expect(events.length - count).toBe(events.length > count && bytes[at - 1] === 0x7d ? 1 : 0);
        count = events.length;
      }
      expect(count).toBe(all.length);
    }),
    fuzz(12),
  );
});

test("damaged bytes give a result or a fault, never a crash", () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('"{}[],:\\')))), {
    minLength: 1,
  });
  fc.assert(
    fc.property(trace, edits, fc.nat(), ({ bytes }, changes, cut) => {
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      try {
        expect(scan(cutAt(bytes, cut % bytes.length)).events.length).toBeLessThanOrEqual(
          bytes.filter((byte) => byte === 0x7b).length,
        );
      } catch (error) {
        if (!(error instanceof TraceFault)) throw error;
      }
    }),
    fuzz(1000),
  );
});

test.each([
  ['f["key"]'],
  ['say "a", "b" twice'],
  ['{"a": "x"} and more'],
  ["C:\\Users\\net.py"],
  ["C:\\Users\\"],
  ["tab\there"],
])("keeps the unescaped name %s, and what follows", (name) => {
  const one = `{"ph": "X", "name": "${name}", "ts": 1, "args": {"Call stack": "${name}"}}`;
  const { events, messages } = scan([Buffer.from(`[${one}, ${one}, ${one}, {"ph": "X", "name": "last"}]`)]);
  expect(events.map((found) => found.name)).toEqual([name, name, name, "last"]);
  expect(messages).toEqual([expect.stringContaining("repaired")]);
});

test("skips an event that cannot be mended, and no other", () => {
  const good = (name) => `{"ph": "X", "name": "${name}", "args": {"name": "inner"}}`;
  for (const bad of ['{"ph": "X", "name": "open, "ts"', '{"ph": "X" \0\0\0', '{"ph": "X", "args": {"a": [1, 2}}']) {
    expect(names(`[${good("a")}, ${bad}, ${good("b")}, ${good("c")}]`)).toEqual(["a", "b", "c"]);
  }
});

test("reads a byte-order mark, exponents and stray commas", () => {
  const { events } = scan([Buffer.from('\uFEFF[{"ph": "X", "ts": 1.5e3, "args": {"bytes": 1E+2,},},]')]);
  expect(events).toMatchObject([{ ns: 1_500_000n, bytes: 100 }]);
});
