// Each stated limit, just inside and just past, under a cap on memory and time. Inside, there must be a result; past
// it, a refusal or a notice that names the limit. Exits with 1 otherwise. Needs util-linux's prlimit, tar and zstd.
import { withTemporaryFolder } from "../src/io/temporary.js";
import type { Notice } from "../src/model/errors.js";
import { graphLimits } from "./limits/graphs.js";
import type { Limit } from "./limits/limit.js";
import { packingLimits } from "./limits/packing.js";
import { profileLimits } from "./limits/profiles.js";
import { queryLimits } from "./limits/queries.js";
import { resultLimits } from "./limits/results.js";
import { settingLimits } from "./limits/settings.js";
import { cli, isWanted, runOnce } from "./process.js";

const CAPS = { seconds: 120, mebibytes: 6144 };
const OMISSIONS = ["left-out", "skipped-events", "not-measured"];

const topics = {
  profile: profileLimits,
  packing: packingLimits,
  results: resultLimits,
  settings: settingLimits,
  graph: graphLimits,
  query: queryLimits,
};

function attempt(name: string, limit: Limit, size: number, folder: string): void {
  const args = limit.make(size, folder);
  const caps = { ...CAPS, mebibytes: limit.mebibytes ?? CAPS.mebibytes };
  const { status, stdout, stderr, seconds, peakMiB } = runOnce([cli, ...args], folder, caps);
  const notices: Notice[] = status === 0 && args.includes("--json") ? JSON.parse(stdout).notices : [];
  const omitted = notices.filter(({ code }) => OMISSIONS.includes(code)).map(({ message }) => message);
  const said = (status === 0 ? omitted.join(" ") : stderr.trim().split("\n")[0]).replaceAll(folder, "");
  const isRefused = (status === 0 || status === 2) && (limit.says ?? /limit/).test(said);
  const holds = size === limit.past ? isRefused : status === 0 && !isRefused;
  if (!holds) process.exitCode = 1;
  const use = `exit ${status}, ${seconds.toFixed(1)} s, ${Math.round(peakMiB)} MiB`;
  console.log(`${holds ? "ok    " : "FAILED"} ${name} (${size.toLocaleString("en")}): ${use} ${said.slice(0, 140)}`);
}

for (const [topic, limits] of Object.entries(topics)) {
  for (const [what, limit] of Object.entries(limits)) {
    for (const side of ["inside", "past"] as const) {
      const [name, size] = [`${topic}: ${what}, ${side}`, limit[side]];
      if (size !== undefined && isWanted(name))
        await withTemporaryFolder((folder) => attempt(name, limit, size, folder));
    }
  }
}
