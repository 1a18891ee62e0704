// The host's side of the graph: a chain of nodes for each thread, and the hand-offs between threads.
import { NONE } from "../model/table.js";
import { ThreadRole } from "../rank/thread-roles.js";
import { EdgeKind, type GraphWriter } from "./graph.js";

/** A shorter pause between two events is the thread's own overhead, whatever else ends in it. */
const LEAST_PAUSE_NS = 20_000;

/** A thread that has a call's result sooner than this after asking has not waited for it. */
const LEAST_CALL_WAIT_NS = 1_000_000;

/** How long a sleeping thread may take to wake on a busy machine. */
const WAKE_UP_NS = 5_000_000;

/**
 * A collective runs beside anything, so a pause was a wait for it only if the two end together. Its own end is recorded
 * late where the thread that it wakes takes its core.
 */
function endsPause(fromNs: number, untilNs: number, endNs: number): boolean {
  const waitedNs = Math.min(endNs, untilNs) - fromNs;
  const wakeNs = endNs <= untilNs ? Math.min(waitedNs, WAKE_UP_NS) : 0;
  return Math.abs(untilNs - endNs) <= Math.max(wakeNs, waitedNs / 4);
}

export class Threads {
  /** Each thread's latest node. */
  private readonly heads: Int32Array;
  /** Each thread's latest outermost event. */
  private readonly busyFromNs: Float64Array;
  readonly busyUntilNs: Float64Array;
  /** When each thread's current wait for the device ends. */
  private readonly blockedUntilNs: Float64Array;
  private readonly peers: number[];
  private latestWorker: number;

  constructor(
    private readonly graph: GraphWriter,
    private readonly roles: Uint8Array,
    readonly main: number,
    startNs: number,
  ) {
    this.heads = new Int32Array(roles.length).fill(NONE);
    this.busyFromNs = new Float64Array(roles.length).fill(Number.NEGATIVE_INFINITY);
    this.busyUntilNs = this.busyFromNs.slice();
    this.blockedUntilNs = this.busyFromNs.slice();
    this.peers = [...roles.keys()].filter(
      (t) => roles[t] === ThreadRole.Worker || roles[t] === ThreadRole.Communicator,
    );
    this.latestWorker = main;
    this.busyFromNs[main] = this.busyUntilNs[main] = startNs;
    this.at(main, startNs);
  }

  /** The node at which a thread has worked up to a time. */
  at(thread: number, timeNs: number): number {
    const head = this.heads[thread];
    if (head !== NONE && this.graph.timeNs(head) >= timeNs) return head;
    this.heads[thread] = this.graph.node(timeNs);
    if (head !== NONE) this.graph.edge(head, EdgeKind.Host, thread);
    return this.heads[thread];
  }

  /** A thread does nothing from `fromNs` until the last of some nodes, but goes on by `untilNs` at the latest. */
  wait(thread: number, fromNs: number, untilNs: number, awaited: number[], kind: number, owner = 0): void {
    const { graph } = this;
    const head = Number.isFinite(fromNs) ? this.at(thread, fromNs) : this.heads[thread];
    const releaseNs = awaited.reduce((latestNs, node) => Math.max(latestNs, graph.timeNs(node)), fromNs);
    const timeNs = Math.min(releaseNs, untilNs);
    this.heads[thread] = graph.node(head === NONE ? timeNs : Math.max(timeNs, graph.timeNs(head)));
    if (head !== NONE) graph.edge(head, EdgeKind.Order, 0, 0);
    for (const node of awaited) graph.edge(node, kind, owner, 0);
  }

  block(thread: number, untilNs: number): void {
    this.blockedUntilNs[thread] = untilNs;
  }

  isBlocked(thread: number, timeNs: number): boolean {
    return this.blockedUntilNs[thread] > timeNs;
  }

  /** The node at some time of the thread that was last at work; `NONE` if it waits for the device then. */
  workingAt(timeNs: number): number {
    return this.isBlocked(this.latestWorker, timeNs) ? NONE : this.at(this.latestWorker, timeNs);
  }

  idleSinceNs(thread: number): number {
    return this.busyUntilNs[thread];
  }

