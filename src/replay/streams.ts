// The device's side of the graph: a start and an end node for each event, added in the order of their launches.
import { deviceDialectOf } from "../dialects/index.js";
import { DeviceKind } from "../model/events.js";
import type { Profile } from "../model/profile.js";
import { lowerBound, NONE } from "../model/table.js";
import { EdgeKind, type GraphWriter } from "./graph.js";

/** What a launch takes to reach an idle device, and a stream to go from one queued event to the next. */
const LAUNCH_NS = 10_000;
const TURNAROUND_NS = 2000;
/** A longer delay than those is a wait for something else. */
const UNEXPLAINED_NS = 10_000;
/** How soon after an event's end something must go on, to be taken to have waited for it. */
export const WAKE_NS = 100_000;
/** By how much the clocks of two streams, or of host and device, may disagree. */
export const SKEW_NS = 20_000;

interface Stream {
  /** The end node of each event so far. An event's start node is the one before. */
  ends: number[];
  /** The latest end up to each event, which ascends even where events overlap. */
  doneNs: number[];
  latestRow: number;
  /** Nodes that its next event is known to wait for. */
  awaited: number[];
}

export class Streams {
  private readonly streams = new Map<number, Stream>();
  /** The GPU and the end node of the latest compute kernel. */
  private turn = { gpu: NONE, end: NONE };

  constructor(
    private readonly graph: GraphWriter,
    private readonly profile: Profile,
    private readonly mainStream: number,
    /** The streams are of several GPUs that take turns. */
    private readonly inTurns: boolean,
  ) {}

  private stream(id: number): Stream {
    let stream = this.streams.get(id);
    if (!stream) {
      stream = { ends: [], doneNs: [], latestRow: NONE, awaited: [] };
      this.streams.set(id, stream);
    }
    return stream;
  }

  /** Adds an event and returns its end node. `launch` is the node of its launch, or `NONE`. */
  add(row: number, launch: number): number {
    const { graph } = this;
    const { device } = this.profile;
    const stream = this.stream(device.stream[row]);
    const startNs = device.startNs[row];
    const endNs = startNs + device.durationNs[row];
    const previous = stream.latestRow === NONE ? NONE : stream.ends[stream.ends.length - 1];
    const launchedNs = launch === NONE ? Number.NEGATIVE_INFINITY : this.launchedNs(row, launch);
    const freeNs = previous === NONE ? Number.NEGATIVE_INFINITY : graph.timeNs(previous) + TURNAROUND_NS;
    const other = this.awaitedElsewhere(row, stream, Math.max(launchedNs, freeNs));
    const otherNs = other === NONE ? Number.NEGATIVE_INFINITY : graph.timeNs(other) + TURNAROUND_NS;
    const readyNs = Math.max(launchedNs, freeNs, otherNs);

    const gpu =
      this.inTurns && device.kind[row] === DeviceKind.Compute ? this.profile.streams[device.stream[row]].device : NONE;
    const { turn } = this;
    // One GPU needs the other's result, though that shows in the timing only where it had to wait for it.
    if (gpu !== NONE && turn.gpu !== NONE && turn.gpu !== gpu && graph.timeNs(turn.end) <= startNs)
      stream.awaited.push(turn.end);

    const start = graph.node(startNs);
    if (launch !== NONE) graph.edge(launch, EdgeKind.Launch, 0, launchedNs === readyNs ? undefined : LAUNCH_NS);
    if (other !== NONE) graph.edge(other, EdgeKind.Stream, 0, otherNs === readyNs ? undefined : TURNAROUND_NS);
    const overlaps = previous !== NONE && graph.timeNs(previous) > startNs;
    // A collective's length is not its own, so what overlaps its end follows that end, and not its start.
    const followsCall = overlaps && device.kind[stream.latestRow] === DeviceKind.Communication;
    if (overlaps) graph.edge(previous - 1, EdgeKind.Device, stream.latestRow, followsCall ? 0 : undefined);
    if (followsCall) graph.edge(previous, EdgeKind.Stream);
    else if (!overlaps && previous !== NONE)
      graph.edge(previous, EdgeKind.Stream, 0, freeNs === readyNs ? undefined : TURNAROUND_NS);
    while (stream.awaited.length > 0) graph.edge(stream.awaited.pop() as number, EdgeKind.Stream, 0, 0);

    const end = graph.node(endNs);
    graph.edge(start, EdgeKind.Device, row);
    if (overlaps) graph.edge(previous, EdgeKind.Stream, 0, 0);
    stream.ends.push(end);
    stream.doneNs.push(previous === NONE ? endNs : Math.max(endNs, stream.doneNs[stream.doneNs.length - 1]));
    stream.latestRow = row;
    if (gpu !== NONE) this.turn = { gpu, end };
    return end;
  }

