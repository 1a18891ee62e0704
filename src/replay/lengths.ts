// What an edit does to the edges of a graph.
import type { Profile } from "../model/profile.js";
import { lowerBound, NONE } from "../model/table.js";
import { type Edit, forEachShrunk } from "../rank/edit.js";
import type { StepGraph } from "./build.js";
import { EdgeKind } from "./graph.js";
import { Cuts, type Removal, removalBy } from "./removal.js";

/** By thread, its removal; null for a thread that the edit leaves alone. */
function removals({ host }: Profile, { steps, hostEdges }: StepGraph, edit: Edit): (Removal | null)[] {
  const last = steps[steps.length - 1];
  const [fromNs, toNs] = [steps[0].startNs, Math.max(last.endNs, last.device.endNs)];
  const own: Cuts[] = [];
  forEachShrunk(edit.host, (row, keep) => {
    const startNs = host.startNs[row];
    const endNs = startNs + host.durationNs[row];
    if (startNs >= toNs || endNs <= fromNs) return;
    own[host.thread[row]] ??= new Cuts();
    own[host.thread[row]].cut(startNs, endNs, keep);
  });
  function withHostTime(cuts: Cuts): Removal | null {
    for (const { intervals, keep } of edit.hostTime ?? []) {
      const { startNs, endNs } = intervals;
      const [first, end] = [lowerBound(endNs, fromNs), lowerBound(startNs, toNs)];
      cuts.cutAll(startNs.subarray(first, end), endNs.subarray(first, end), keep);
    }
    return cuts.length > 0 ? removalBy(cuts) : null;
  }
  let shared: Removal | null | undefined;
  return hostEdges.map((edges, thread) => {
    if (edges.length === 0) return null;
    if (own[thread]) return withHostTime(own[thread]);
    shared ??= withHostTime(new Cuts());
    return shared;
  });
}

/** A thread's edges come nearly in order of time, so each search starts where the last one ended. */
function shortenHost({ nodes, edges }: StepGraph, own: Uint32Array, removal: Removal, lengthsNs: Float64Array): void {
  const { timesNs, removedNs, rates } = removal;
  const { timeNs } = nodes;
  const { from } = edges;
  for (let index = 0, at = 0; index < own.length; index++) {
    const edge = own[index];
    const startNs = timeNs[from[edge]];
    const endNs = startNs + lengthsNs[edge];
    while (timesNs[at + 1] <= startNs) at++;
    while (timesNs[at] > startNs) at--;
    const earlierNs = removedNs[at] + rates[at] * (startNs - timesNs[at]);
    while (timesNs[at + 1] <= endNs) at++;
    while (timesNs[at] > endNs) at--;
    lengthsNs[edge] += earlierNs - (removedNs[at] + rates[at] * (endNs - timesNs[at]));
  }
}

/** The share that remains of each device row in a graph, from its first row on. */
function deviceKeeps({ deviceRows }: StepGraph, edit: Edit): Float64Array {
  const first = deviceRows[0] ?? 0;
  const keeps = new Float64Array((deviceRows.at(-1) ?? -1) + 1 - first).fill(1);
  forEachShrunk([...(edit.device ?? []), { rows: edit.overlap ?? [], keep: 0 }], (row, keep) => {
    if (row >= first && row - first < keeps.length && keep < keeps[row - first]) keeps[row - first] = keep;
  });
  return keeps;
}

function shortenDevice(graph: StepGraph, edit: Edit, lengthsNs: Float64Array): void {
  const { kind, owner } = graph.edges;
  const keeps = deviceKeeps(graph, edit);
  const first = graph.deviceRows[0];
  for (let edge = 0; edge < lengthsNs.length; edge++) {
    if (kind[edge] === EdgeKind.Device) lengthsNs[edge] *= keeps[owner[edge] - first];
  }
}

function unblock({ host }: Profile, graph: StepGraph, rows: ArrayLike<number>, lengthsNs: Float64Array): void {
  const { kind, owner } = graph.edges;
  const unblocked = new Set(Array.from(rows));
  for (let edge = kind.indexOf(EdgeKind.Wait); edge >= 0; edge = kind.indexOf(EdgeKind.Wait, edge + 1)) {
    let row = owner[edge];
    while (row !== NONE && !unblocked.has(row)) row = host.parent[row];
    if (row !== NONE) lengthsNs[edge] = Number.NEGATIVE_INFINITY;
  }
}

/** The length of each edge after an edit, written into `lengthsNs`. A wait that is gone gets minus infinity. */
export function editedLengths(
  profile: Profile,
  graph: StepGraph,
  edit: Edit,
  lengthsNs: Float64Array = new Float64Array(graph.edges.length),
): Float64Array {
  lengthsNs.set(graph.edges.lengthNs);
  if (edit.device?.length || edit.overlap?.length) shortenDevice(graph, edit, lengthsNs);
  for (const [thread, removal] of removals(profile, graph, edit).entries()) {
    if (removal) shortenHost(graph, graph.hostEdges[thread], removal, lengthsNs);
  }
  if (edit.unblock?.length) unblock(profile, graph, edit.unblock, lengthsNs);
  return lengthsNs;
}
