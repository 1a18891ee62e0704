import { HostRole } from "../dialects/dialect.js";
import { DeviceKind, HostKind } from "../model/events.js";
import { NONE, rowsWhere } from "../model/table.js";
import { isLinkedOf, issuerOf, issueTimesOf, streamsByWorkOf } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { roleColumn, rowsInRole } from "./host-roles.js";

/**
 * The job's work in the order in which it was asked for: kernels, or operators where there is no device. Among them are
 * the turns, which a job takes once an iteration.
 */
export interface Sequence {
  names: Uint32Array;
  /** A turn's `HostRole`; `None` for work. */
  roles: Uint8Array;
  /** Of the device's table for a kernel, else of the host's. */
  rows: Int32Array;
  /** When the host began to ask for it, ascending, and when it was done asking. */
  startsNs: Float64Array;
  endsNs: Float64Array;
}

function outermostOperator({ profile: { host } }: Facts, row: number): number {
  let at = row;
  while (host.parent[at] !== NONE && host.kind[host.parent[at]] === HostKind.Operator) at = host.parent[at];
  return at;
}

function workRows(facts: Facts, ofAllGpus: boolean): number[] {
  const { device, host, streams } = facts.profile;
  if (device.length === 0) {
    const thread = host.thread[host.kind.indexOf(HostKind.Operator)];
    const isOperator = (row: number): boolean => host.kind[row] === HostKind.Operator;
    return rowsWhere(
      host.length,
      (row) => isOperator(row) && host.thread[row] === thread && !isOperator(host.parent[row]),
    );
  }
  const isMain = new Uint8Array(streams.length);
  const gpus = new Set<number>();
  for (const stream of facts.whole.of(streamsByWorkOf).slice(0, ofAllGpus ? undefined : 1)) {
    if (!gpus.has(streams[stream].device)) isMain[stream] = 1;
    gpus.add(streams[stream].device);
  }
  const issuedNs = facts.whole.of(issueTimesOf);
  return rowsWhere(
    device.length,
    (row) =>
      isMain[device.stream[row]] === 1 && device.kind[row] === DeviceKind.Compute && Number.isFinite(issuedNs[row]),
  );
}

function turnRows(facts: Facts): number[] {
  const { DataLoader, Optimizer, Embedding, Drain, EventWait, GraphLaunch } = HostRole;
  const { host, device, strings } = facts.profile;
  // Without links, the host's times say nothing about the order of the kernels.
  if (device.length > 0 && !facts.of(isLinkedOf)) return [];
  // A layer may upload a small tensor, and waits for that as a loop waits for its result.
  const isUpload = strings.memo((name) => name.includes("HtoD"));
  const uploaders = new Set(
    device.operator.filter((_, row) => device.kind[row] === DeviceKind.Copy && isUpload(device.name[row])),
  );
  return rowsInRole(facts, DataLoader, Optimizer, Embedding, Drain, EventWait, GraphLaunch).filter(
    (row) => host.parent[row] === NONE || !uploaders.has(host.parent[row]),
  );
}

/** Of the main stream, or of the main stream of each GPU. */
export function sequenceOf(facts: Facts, ofAllGpus: boolean): Sequence {
  const { profile } = facts;
  const { host, device } = profile;
  const [work, turns] = [workRows(facts, ofAllGpus), turnRows(facts)];
  const onDevice = device.length > 0;
  const askedNs = onDevice ? facts.whole.of(issueTimesOf) : host.startNs;
  const hostRoles = roleColumn(facts);
  const length = work.length + turns.length;
  const [names, roles, rows] = [new Uint32Array(length), new Uint8Array(length), new Int32Array(length)];
  const [startsNs, endsNs] = [new Float64Array(length), new Float64Array(length)];
  for (let index = 0, next = 0, turn = 0, previousNs = -Infinity; index < length; index++) {
    const isTurn = next === work.length || host.startNs[turns[turn]] <= askedNs[work[next]];
    const row = isTurn ? turns[turn++] : work[next++];
    const timeNs = isTurn ? host.startNs[row] : askedNs[row];
    const asker = isTurn || !onDevice ? row : issuerOf(profile, row);
    const openerNs = asker === NONE ? timeNs : host.startNs[outermostOperator(facts, asker)];
    rows[index] = row;
    names[index] = isTurn || !onDevice ? host.name[row] : device.name[row];
    roles[index] = isTurn ? hostRoles[row] : HostRole.None;
    startsNs[index] = openerNs > previousNs ? openerNs : Math.max(timeNs, previousNs);
    endsNs[index] = asker === NONE ? timeNs + 1 : host.startNs[asker] + host.durationNs[asker];
    previousNs = Math.max(timeNs, previousNs);
  }
  return { names, roles, rows, startsNs, endsNs };
}