  /** A thread begins an event. If it was idle, it may have waited for another thread. */
  begin(thread: number, startNs: number, endNs: number): void {
    const idleNs = this.busyUntilNs[thread];
    if (startNs < idleNs) return;
    const role = this.roles[thread];
    if (role === ThreadRole.Communicator) this.takeOver(thread, startNs);
    else if (role === ThreadRole.Worker && startNs - idleNs >= LEAST_PAUSE_NS) {
      const handedOver = thread !== this.main && this.latestWorker !== thread;
      if (handedOver) this.takeOver(thread, startNs);
      else this.resume(thread, startNs);
    }
    this.busyFromNs[thread] = startNs;
    this.busyUntilNs[thread] = endNs;
    if (role === ThreadRole.Worker) this.latestWorker = thread;
  }

  /** No profiler records the hand-off to autograd's or gloo's thread: it is taken to come from the last one at work. */
  private takeOver(thread: number, startNs: number): void {
    const giver = this.latestWorker;
    const idleNs = this.busyUntilNs[thread];
    const lastWorkNs = Math.min(startNs, this.busyUntilNs[giver]);
    let given = this.isBlocked(giver, startNs) ? this.heads[giver] : this.at(giver, lastWorkNs);
    if (lastWorkNs >= idleNs) {
      // The giver's work up to the hand-off is a branch: its own chain may turn out to be waiting by then.
      const head = given;
      given = this.graph.node(startNs);
      this.graph.edge(head, EdgeKind.Host, giver);
    }
    this.wait(thread, idleNs, startNs, [given], EdgeKind.Order);
  }

  /** A thread that paused while others finished their work is taken to have waited for them. */
  private resume(thread: number, startNs: number): void {
    const idleNs = this.busyUntilNs[thread];
    const awaited: number[] = [];
    for (const peer of this.peers) {
      const endNs = this.busyUntilNs[peer];
      if (peer === thread || endNs <= idleNs) continue;
      const isAwaited =
        this.roles[peer] === ThreadRole.Communicator
          ? endsPause(idleNs, startNs, endNs)
          : this.busyFromNs[peer] >= idleNs && endNs <= startNs;
      if (isAwaited) awaited.push(this.at(peer, Math.min(endNs, startNs)));
    }
    if (awaited.length > 0) this.wait(thread, idleNs, startNs, awaited, EdgeKind.Order);
  }

  /** A thread waits within an operator for the collectives that end meanwhile. */
  awaitCollectives(thread: number, fromNs: number, untilNs: number): void {
    const awaited = this.peers
      .filter((peer) => this.roles[peer] === ThreadRole.Communicator && this.busyUntilNs[peer] > fromNs)
      .filter((peer) => this.busyUntilNs[peer] <= untilNs || endsPause(fromNs, untilNs, this.busyUntilNs[peer]))
      .map((peer) => this.at(peer, Math.min(this.busyUntilNs[peer], untilNs)));
    if (awaited.length > 0) this.wait(thread, fromNs, untilNs, awaited, EdgeKind.Order);
  }

  /**
   * Ends a send or receive that a thread began at the node `posted`, and returns its end node. Its event lasts until the
   * thread asks for the result, so it shows when the call was done only if the thread then had to wait.
   */
  endCall(thread: number, posted: number, endNs: number): number {
    const { graph } = this;
    const freeNs = this.busyUntilNs[thread];
    const head = freeNs < endNs ? this.at(thread, freeNs) : this.heads[thread];
    const heldNs = Math.max(1, endNs - graph.timeNs(head));
    this.busyUntilNs[thread] = Math.max(freeNs, endNs);
    if (head === posted) return this.at(thread, graph.timeNs(head) + heldNs);
    const waited = heldNs >= LEAST_CALL_WAIT_NS;
    this.heads[thread] = graph.node(graph.timeNs(head) + heldNs);
    graph.edge(posted, EdgeKind.Order, 0, waited ? endNs - graph.timeNs(posted) : 0);
    graph.edge(head, EdgeKind.Order, 0, waited ? 0 : heldNs);
    return this.heads[thread];
  }

  /** The node at which each thread that takes part has done its last event. */
  ends(): number[] {
    const seen = this.peers.filter((peer) => this.heads[peer] !== NONE);
    return seen.map((peer) => this.at(peer, this.busyUntilNs[peer]));
  }
}
