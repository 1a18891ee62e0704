import { expect, test } from "vitest";
import { corpus, describeCorpus } from "../../../test/support/corpus.js";
import { analysed, findingsOf } from "../../../test/support/jobs.js";
import { MadeJob, slowOn } from "../../../test/support/made-job.js";

/** Each reduction moves 16 MB. */
const reducing = (computeUs: (rank: number) => number, reduceUs: number) =>
  new MadeJob(4).steps(4, (job) => job.compute(computeUs).collective(job.world, reduceUs));
const found = async (check: string, path: string) => findingsOf(await analysed(path), check);

test("wins what can hide behind compute, and no more", async () => {
  expect(await found("exposed-communication", reducing(() => 6000, 4000).write())).toMatchObject([{ savingNs: 4e6 }]);
  expect(await found("exposed-communication", reducing(() => 2000, 8000).write())).toMatchObject([{ savingNs: 2e6 }]);
});

test("hiding all of it is the best case, and the range says so", async () => {
  expect(await found("exposed-communication", reducing(() => 6000, 4000).write())).toMatchObject([
    { basis: "assumed", savingRangeNs: [0.9 * 0.6 * 4e6, 4.4e6] },
  ]);
});

test("leaves communication alone that compute hides", async () => {
  const job = new MadeJob(2).steps(3, (made) =>
    made.collective(made.world, 8000, "allreduce", undefined, { background: true }).compute(() => 9800),
  );
  expect(await found("exposed-communication", job.write())).toEqual([]);
});

test("has no saving, rather than one of 0, where the host sets the pace", async () => {
  const job = new MadeJob(2).steps(3, (made) =>
    made
      .compute(() => 3000)
      .collective(made.world, 3000)
      .host("work", () => 10_000, { ahead: true }),
  );
  expect(await found("exposed-communication", job.write())).toMatchObject([{ savingNs: null, priority: "medium" }]);
});

test("communication that outlasts all compute is a problem of its own", async () => {
  expect(await found("communication-bound", reducing(() => 2000, 8000).write())).toMatchObject([
    { variant: "sending", savingNs: null, priority: "high", evidence: { figures: { leftNs: 6e6 } } },
  ]);
  expect(await found("communication-bound", reducing(() => 6000, 4000).write())).toEqual([]);
});

const waiting = () => reducing(slowOn([3], 10_000, 40_000), 500);

test("waiting for a late rank is no communication", async () => {
  const { findings } = await analysed(waiting().write());
  expect(findings.filter(({ section }) => section === "communication")).toEqual([]);
});

test.each([[[0]], [[0, 1, 2]]])("with only ranks %j, claims no more than the sizes support", async (only) => {
  const report = await analysed(waiting().write({ only }));
  const [exposed] = findingsOf(report, "exposed-communication");
  // 24 MB cross each link, which at 10 GB/s takes 2.4 ms of the 40.5.
  expect(exposed).toMatchObject({ savingNs: 2.5e6, evidence: { figures: { toldApart: false, transmitNs: 2.5e6 } } });
  expect(exposed.evidence.summary.en).toContain("wait and transfer cannot be told apart");
  expect(findingsOf(report, "communication-bound")).toMatchObject([{ variant: "waiting" }]);
  expect(await found("exposed-communication", waiting().write({ only, metadata: false }))).toMatchObject([
    { savingNs: null },
  ]);
});

describeCorpus("the fix fits the job", () => {
  test("DDP's options are named where DDP runs, and nowhere else", async () => {
    const [ddp] = await found("exposed-communication", corpus("kineto/mi300-resnet-ddp"));
    expect(ddp.fix).toContain("bucket_cap_mb");
    const { findings } = await analysed(corpus("jobs/megatron-tp8/rank1.json.gz"));
    expect(findings.map(({ check }) => check)).toContain("exposed-communication");
    expect(findings.map(({ fix }) => fix).join()).not.toMatch(/DDP|no_sync/);
  });
});
