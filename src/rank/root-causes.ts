import { HostRole } from "../dialects/dialect.js";
import type { Edit } from "./edit.js";
import type { Facts } from "./facts.js";
import { timeInRole } from "./host-roles.js";
import { gcRowsOf } from "./host-rows.js";
import { type Intervals, unionOfRows, unite } from "./intervals.js";
import { profilerTimeOf } from "./profiler-cost.js";

/** When the host loads data, collects garbage or compiles. Each of these has a fix of its own. */
function rootCauseTimeOf(facts: Facts): Intervals {
  const collecting = unionOfRows(facts.profile.host, facts.of(gcRowsOf));
  return unite(collecting, timeInRole(facts, HostRole.DataLoader, HostRole.Compile));
}

function removing(intervals: Intervals): Edit | undefined {
  return intervals.length > 0 ? { hostTime: [{ intervals, keep: 0 }] } : undefined;
}

/** The run without them: for a fix that would merely hide them to be priced against. Undefined where there are none. */
export function withoutRootCausesOf(facts: Facts): Edit | undefined {
  return removing(facts.of(rootCauseTimeOf));
}

/** The run without the profiler, whose cost no fix of the host's work is credited with. */
export function withoutProfilerOf(facts: Facts): Edit | undefined {
  return removing(facts.ofHost(profilerTimeOf));
}

export function withoutRootCausesOrProfilerOf(facts: Facts): Edit | undefined {
  const profiler = facts.ofHost(profilerTimeOf);
  return profiler.length > 0 ? removing(unite(facts.of(rootCauseTimeOf), profiler)) : facts.of(withoutRootCausesOf);
}
