// Reduces a rank's dependency graph to its skeleton. The graph is cut at each call and at each step's end; only the
// nodes that reach across a cut are kept, joined by the longest chains between them. So no replayed time changes.
import { doubled } from "../model/columns.js";
import { DeviceKind } from "../model/events.js";
import { addEdge, addNode, coarseSkeleton, emptySkeleton, endSegment, type Skeleton } from "../model/skeleton.js";
import { lowerBound, NONE, rowsWhere } from "../model/table.js";
import { stepSummariesOf } from "../rank/breakdown.js";
import { collectivesOf, runsOnHost } from "../rank/collectives.js";
import { isLinkedOf, mainStreamOf } from "../rank/device-steps.js";
import { withEarlierWork } from "../rank/earlier-work.js";
import { type Edit, jointEdit } from "../rank/edit.js";
import { expertRowsOf } from "../rank/expert-load.js";
import type { Facts } from "../rank/facts.js";
import { stepsOf } from "../rank/steps.js";
import { ThreadRole, threadRolesOf } from "../rank/thread-roles.js";
import type { StepGraph } from "./build.js";
import { EdgeKind } from "./graph.js";
import { editedLengths } from "./lengths.js";
import { pacingSideOf, stepGraphOf } from "./run-graph.js";

/** A node that more kept nodes than this lead to is kept too, which bounds the work on each. */
const MAX_SOURCES = 8;
/** A chain to a node: the kept node that it comes from, its length, and its three kinds of work. */
const CHAIN = 5;

const Keep = { Dead: 0, Passed: 1, Kept: 2, Cut: 3 } as const;

/** What of the graph the skeleton keeps, which no edit changes. */
interface Outline {
  /** A `Keep` for each node. */
  keep: Uint8Array;
  /** For each call its start and end node, or `NONE`. */
  starts: Int32Array;
  ends: Int32Array;
  /** For each step in the graph, the nodes that it is not done without. */
  lasts: { host: number; device: number[] }[];
  /** For each edge: 0 for no work, 1 on the host, 2 on the device, 3 in experts. */
  work: Uint8Array;
  /** For each node, three numbers that each reduction writes over. */
  scratch: [kept: Int32Array, firsts: Uint32Array, limits: Uint32Array];
}

function callNodes(facts: Facts, graph: StepGraph, rows: number[]): Pick<Outline, "starts" | "ends"> {
  const table = facts.of(collectivesOf);
  function endOfKernel(row: number): number | undefined {
    const index = lowerBound(graph.deviceRows, row);
    const isCall = graph.deviceRows[index] === row && facts.profile.device.kind[row] === DeviceKind.Communication;
    return isCall ? graph.deviceEnds[index] : undefined;
  }
  const [starts, ends] = [0, 0].map(() => new Int32Array(rows.length).fill(NONE));
  for (const [at, row] of rows.entries()) {
    const end = endOfKernel(table.device[row]);
    const nodes = runsOnHost(table, row) ? graph.hostCalls.get(table.host[row]) : end && [end - 1, end];
    if (nodes) [starts[at], ends[at]] = nodes;
  }
  return { starts, ends };
}

/** The host's end of each step, and the device's last event in it: of all, and on the main stream. */
function lastNodes(
  facts: Facts,
  { steps, bounds, deviceRows, deviceEnds, deviceSlots, nodes }: StepGraph,
): Outline["lasts"] {
  const mainStream = facts.of(mainStreamOf);
  const latest = steps.map(() => [NONE, NONE]);
  for (let index = 0; index < deviceRows.length; index++) {
    if (deviceSlots[index] <= 0) continue;
    const own = latest[deviceSlots[index] - 1];
    const side = facts.profile.device.stream[deviceRows[index]] === mainStream ? 1 : 0;
    if (own[side] === NONE || nodes.timeNs[own[side]] <= nodes.timeNs[deviceEnds[index]]) own[side] = deviceEnds[index];
  }
  return latest.map((own, index) => ({ host: bounds[2 * index + 1], device: own.filter((node) => node !== NONE) }));
}

