import { HostRole } from "../dialects/dialect.js";
import { maskOf } from "../model/columns.js";
import { HostKind } from "../model/events.js";
import { NONE } from "../model/table.js";
import type { Facts } from "./facts.js";
import { rowsInRole } from "./host-roles.js";
import { hostThreadsOf } from "./host-rows.js";

export const ThreadRole = {
  /** Takes no part in the step: a watchdog, a logger. */
  Bystander: 0,
  /** Runs operators or launches work: the main thread, autograd's. */
  Worker: 1,
  /** Runs collectives on the CPU. */
  Communicator: 2,
  /** Runs tasks from a queue whose hand-offs are recorded. */
  Consumer: 3,
} as const;

function markLaunching(launches: Int32Array, thread: Uint32Array, roles: Uint8Array): void {
  for (let row = 0; row < launches.length; row++)
    if (launches[row] !== NONE) roles[thread[launches[row]]] = ThreadRole.Worker;
}

/** Each thread's `ThreadRole`, and the thread that drives the steps. A profile without threads gets one. */
export function threadRolesOf(facts: Facts): { roles: Uint8Array; main: number } {
  const { host, device, threads } = facts.profile;
  const roles = new Uint8Array(Math.max(1, threads.length));
  markLaunching(device.launch, host.thread, roles);
  for (const [thread, kinds] of hostThreadsOf(facts).threadKinds.entries()) {
    if (kinds & maskOf(HostKind.Dequeue)) roles[thread] = ThreadRole.Consumer;
    else if (kinds & maskOf(HostKind.Operator)) roles[thread] = ThreadRole.Worker;
  }
  for (const row of rowsInRole(facts, HostRole.HostCollective)) roles[host.thread[row]] = ThreadRole.Communicator;

  let first = host.kind.indexOf(HostKind.Step);
  if (first < 0) {
    const backward = new Set(rowsInRole(facts, HostRole.Backward).map((row) => host.thread[row]));
    first = host.thread.findIndex((thread) => roles[thread] === ThreadRole.Worker && !backward.has(thread));
  }
  if (first < 0) first = host.thread.findIndex((thread) => roles[thread] === ThreadRole.Worker);
  const main = host.thread[Math.max(0, first)] ?? 0;
  roles[main] = ThreadRole.Worker;
  return { roles, main };
}
