// What the profiler adds to each operator: estimated from the trace, and measured against the same job without it.
// `npm run bench -- profiler-cost FOLDER`, where FOLDER holds what bench/profiler-cost.py recorded.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readProfile } from "../src/formats/profile.js";
import { findRanks } from "../src/formats/recognise.js";
import { HostKind } from "../src/model/events.js";
import { formatNs, formatShare } from "../src/model/format.js";
import { Facts } from "../src/rank/facts.js";
import { hostCount } from "../src/rank/host-rows.js";
import { operatorCostOf } from "../src/rank/profiler-cost.js";

interface Timed {
  file: string;
  steps: number;
  plainNs: number;
  profiledNs: number;
}

const [folder] = process.argv.slice(2);
const timed: Timed[] = JSON.parse(readFileSync(join(folder, "times.txt"), "utf8"));
const rows: Record<string, string>[] = [];
for (const { file, steps, plainNs, profiledNs } of timed) {
  const facts = new Facts(await readProfile(findRanks(join(folder, file)).sources[0]));
  const measuredNs = ((profiledNs - plainNs) * steps) / hostCount(facts, HostKind.Operator);
  const estimatedNs = operatorCostOf(facts);
  rows.push({
    file,
    "step longer by": formatShare(profiledNs / plainNs - 1),
    "measured, each operator": formatNs(measuredNs),
    estimated: formatNs(estimatedNs),
    share: formatShare(estimatedNs / measuredNs),
  });
}
console.table(rows);