  /** When an event can start. Where only its operator is recorded, that may launch at any time until it ends. */
  private launchedNs(row: number, launch: number): number {
    const { device, host } = this.profile;
    const soonestNs = this.graph.timeNs(launch) + LAUNCH_NS;
    if (device.launch[row] !== NONE || deviceDialectOf(this.profile).launchesFromQueue || device.operator[row] === NONE)
      return soonestNs;
    return Math.max(soonestNs, Math.min(device.startNs[row], soonestNs + host.durationNs[device.operator[row]]));
  }

  /**
   * Most profiles do not record waits between streams. An event that starts late, just as one on another stream ends,
   * waited for it; and a collective waits for the work that made its input.
   */
  private awaitedElsewhere(row: number, stream: Stream, readyNs: number): number {
    if (this.streams.size === 1) return NONE;
    const { device } = this.profile;
    const startNs = device.startNs[row];
    if (device.kind[row] === DeviceKind.Communication && device.stream[row] !== this.mainStream) {
      const input = this.latest(this.mainStream);
      if (input !== NONE && this.graph.timeNs(input) <= startNs) stream.awaited.push(input);
    }
    if (startNs - readyNs < UNEXPLAINED_NS) return NONE;
    // The longer the delay, the less likely it is chance that an event ends just after it does.
    const skewNs = Math.min(WAKE_NS, Math.max(TURNAROUND_NS, (startNs - readyNs) / 20));
    const node = this.lastDone(startNs + skewNs, stream);
    if (node === NONE) return NONE;
    // The rest of a long delay may be the collective's own start-up.
    const doneNs = this.graph.timeNs(node);
    return doneNs > readyNs && startNs - doneNs <= Math.max(WAKE_NS, (doneNs - readyNs) / 4) ? node : NONE;
  }

  /** The end node of the latest event added to a stream, or `NONE`. */
  latest(id: number): number {
    return this.streams.get(id)?.ends.at(-1) ?? NONE;
  }

  /** The same for every stream that has one. */
  latestOfAll(): number[] {
    return [...this.streams.values()].flatMap((stream) => stream.ends.slice(-1));
  }

  /** The end node of the last event to finish by some time, or `NONE`. */
  lastDone(byNs: number, except?: Stream): number {
    let last = NONE;
    for (const stream of this.streams.values()) {
      const node = stream === except ? undefined : stream.ends[lowerBound(stream.doneNs, byNs + 0.5) - 1];
      if (node !== undefined && (last === NONE || this.graph.timeNs(node) > this.graph.timeNs(last))) last = node;
    }
    return last;
  }

  /** How many of the events added so far are unfinished at some time. */
  backlog(atNs: number): number {
    let count = 0;
    for (const { doneNs } of this.streams.values()) count += doneNs.length - lowerBound(doneNs, atNs);
    return count;
  }

  /** The next event on a stream waits for a node. */
  waitFor(id: number, node: number): void {
    this.stream(id).awaited.push(node);
  }
}
