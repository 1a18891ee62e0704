import { HostRole } from "../dialects/dialect.js";
import { deviceDialectOf } from "../dialects/index.js";
import { maskOf } from "../model/columns.js";
import { DeviceKind, HostKind, KERNELS, MOVES } from "../model/events.js";
import type { TimeWindow } from "../model/finding.js";
import type { Profile } from "../model/profile.js";
import type { Facts } from "./facts.js";
import { timeInRole } from "./host-roles.js";
import { type Intervals, spanOf, subtract, unionOf, unionOfWindows, unite } from "./intervals.js";
import { hostCollectiveTimeOf } from "./own-pauses.js";

/** When the device is busy, and with what. The host stands in for it in a profile without device events. */
export interface Busy {
  compute: Intervals;
  communication: Intervals;
  /** Communication while nothing computes. */
  exposedCommunication: Intervals;
  /** Copies and sets while neither runs. */
  exposedMemory: Intervals;
  all: Intervals;
  /** From the first device event to the last; null without any. */
  span: TimeWindow | null;
}

/** The kinds of device rows that count in the breakdown, as a mask. */
export function busyKindsOf(profile: Profile): number {
  return deviceDialectOf(profile).copiesAreBusy ? KERNELS | MOVES : KERNELS;
}

function layered(compute: Intervals, communication: Intervals, memory: Intervals, span: TimeWindow | null): Busy {
  const kernels = unite(compute, communication);
  return {
    compute,
    communication,
    exposedCommunication: subtract(communication, compute),
    exposedMemory: subtract(memory, kernels),
    all: unite(kernels, memory),
    span,
  };
}

export function busyOf(facts: Facts): Busy {
  const { device, host } = facts.profile;
  if (device.length === 0) {
    const operators = unionOf(host, host.kind, maskOf(HostKind.Operator));
    const compute = subtract(operators, timeInRole(facts, HostRole.DataLoader, HostRole.CollectiveWait));
    return layered(compute, facts.of(hostCollectiveTimeOf), unionOfWindows([]), null);
  }
  const kinds = busyKindsOf(facts.profile);
  const timeIn = (mask: number): Intervals => unionOf(device, device.kind, mask);
  return layered(
    timeIn(maskOf(DeviceKind.Compute)),
    timeIn(maskOf(DeviceKind.Communication)),
    timeIn(kinds & MOVES),
    spanOf(device, kinds),
  );
}
