import { HostRole } from "../dialects/dialect.js";
import { roleFinder } from "../dialects/index.js";
import { maskOf, rowsLabelled } from "../model/columns.js";
import { HostKind } from "../model/events.js";
import type { Facts } from "./facts.js";
import { hostCount, labelsByName } from "./host-rows.js";
import { type Intervals, unionOfRows } from "./intervals.js";

interface HostRoles {
  /** The `HostRole` of each host row. */
  column: Uint8Array;
  /** The mask of the roles that some row has. */
  present: number;
  /** By mask, those that were asked for. */
  rows: Map<number, number[]>;
}

function hostRolesOf(facts: Facts): HostRoles {
  const roles = { column: new Uint8Array(facts.profile.host.length), present: 0, rows: new Map() };
  for (const ofCalls of [true, false]) {
    const find = roleFinder(ofCalls);
    const roleOf = (name: string): number => {
      const role = find(name);
      roles.present |= maskOf(role);
      return role;
    };
    labelsByName(facts, ofCalls ? maskOf(HostKind.Runtime) : ~maskOf(HostKind.Runtime), roleOf, roles.column);
  }
  return roles;
}

/** The `HostRole` of each host row. */
export function roleColumn(facts: Facts): Uint8Array {
  return facts.ofHost(hostRolesOf).column;
}

/** The host rows that have one of some roles, in order of start. */
export function rowsInRole(facts: Facts, ...roles: number[]): number[] {
  const { column, present, rows } = facts.ofHost(hostRolesOf);
  const mask = maskOf(...roles) & present;
  if (!rows.has(mask)) rows.set(mask, mask === 0 ? [] : rowsLabelled(column, mask));
  return rows.get(mask) as number[];
}

/** When some thread is in an event of one of some roles. */
export function timeInRole(facts: Facts, ...roles: number[]): Intervals {
  return unionOfRows(facts.profile.host, rowsInRole(facts, ...roles));
}

/** The roles of host events that may wait for the device. An operator stands in only where no calls are recorded. */
export function blockingRolesOf(facts: Facts): number[] {
  const callsHidden = facts.profile.device.length > 0 && hostCount(facts, HostKind.Runtime) === 0;
  return callsHidden
    ? [HostRole.Fetch]
    : [HostRole.Drain, HostRole.EventWait, HostRole.Transfer, HostRole.DrainingRelease];
}