function workOnEdges(
  facts: Facts,
  { edges, nodes }: StepGraph,
  { starts, ends }: Pick<Outline, "starts" | "ends">,
): Uint8Array {
  const { roles } = facts.of(threadRolesOf);
  const ofRow = facts.profile.device.kind.map((kind) => (kind === DeviceKind.Communication ? 0 : 2));
  for (const row of facts.of(expertRowsOf)) ofRow[row] = 3;
  const work = new Uint8Array(edges.length);
  for (let edge = 0; edge < edges.length; edge++) {
    if (edges.kind[edge] === EdgeKind.Device) work[edge] = ofRow[edges.owner[edge]];
    else if (edges.kind[edge] === EdgeKind.Host)
      work[edge] = Number(roles[edges.owner[edge]] !== ThreadRole.Communicator);
  }
  for (const [at, end] of ends.entries()) {
    if (starts[at] !== NONE) work.fill(0, nodes.edgeEnd[end - 1], nodes.edgeEnd[end]);
  }
  return work;
}

function outlineOf(facts: Facts, graph: StepGraph, rows: number[]): Outline {
  const { nodes, edges } = graph;
  const calls = callNodes(facts, graph, rows);
  const lasts = lastNodes(facts, graph);
  // Typed arrays ignore the writes at `NONE`.
  const keep = new Uint8Array(nodes.length);
  for (const node of [...calls.ends, ...lasts.flatMap(({ device }) => device)]) keep[node] = Keep.Kept;
  // The thread's own work beside a call must not merge with the call's edge.
  for (const end of calls.ends) {
    for (let edge = nodes.edgeEnd[end - 1]; edge < nodes.edgeEnd[end]; edge++) keep[edges.from[edge]] = Keep.Kept;
  }
  for (const node of [...calls.starts, ...lasts.map(({ host }) => host)]) keep[node] = Keep.Cut;
  const segments = new Uint32Array(nodes.length);
  for (let node = 1; node < nodes.length; node++)
    segments[node] = segments[node - 1] + Number(keep[node - 1] === Keep.Cut);
  for (let node = nodes.length - 1; node >= 0; node--) {
    if (keep[node] === Keep.Dead) continue;
    const first = node > 0 ? nodes.edgeEnd[node - 1] : 0;
    if (first === nodes.edgeEnd[node]) keep[node] = Math.max(keep[node], Keep.Kept);
    for (let edge = first; edge < nodes.edgeEnd[node]; edge++) {
      const from = edges.from[edge];
      keep[from] = Math.max(keep[from], segments[from] < segments[node] ? Keep.Kept : Keep.Passed);
    }
  }
  const scratch: Outline["scratch"] = [new Int32Array(nodes.length), segments, new Uint32Array(nodes.length)];
  return { ...calls, keep, lasts, work: workOnEdges(facts, graph, calls), scratch };
}

/** Writes the kept nodes for some lengths of the graph's edges, and returns the skeleton's node for each of the graph's. */
function reduce(
  graph: StepGraph,
  { keep, work, lasts, scratch: [kept, firsts, limits] }: Outline,
  lengthsNs: Float64Array,
  skeleton: Skeleton,
  stepIndexes: number[],
): Int32Array {
  const { edgeEnd, timeNs, length } = graph.nodes;
  const { from } = graph.edges;
  kept.fill(NONE);
  // The chains to each node of the segment lie in `chains`, from `firsts[node]` to `limits[node]`.
  firsts.fill(0);
  limits.fill(0);
  let chains: Float64Array = new Float64Array(4096);
  // The first place holds the empty chain from a kept node to itself.
  let top = CHAIN;
  let step = 0;
  for (let node = 0; node < length; node++) {
    if (keep[node] === Keep.Dead) continue;
    const first = top;
    for (let edge = node > 0 ? edgeEnd[node - 1] : 0; edge < edgeEnd[node]; edge++) {
      const source = from[edge];
      const ns = lengthsNs[edge];
      const limit = kept[source] === NONE ? limits[source] : CHAIN;
      chains[0] = kept[source];
      if (top + MAX_SOURCES * CHAIN > chains.length) chains = doubled(chains);
      for (let chain = firsts[source]; chain < limit; chain += CHAIN) {
        let at = first;
        while (at < top && chains[at] !== chains[chain]) at += CHAIN;
        if (at < top && chains[at + 1] >= chains[chain + 1] + ns) continue;
        if (at === top) top += CHAIN;
        chains[at] = chains[chain];
        chains[at + 1] = chains[chain + 1] + ns;
        chains[at + 2] = chains[chain + 2] + (work[edge] >= 2 ? ns : 0);
        chains[at + 3] = chains[chain + 3] + (work[edge] === 1 ? ns : 0);
        chains[at + 4] = chains[chain + 4] + (work[edge] === 3 ? ns : 0);
      }
    }
    if (keep[node] === Keep.Passed && top - first <= MAX_SOURCES * CHAIN) {
      firsts[node] = first;
      limits[node] = top;
      continue;
    }
    for (let at = first; at < top; at += CHAIN) {
      addEdge(skeleton, chains[at] | 0, chains[at + 1], chains[at + 2], chains[at + 3], chains[at + 4]);
    }
    kept[node] = addNode(skeleton, timeNs[node]);
    top = first;
    if (keep[node] !== Keep.Cut) continue;
    top = CHAIN;
    endSegment(skeleton, stepIndexes[step]);
    while (step + 1 < lasts.length && lasts[step].host <= node) step++;
  }
  return kept;
}

