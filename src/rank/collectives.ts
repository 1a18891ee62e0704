// A rank's collectives in one table, whichever library ran them and however much was recorded.

import { LIBRARY_RANGE, operationIn, PEER_OPERATOR } from "../dialects/collectives.js";
import { HostRole } from "../dialects/dialect.js";
import { type Collectives, collectiveSchema, DeviceKind } from "../model/events.js";
import type { ProcessGroup, Profile } from "../model/profile.js";
import { createTable, NONE, rowsWhere } from "../model/table.js";
import { dtypeBytes, firstInputElements, parseList } from "../model/tensors.js";
import { busyOf } from "./busy.js";
import { stepSlots } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { rowsInRole } from "./host-roles.js";
import { coveredNs, unionOfRows } from "./intervals.js";
import { causeTimesOf, countedStepsOf } from "./ledger.js";
import { stepFinder, stepsOf } from "./steps.js";

/** How far above its launch the range that names a kernel's collective may lie. */
const MAX_ANCESTORS = 6;
/**
 * No link that joins devices is much slower than 100 Gb/s, nor one that joins hosts than 10 Gb/s, and neither takes
 * longer to start. A call that outlasts its size at that speed may have waited for another rank.
 */
const SLOWEST_LINK = {
  device: { bytesPerNs: 10, latencyNs: 100_000 },
  host: { bytesPerNs: 1, latencyNs: 1_000_000 },
};

/** A call that names no group is in the only one, if the metadata has just one. */
export function groupFinder({ meta: { groups = [] } }: Profile): (id: string) => ProcessGroup {
  const only = groups.length === 1 ? groups[0] : undefined;
  return (id) => (id === "" ? only : groups.find((group) => group.id === id)) ?? { id, description: "", ranks: [] };
}

/** What each rank's link carries per byte of the message, as nccl-tests defines it; null where that is not known. */
export function busFactor(operation: string, groupSize: number): number | null {
  if (/^(broadcast|reduce|send|recv)$/.test(operation)) return 1;
  if (groupSize < 2) return null;
  const others = (groupSize - 1) / groupSize;
  if (operation === "allreduce") return 2 * others;
  return /^(allgather|reducescatter|alltoall|gather|scatter)$/.test(operation) ? others : null;
}

/** Whether a call works on a host thread, as gloo's do. */
export function runsOnHost({ host, device }: Collectives, row: number): boolean {
  return device[row] === NONE && host[row] !== NONE;
}

/** One row for each call, in order of start, with its time and with what the reader knew of it. */
function listed(facts: Facts): Collectives {
  const { collectives: stated, device, host } = facts.profile;
  const summarised = rowsWhere(stated.length, (row) => stated.durationNs[row] > 0);
  const statedRows = new Map(Array.from(stated.device, (kernel, row) => [kernel, row]));
  const kernels = rowsWhere(device.length, (row) => device.kind[row] === DeviceKind.Communication);
  const hostRows = rowsInRole(facts, HostRole.HostCollective);
  // Where the vendor lists the calls, a kernel that it leaves out is a part of one.
  const deviceCount = summarised.length || kernels.length;
  const startOf = (at: number): number =>
    at >= deviceCount
      ? host.startNs[hostRows[at - deviceCount]]
      : (stated.startNs[summarised[at]] ?? device.startNs[kernels[at]]);
  const order = rowsWhere(deviceCount + hostRows.length, () => true).sort((a, b) => startOf(a) - startOf(b));
  const sources = order.map((at) =>
    at < deviceCount ? (summarised[at] ?? statedRows.get(kernels[at]) ?? NONE) : NONE,
  );

  const table = createTable(collectiveSchema, order.length);
  for (const column of Object.keys(collectiveSchema) as (keyof typeof collectiveSchema)[]) {
    const [from, to] = [stated[column], table[column]];
    for (let row = 0; row < table.length; row++) if (sources[row] !== NONE) to[row] = from[sources[row]];
  }
  for (const [row, at] of order.entries()) {
    if (at < summarised.length) continue;
    const [side, event] =
      at < deviceCount ? (["device", kernels[at]] as const) : (["host", hostRows[at - deviceCount]] as const);
    table[side][row] = event;
    for (const column of ["name", "startNs", "durationNs"] as const)
      table[column][row] = facts.profile[side][column][event];
  }
  return table;
}

function nameOperations(profile: Profile, table: Collectives): void {
  const { strings, host, device } = profile;
  const idOf = (name: string): number => strings.intern(operationIn(name));
  const operationOf = strings.memo(idOf);
  const rangeOperationOf = strings.memo((name) => (LIBRARY_RANGE.test(name) ? idOf(name) : 0));
  const sizeOf = strings.memo((id) => (id ? groupFinder(profile)(id).ranks.length : 0));
  const unnamed = strings.intern("collective");

  /** NCCL runs an all-to-all as sends and receives; the range around the launch tells which was meant. */
  function askedFor(kernel: number): number {
    let at = device.launch[kernel] ?? NONE;
    for (let depth = 0; at !== NONE && depth < MAX_ANCESTORS; depth++, at = host.parent[at]) {
      if (rangeOperationOf(host.name[at])) return rangeOperationOf(host.name[at]);
    }
    return 0;
  }

  for (let row = 0; row < table.length; row++) {
    table.operation[row] =
      operationOf(table.operation[row]) || askedFor(table.device[row]) || operationOf(table.name[row]) || unnamed;
    table.groupSize[row] ||= sizeOf(table.group[row]);
  }
}

