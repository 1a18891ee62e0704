import { HostRole } from "../dialects/dialect.js";
import type { Edit } from "./edit.js";
import { jointEdit } from "./edit.js";
import type { Facts } from "./facts.js";
import { timeInRole } from "./host-roles.js";
import { gcRowsOf } from "./host-rows.js";
import { type Intervals, unionOfRows, unite } from "./intervals.js";
import { profilerTimeOf, tracerTimeOf } from "./profiler-cost.js";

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

/** The run without the Python tracer, whose cost no fix of the host's work is credited with. */
export function withoutTracerOf(facts: Facts): Edit | undefined {
  return removing(facts.ofHost(tracerTimeOf));
}

export function withoutRootCausesOrTracerOf(facts: Facts): Edit | undefined {
  const tracer = facts.ofHost(tracerTimeOf);
  return tracer.length > 0 ? removing(unite(facts.of(rootCauseTimeOf), tracer)) : facts.of(withoutRootCausesOf);
}

function unprofiledRunsOf(): Map<Edit | undefined, Edit> {
  return new Map();
}

/** The same edit, priced on a run from which all the profiler's time is gone. */
export function unprofiled(facts: Facts, edit: Edit): Edit {
  const intervals = facts.ofHost(profilerTimeOf);
  if (intervals.length === 0) return edit;
  // Edits that share their `after` share its replay.
  const known = facts.of(unprofiledRunsOf);
  if (!known.has(edit.after))
    known.set(edit.after, jointEdit([edit.after ?? {}, { hostTime: [{ intervals, keep: 0 }] }]));
  return { ...edit, after: known.get(edit.after) };
}
