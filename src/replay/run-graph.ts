// The graph of all the steps that count, and how long they take after an edit.

import { gatherDoubles } from "../model/columns.js";
import { cutIntoSteps, isLinkedOf } from "../rank/device-steps.js";
import type { Edit } from "../rank/edit.js";
import type { Facts } from "../rank/facts.js";
import { lengthNs, stepsOf } from "../rank/steps.js";
import { sum } from "../stats/descriptive.js";
import { buildGraph, type StepGraph } from "./build.js";
import { schedule } from "./graph.js";
import { editedLengths } from "./lengths.js";

export interface Durations {
  /** Of each step, in nanoseconds. */
  host: Float64Array;
  device: Float64Array;
  /** What the steps take at least where the device begins them with earlier work still queued; else 0. */
  backloggedNs: number;
}

/** The side whose steps are measured. Without links, the host's events do not depend on the device's. */
export function pacingSideOf(facts: Facts): "host" | "device" {
  const { source, pace } = facts.of(stepsOf);
  return facts.profile.device.length > 0 && source !== "none" && !facts.of(isLinkedOf) ? "device" : pace;
}

export function stepGraphOf(facts: Facts): StepGraph {
  return buildGraph(facts, facts.of(stepsOf).steady);
}

/** Of each device row in the graph, its start node and stream; and how many edges come before the steps' own work if earlier work does. */
function placesOf(facts: Facts): { starts: Uint32Array; stream: Uint32Array; earlierEdges: number } {
  const { deviceRows, deviceEnds, deviceSlots, nodes } = facts.of(stepGraphOf);
  const [starts, stream] = [deviceEnds.slice(), deviceRows.slice()];
  let firstOwn = nodes.length - 1;
  for (let index = 0; index < starts.length; index++) {
    starts[index]--;
    stream[index] = facts.profile.device.stream[deviceRows[index]];
    if (deviceSlots[index] > 0) firstOwn = Math.min(firstOwn, starts[index]);
  }
  return { starts, stream, earlierEdges: deviceSlots.includes(0) ? nodes.edgeEnd[firstOwn] : 0 };
}

/** How long each step takes on the device, and when the last one ends there. */
function replayedWindows(facts: Facts, timesNs: Float64Array): { durationsNs: Float64Array; endNs: number } {
  const { steps, bounds, deviceEnds, deviceSlots: slots } = facts.of(stepGraphOf);
  const { starts, stream } = facts.of(placesOf);
  const scratch = facts.of(scratchOf);
  const work = {
    slots,
    stream,
    startNs: gatherDoubles(timesNs, starts, scratch.startNs),
    endNs: gatherDoubles(timesNs, deviceEnds, scratch.endNs),
  };
  const { startNs, endNs } = cutIntoSteps(
    facts,
    steps,
    work,
    steps.map((_, index) => timesNs[bounds[2 * index]]),
  );
  return { durationsNs: endNs.map((ns, index) => ns - startNs[index]), endNs: endNs[steps.length - 1] };
}

/** Every replay writes over the one before: fresh memory would cost as much as the replay itself. */
function scratchOf(facts: Facts): Record<"lengthsNs" | "timesNs" | "startNs" | "endNs", Float64Array> {
  const { edges, nodes, deviceRows } = facts.of(stepGraphOf);
  const [lengthsNs, timesNs, startNs, endNs] = [edges, nodes, deviceRows, deviceRows].map(
    ({ length }) => new Float64Array(length),
  );
  return { lengthsNs, timesNs, startNs, endNs };
}

export function forgetReplays(facts: Facts): void {
  facts.forget(placesOf, scratchOf);
}

/** The graph is the largest fact by far. */
export function forgetGraph(facts: Facts): void {
  forgetReplays(facts);
  facts.forget(stepGraphOf);
}

/** How long each step takes on either side after an edit. */
export function durationsAfter(facts: Facts, edit: Edit): Durations {
  const graph = facts.of(stepGraphOf);
  const { steps, bounds, deviceRows, edges } = graph;
  const { lengthsNs, timesNs } = facts.of(scratchOf);
  schedule(graph, editedLengths(facts.profile, graph, edit, lengthsNs), timesNs);
  const host = new Float64Array(steps.length).map(
    (_, index) => timesNs[bounds[2 * index + 1]] - timesNs[bounds[2 * index]],
  );
  if (deviceRows.length === 0) return { host, device: host, backloggedNs: 0 };
  const windows = replayedWindows(facts, timesNs);
  const { earlierEdges } = facts.of(placesOf);
  if (earlierEdges === 0) return { host, device: windows.durationsNs, backloggedNs: 0 };

  const last = steps[steps.length - 1];
  // The device may end the steps as far behind the host as it did, and no further.
  const dueNs = windows.endNs - Math.max(0, last.device.endNs - last.endNs);
  const betweenNs = last.endNs - steps[0].startNs - sum(steps.map(lengthNs));
  // The device's steps begin when they did: else shortening what comes before would seem to lengthen them.
  const earlierNs = edges.lengthNs.subarray(0, earlierEdges);
  const isMoved = earlierNs.some((ns, edge) => ns !== lengthsNs[edge]);
  lengthsNs.set(earlierNs);
  const own = isMoved ? replayedWindows(facts, schedule(graph, lengthsNs, timesNs)) : windows;
  return { host, device: own.durationsNs, backloggedNs: dueNs - steps[0].startNs - betweenNs };
}

export function measuredDurationsOf(facts: Facts): Durations {
  return durationsAfter(facts, {});
}
