import { afterEach, expect, test, vi } from "vitest";
import { slowReport, twoRankReport } from "../../test/report/samples.js";
import { insights } from "../checks/index.js";
import { slowRank } from "../checks/job/slow-rank.js";
import { pageableCopies } from "../checks/memory/pageable-copies.js";
import { FileError } from "../model/errors.js";
import * as criticalPath from "../replay/critical-path.js";
import * as timeline from "../timeline/timeline.js";

afterEach(() => vi.restoreAllMocks());

function fail(): never {
  throw new TypeError("planted");
}

test.each(["run", "word"] as const)(
  "a check that throws in `%s` becomes a notice, and loses nothing else",
  async (method) => {
    const whole = await slowReport();
    vi.spyOn(pageableCopies, method).mockImplementation(fail);
    const { findings, checks, notices } = await slowReport();
    const others = whole.findings.filter(({ check }) => check !== "pageable-copies");
    expect([findings, findings.length]).toEqual([others, whole.findings.length - 1]);
    expect(checks).toContainEqual(expect.objectContaining({ check: "pageable-copies", status: "skipped" }));
    expect(notices).toMatchObject([
      { code: "internal-error", message: expect.stringMatching(/pageable-copies.*planted/) },
    ]);
  },
);

test("so do an analysis, and a check across ranks", async () => {
  vi.spyOn(insights.kernels, "source").mockImplementation(fail);
  vi.spyOn(slowRank, "needs", "get").mockReturnValue([fail]);
  const { ranks, notices } = await twoRankReport();
  const failed = notices.filter(({ code }) => code === "internal-error").map(({ message }) => message.split(" ")[0]);
  expect(new Set(failed)).toEqual(new Set(["kernels", "slow-rank"]));
  const ids = ranks[0].insights.map(({ id }) => id);
  expect([ids.includes("kernels"), ids.includes("copies")]).toEqual([false, true]);
});

test.each([
  ["critical-path", () => vi.spyOn(criticalPath, "criticalPathOf"), true],
  ["timeline", () => vi.spyOn(timeline, "timelineFor"), false],
] as const)("so does the %s", async (id, spy, hasTimeline) => {
  const whole = await slowReport();
  spy().mockImplementation(fail);
  const { findings, ranks, notices } = await slowReport();
  expect(findings).toEqual(whole.findings);
  expect(ranks[0].timeline !== null).toBe(hasTimeline);
  expect(notices).toMatchObject([{ code: "internal-error", message: expect.stringMatching(`^${id} .*planted`) }]);
});

test("a fault in the user's own file still stops the run", async () => {
  vi.spyOn(pageableCopies, "run").mockRejectedValue(new FileError("rules.yaml", "is not YAML"));
  await expect(slowReport()).rejects.toThrow("rules.yaml: is not YAML");
});