/** A step is done when host and device both are. A side that only trails the other stays as far behind as it was. */
function addStepEnds(
  facts: Facts,
  { lasts }: Outline,
  kept: Int32Array,
  skeleton: Skeleton,
  stepIndexes: number[],
): void {
  const byHost = facts.of(pacingSideOf) === "host";
  for (const [index, { host, device }] of lasts.entries()) {
    const hostCounts = byHost || device.length === 0 || facts.of(isLinkedOf);
    const nodes = (hostCounts ? [host, ...device] : device).map((node) => kept[node]);
    const endNs = Math.max(...nodes.map((node) => skeleton.timeNs[node]));
    for (const node of nodes)
      addEdge(skeleton, node, byHost && node === kept[host] ? endNs - skeleton.timeNs[node] : 0);
    skeleton.stepEnd[stepIndexes[index]] = addNode(skeleton, endNs);
  }
}

/** `rows` are the calls that the digest lists. Each edit is stored under its key. */
export function skeletonOf(facts: Facts, rows: number[], edits: Map<string, Edit[]>): Skeleton {
  const { all, steady } = facts.of(stepsOf);
  const table = facts.of(collectivesOf);
  const skeleton = emptySkeleton(rows.length, all.length, false);
  if (rows.length === 0) return skeleton;
  if (rows.every((row) => table.device[row] === NONE && table.host[row] === NONE)) {
    const [step, startNs, durationNs] = [table.step, table.startNs, table.durationNs].map((column) =>
      rows.map((row) => column[row]),
    );
    return coarseSkeleton(
      { step, startNs, durationNs },
      facts.of(stepSummariesOf).map((summary) => ({ ...summary, expertNs: 0 })),
    );
  }

  const graph = facts.of(stepGraphOf);
  const outline = outlineOf(facts, graph, rows);
  const indexOf = new Map(all.map((step, index) => [step, index]));
  const stepIndexes = steady.map((step) => indexOf.get(step) as number);
  const kept = reduce(graph, outline, graph.edges.lengthNs, skeleton, stepIndexes);
  for (const [at, end] of outline.ends.entries()) {
    if (end !== NONE)
      skeleton.callEdge[at] = skeleton.from.indexOf(kept[outline.starts[at]], skeleton.edgeEnd[kept[end] - 1]);
  }
  addStepEnds(facts, outline, kept, skeleton, stepIndexes);

  // Many findings are priced after one and the same edit.
  const lengthsNs = new Float64Array(graph.edges.length);
  const known = new Map<Edit, Pick<Skeleton["edits"][number], "edge" | "lengthNs">>();
  for (const [key, parts] of edits) {
    let changes = parts.length === 1 ? known.get(parts[0]) : undefined;
    if (!changes) {
      const edited = emptySkeleton(0, 0, false);
      const edit = jointEdit([withEarlierWork(facts, jointEdit(parts))]);
      reduce(graph, outline, editedLengths(facts.profile, graph, edit, lengthsNs), edited, stepIndexes);
      const edge = rowsWhere(edited.lengthNs.length, (at) => edited.lengthNs[at] !== skeleton.lengthNs[at]);
      changes = { edge, lengthNs: edge.map((at) => edited.lengthNs[at]) };
      if (parts.length === 1) known.set(parts[0], changes);
    }
    skeleton.edits.push({ key, ...changes });
  }
  return skeleton;
}
