import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { seededRandom } from "../../bench/support/random.js";
import { fuzz } from "../../test/support/fuzz.js";
import { analysed, findingsOf } from "../../test/support/jobs.js";
import { type Layout, type Load, simulatedJob } from "../../test/support/simulated-job.js";
import { whatIf } from "../index.js";

const upTo = (least: number, most: number) => fc.integer({ min: least, max: most });

const cases = (data: number, stages: number, metadata = fc.boolean()) =>
  fc.record({
    layout: fc.record({
      data: upTo(data, 4),
      tensor: upTo(1, 2),
      stages: upTo(stages, 3),
      microBatches: upTo(3, 5),
      steps: upTo(4, 6),
    }),
    options: fc.record({ metadata, drift: fc.constantFrom(0, 60e-6) }),
    seed: fc.nat(),
  });

/** A number from 0 to 1 that depends on its keys alone, so that a fix changes nothing else. */
const chance = (...keys: number[]) => {
  const random = seededRandom(keys.reduce((hash, key) => (Math.imul(hash, 7919) + key + 1) >>> 0, 17));
  random();
  return random();
};

/** A forward pass of about 10 ms, which jitters by 1%. */
const healthy =
  (seed: number): Load["forward"] =>
  ({ rank, step, microBatch }) =>
    10_000 * (0.99 + 0.02 * chance(seed, rank, step, microBatch));
const sizeOf = ({ data, tensor, stages }: Layout) => data * tensor * stages;

type Case = { layout: Layout; options: { metadata: boolean; drift: number }; seed: number };

/** Holds a check's saving to that of simulating the fix, and returns its finding. */
function holds(
  check: string,
  arbitrary: fc.Arbitrary<Case>,
  plant: (given: Case) => { faulty: Load; fixed: Load; fixedLayout?: Layout; finding?: object },
) {
  return fc.assert(
    fc.asyncProperty(arbitrary, async (given) => {
      const { faulty, fixed, fixedLayout = given.layout, finding = {} } = plant(given);
      const job = simulatedJob(given.layout, faulty);
      const found = findingsOf(await analysed(job.write(given.options)), check);
      expect(found).toMatchObject([finding]);
      const trueNs = job.stepNs - simulatedJob(fixedLayout, fixed).stepNs;
      expect(Math.abs(Number(found[0].savingNs) / trueNs - 1)).toBeLessThan(0.05);
    }),
    fuzz(6),
  );
}