/** A call on the host has its tensors' shapes, and the operator that began it has the other rank. */
function readHostArguments({ strings, host }: Profile, table: Collectives): void {
  const elementsOf = strings.memo(firstInputElements);
  const dtypeOf = strings.memo((dtypes) => strings.intern(parseList(dtypes)[0] ?? ""));
  const namesPeer = strings.memo((name) => PEER_OPERATOR.name.test(name));
  const peerOf = strings.memo((scalars) =>
    Number(/^\d{1,9}$/.exec(parseList(scalars)[PEER_OPERATOR.argument]) ?? NONE),
  );
  for (let row = 0; row < table.length; row++) {
    if (!runsOnHost(table, row)) continue;
    const event = table.host[row];
    table.dtype[row] = dtypeOf(host.dtypes[event]);
    table.bytes[row] = elementsOf(host.shapes[event]) * dtypeBytes(strings.get(table.dtype[row]));
    let before = event - 1;
    while (before >= 0 && event - before < MAX_ANCESTORS && host.thread[before] !== host.thread[event]) before--;
    if (before >= 0 && namesPeer(host.name[before])) table.peer[row] = peerOf(host.scalars[before]);
  }
}

function placeInSteps(facts: Facts, table: Collectives): void {
  const { all, source } = facts.of(stepsOf);
  const indexOf = new Map(all.map((step, index) => [step.number, index]));
  const [onHost, onDevice] = [stepFinder(facts, "host"), stepFinder(facts, "device")];
  // A call on a side stream can begin while the step before still computes, so its launch decides.
  const slots = stepSlots(facts, all);
  for (let row = 0; row < table.length; row++) {
    const slot = table.device[row] === NONE ? NONE : slots[table.device[row]];
    const hasEvent = table.device[row] !== NONE || table.host[row] !== NONE;
    if (table.stepNumber[row] !== NONE && source === "marked")
      table.step[row] = indexOf.get(table.stepNumber[row]) ?? NONE;
    else if (!hasEvent && all.length === 1) table.step[row] = 0;
    else if (slot > 0) table.step[row] = slot - 1;
    else table.step[row] = (runsOnHost(table, row) ? onHost : onDevice)(table.startNs[row]);
  }
}

/** For each call, the shortest of those with its operation, group and size: the one that waited least. */
export function shortestAlikeNs({ operation, group, bytes, durationNs, length }: Collectives): Float64Array {
  const keyOf = (row: number): string => `${operation[row]} ${group[row]} ${bytes[row]}`;
  const shortestNs = new Map<string, number>();
  for (let row = 0; row < length; row++) {
    if (durationNs[row] > 0)
      shortestNs.set(keyOf(row), Math.min(durationNs[row], shortestNs.get(keyOf(row)) ?? Infinity));
  }
  return Float64Array.from(durationNs, (_, row) => shortestNs.get(keyOf(row)) ?? 0);
}

/** Whether the profiler itself timed the data on the wire. */
function timesTransfers({ transfers, collectives }: Profile): boolean {
  return transfers.length > 0 || collectives.transferNs.some((ns) => ns > 0);
}

function measure(facts: Facts, table: Collectives): void {
  const { transfers, strings, kernelsKnown } = facts.profile;
  const { startNs, durationNs, bytes } = table;
  const { exposedCommunication } = facts.of(busyOf);
  const moving = unionOfRows(
    transfers,
    rowsWhere(transfers.length, () => true).sort((a, b) => transfers.startNs[a] - transfers.startNs[b]),
  );
  const isTimed = timesTransfers(facts.profile);
  const alikeNs = shortestAlikeNs(table);
  for (let row = 0; row < table.length; row++) {
    const endNs = startNs[row] + durationNs[row];
    table.exposedNs[row] = kernelsKnown ? coveredNs(exposedCommunication, startNs[row], endNs) : durationNs[row];
    table.transferNs[row] ||= coveredNs(moving, startNs[row], endNs);
    if (isTimed || bytes[row] === 0) continue;
    const { bytesPerNs, latencyNs } = SLOWEST_LINK[runsOnHost(table, row) ? "host" : "device"];
    const carriedBytes = bytes[row] * (busFactor(strings.get(table.operation[row]), table.groupSize[row]) ?? 1);
    table.transferNs[row] = Math.min(alikeNs[row], Math.round(latencyNs + carriedBytes / bytesPerNs));
  }
}

function completed(facts: Facts): Collectives {
  const table = listed(facts);
  if (table.length === 0) return table;
  nameOperations(facts.profile, table);
  readHostArguments(facts.profile, table);
  placeInSteps(facts, table);
  measure(facts, table);
  return table;
}

/** Every call of the recording, in order of start. */
export function collectivesOf(facts: Facts): Collectives {
  return facts.whole.of(completed);
}

/** The rows of the calls in the steps that count. */
export function steadyCollectivesOf(facts: Facts): number[] {
  const { step, length } = facts.of(collectivesOf);
  const counted = facts.of(countedStepsOf);
  return rowsWhere(length, (row) => counted[step[row]] === 1);
}

/** Per step, the exposed time in which the profiler saw data on the wire; null where it does not record that. */
export function exposedOnWireNs(facts: Facts): number | null {
  if (!timesTransfers(facts.profile)) return null;
  const { exposedNs, transferNs } = facts.of(collectivesOf);
  const totalNs = facts.of(steadyCollectivesOf).reduce((ns, row) => ns + Math.min(exposedNs[row], transferNs[row]), 0);
  return Math.min(facts.of(causeTimesOf).communication ?? 0, totalNs / facts.of(stepsOf).steady.length);
}
