// Host time that no change to the code around it wins back.

import { HostRole } from "../dialects/dialect.js";
import { isSleep, setsUp, waitsByName } from "../dialects/python.js";
import { HostKind } from "../model/events.js";
import { NONE } from "../model/table.js";
import type { Facts } from "./facts.js";
import { rowsInRole } from "./host-roles.js";
import { hostRowsNamed, hostRowsOfKind } from "./host-rows.js";
import { hostCausesOf } from "./idle-causes.js";
import { type Intervals, unionOfRows, unite } from "./intervals.js";
import { threadRolesOf } from "./thread-roles.js";
import { workloadOf } from "./workload.js";

/** When the main thread is in the profiler, or waits for the device, for other ranks or, outside training, for a request. */
export function waitingTimeOf(facts: Facts): Intervals {
  const { host } = facts.profile;
  const { main } = facts.whole.of(threadRolesOf);
  const { task, engine } = facts.of(workloadOf);
  const waits = [
    rowsInRole(facts, HostRole.Profiler, HostRole.AwaitWork),
    task === "training" ? [] : rowsInRole(facts, HostRole.Await),
    task === "training" ? [] : hostRowsNamed(facts, { test: waitsByName }, HostKind.Annotation),
    // An engine sleeps between two looks at its queue.
    engine ? hostRowsNamed(facts, { test: isSleep }) : [],
  ];
  return waits
    .map((rows) =>
      unionOfRows(
        host,
        rows.filter((row) => host.thread[row] === main),
      ),
    )
    .reduce(unite);
}

function callRowsOf(facts: Facts): number[] {
  return hostRowsOfKind(facts, HostKind.Runtime);
}

/** That, the runtime's calls, and all that has a cause and a fix of its own. */
export function excusedTimeOf(facts: Facts): Intervals {
  const { host } = facts.profile;
  const { main } = facts.whole.of(threadRolesOf);
  const calls = unionOfRows(
    host,
    facts.ofHost(callRowsOf).filter((row) => host.thread[row] === main),
  );
  return [calls, ...facts.of(hostCausesOf).map(({ time }) => time)].reduce(unite, facts.of(waitingTimeOf));
}

/** Whether a call, or one around it, has the name of something that a job does once. */
export function isSetUp({ profile: { host, strings } }: Facts, row: number): boolean {
  for (let at = row; at !== NONE && host.kind[at] !== HostKind.Step; at = host.parent[at]) {
    if (setsUp(strings.get(host.name[at]))) return true;
  }
  return false;
}