describe("a saving is within 5% of simulating the fix", { timeout: 600_000 }, () => {
  test("of a rank that computes slowly", () =>
    holds("slow-rank", cases(3, 1), ({ layout, seed }) => {
      const [forward, slow] = [healthy(seed), seed % sizeOf(layout)];
      return {
        faulty: { forward: (place) => forward(place) * (place.rank === slow ? 1.6 : 1) },
        fixed: { forward },
        finding: { ranks: [slow], variant: "compute" },
      };
    }));

  test("of a DataLoader that is slow on every rank", () =>
    holds("slow-dataloader", cases(1, 1), ({ seed }) => ({
      faulty: { forward: healthy(seed), loading: (rank) => 30_000 + 20_000 * chance(seed, rank) },
      fixed: { forward: healthy(seed), loading: () => 1000 },
    })));

  test("of batches that differ in length", () =>
    holds("uneven-work", cases(3, 1), ({ layout: { data }, seed }) => {
      const forward = healthy(seed);
      // One replica after another gets the long sequences.
      const length = ({ replica, step }) => (replica === step % data ? 1.8 : 1);
      return {
        faulty: { forward: (place) => forward(place) * length(place) },
        fixed: { forward: (place) => (forward(place) * (data + 0.8)) / data },
        finding: { variant: "compute" },
      };
    }));

  test("of a long stage", () =>
    holds("stage-imbalance", cases(1, 2), ({ layout: { stages }, seed }) => {
      const forward = healthy(seed);
      return {
        faulty: { forward: (place) => forward(place) * (place.stage === stages - 1 ? 2 : 1) },
        fixed: { forward: (place) => (forward(place) * (stages + 1)) / stages },
      };
    }));

  test("of too few micro-batches", () =>
    holds("pipeline-bubbles", cases(1, 3), ({ layout, seed }) => ({
      faulty: { forward: healthy(seed) },
      // The finding states that it takes half a micro-batch to be 5% less efficient.
      fixed: { forward: (place) => 0.525 * healthy(seed)(place), transfer: 105 },
      fixedLayout: { ...layout, microBatches: 2 * layout.microBatches },
    })));

  test("of a group with a slow link", () =>
    holds("slow-link", cases(2, 2, fc.constant(true)), ({ seed }) => ({
      faulty: { forward: healthy(seed), reduction: (group) => (group === 0 ? 30_000 : 2000) },
      fixed: { forward: healthy(seed) },
    })));

  test("of a faster network, and of faster kernels on some ranks", () =>
    fc.assert(
      fc.asyncProperty(cases(2, 1), async ({ layout, options, seed }) => {
        const forward = (place) => healthy(seed)(place) * (place.replica === 0 ? 1.5 : 1);
        const job = simulatedJob(layout, { forward, reduction: () => 20_000, transfer: 1000 });
        const folder = job.write(options);
        const faster = simulatedJob(layout, { forward, reduction: () => 5000, transfer: 250 });
        const network = await whatIf(folder, [{ target: "communication", speedup: 4 }]);
        expect(Math.abs(network.savingNs / (job.stepNs - faster.stepNs) - 1)).toBeLessThan(0.05);

        const ranks = job.ranks.filter((rank) => Math.floor(rank / layout.tensor) % layout.data === 0);
        const halved = (place) => forward(place) / (place.replica === 0 ? 2 : 1);
        const mended = simulatedJob(layout, { forward: halved, reduction: () => 20_000, transfer: 1000 });
        const some = await whatIf(folder, [{ target: "kernel:gemm", speedup: 2 }], { ranks });
        expect(Math.abs(some.savingNs / (job.stepNs - mended.stepNs) - 1)).toBeLessThan(0.05);
      }),
      fuzz(4),
    ));
});

test.each([
  { data: 3, steps: 4, slow: 16, seed: 2143281148 },
  { data: 4, steps: 6, slow: 1, seed: 1 },
])("stages that name no groups are not aligned by the calls within their layers: %j", async (given) => {
  const [layout, forward] = [{ ...given, tensor: 2, stages: 3, microBatches: 3 }, healthy(given.seed)];
  const job = simulatedJob(layout, { forward: (place) => forward(place) * (place.rank === given.slow ? 1.6 : 1) });
  const found = findingsOf(await analysed(job.write({ metadata: false })), "slow-rank");
  expect(found).toMatchObject([{ ranks: [given.slow] }]);
  expect(Number(found[0].savingNs) / (job.stepNs - simulatedJob(layout, { forward }).stepNs)).toBeCloseTo(1, 1);
});

test("three unnamed groups that finish a call together by chance stay three", async () => {
  const [layout, forward] = [{ data: 2, tensor: 2, stages: 2, microBatches: 3, steps: 4 }, healthy(2147483627)];
  const job = simulatedJob(layout, { forward: (place) => forward(place) * (place.stage + 1) });
  const [{ savingNs }] = findingsOf(await analysed(job.write({ metadata: false })), "stage-imbalance");
  const even = simulatedJob(layout, { forward: (place) => forward(place) * 1.5 });
  expect(Number(savingNs) / (job.stepNs - even.stepNs)).toBeCloseTo(1, 1);
});

test("a healthy job has no late rank, and its heat map is blank", { timeout: 600_000 }, () =>
  fc.assert(
    fc.asyncProperty(cases(2, 1), async ({ layout, options, seed }) => {
      const { cluster } = await analysed(simulatedJob(layout, { forward: healthy(seed) }).write(options));
      expect(cluster).toMatchObject({ heldBackBy: "none", straggler: null });
      expect(cluster?.matchedShare).toBeGreaterThan(0.99);
      expect(new Set(cluster?.lateness?.values.flat())).toEqual(new Set([0]));
    }),
    fuzz(6),
  ),
);
