// A draft is a profile whose rows are in any order and whose events are not yet nested. Every reader makes one.
import {
  collectiveSchema,
  deviceSchema,
  frequencySchema,
  type HostEvents,
  HostKind,
  hostSchema,
  kernelDetailSchema,
  linkSchema,
  memorySchema,
  transferSchema,
  waitSchema,
} from "../model/events.js";
import type { KernelRule } from "../model/kernel-class.js";
import { sortTable, startOrder } from "../model/order.js";
import type { Profile, RankSource, Vendor } from "../model/profile.js";
import { Strings } from "../model/strings.js";
import { createTable, NONE } from "../model/table.js";
import { findCommunication } from "./communication.js";

export function emptyProfile(source: RankSource, vendor: Vendor): Profile {
  return {
    source,
    meta: { vendor },
    originNs: 0n,
    strings: new Strings(),
    threads: [],
    streams: [],
    host: createTable(hostSchema, 0),
    device: createTable(deviceSchema, 0),
    kernelsKnown: true,
    kernelDetails: createTable(kernelDetailSchema, 0),
    kernelRules: [],
    counters: new Map(),
    waits: createTable(waitSchema, 0),
    handoffs: createTable(linkSchema, 0),
    backward: createTable(linkSchema, 0),
    collectives: createTable(collectiveSchema, 0),
    transfers: createTable(transferSchema, 0),
    memory: createTable(memorySchema, 0),
    frequencies: createTable(frequencySchema, 0),
    stepMarks: [],
    recordedSteps: [],
    recordedCollectives: [],
    recordedLinks: [],
    notices: [],
  };
}

function nest({ startNs, durationNs, thread, parent, length }: HostEvents, threadCount: number): void {
  const latest = new Int32Array(threadCount).fill(NONE);
  for (let row = 0; row < length; row++) {
    // Rounding lets a child outlast its parent by a little, so its middle decides.
    const middleNs = startNs[row] + durationNs[row] / 2;
    let open = latest[thread[row]];
    while (open !== NONE && startNs[open] + durationNs[open] <= middleNs) open = parent[open];
    parent[row] = open;
    latest[thread[row]] = row;
  }
}

/** Sorts host and device events by start, mending the columns that point to them, `hostReferences` too. */
export function sortEvents(draft: Profile, hostReferences: Int32Array[] = []): void {
  const { host, device, waits, handoffs, backward, collectives } = draft;
  sortTable(hostSchema, host, startOrder(host.startNs, host.durationNs), [
    device.launch,
    device.operator,
    waits.call,
    waits.eventRecord,
    handoffs.from,
    handoffs.to,
    backward.from,
    backward.to,
    collectives.host,
    ...hostReferences,
  ]);
  sortTable(deviceSchema, device, startOrder(device.startNs, device.durationNs), [collectives.device]);
}

/** Sorts the tables, classes kernels, nests host events, and gives each launched event the operator around its launch. */
export function finishProfile(draft: Profile, kernelRules: readonly KernelRule[]): Profile {
  const { host, device, handoffs, memory, frequencies } = draft;
  sortEvents(draft);
  draft.kernelRules = kernelRules;
  findCommunication(draft);
  sortTable(memorySchema, memory, startOrder(memory.timeNs, memory.timeNs));
  sortTable(frequencySchema, frequencies, startOrder(frequencies.timeNs, frequencies.timeNs));
  nest(host, draft.threads.length);

  const enqueueOf = new Map<number, number>();
  for (let row = 0; row < handoffs.length; row++) enqueueOf.set(handoffs.to[row], handoffs.from[row]);
  for (let row = 0; row < device.length; row++) {
    let at = device.operator[row] === NONE ? device.launch[row] : device.operator[row];
    while (at !== NONE && host.kind[at] !== HostKind.Operator) {
      const enqueue = host.kind[at] === HostKind.Dequeue ? enqueueOf.get(at) : undefined;
      at = enqueue !== undefined && enqueue < at ? enqueue : host.parent[at];
    }
    device.operator[row] = at;
  }
  return draft;
}
