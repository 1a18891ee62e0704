// Builds the graph of consecutive steps in one sweep over the host's events. A device event joins the graph when it is
// launched, so all that it can depend on is there already, whatever the two clocks say.

import { HostRole } from "../dialects/dialect.js";
import { deviceDialectOf } from "../dialects/index.js";
import { maskOf } from "../model/columns.js";
import { DeviceKind, HostKind, isKernel } from "../model/events.js";
import { timeOrder } from "../model/order.js";
import type { Profile } from "../model/profile.js";
import { lowerBound, NONE } from "../model/table.js";
import { busyOf } from "../rank/busy.js";
import { isLinkedOf, issueTimesOf, launcherOf, launchersOf, mainStreamOf, stepSlots } from "../rank/device-steps.js";
import type { Facts } from "../rank/facts.js";
import { blockingRolesOf, roleColumn, rowsInRole } from "../rank/host-roles.js";
import { hostThreadsOf } from "../rank/host-rows.js";
import { coveredNs } from "../rank/intervals.js";
import { ownPausesOf } from "../rank/own-pauses.js";
import { takeTurns } from "../rank/process.js";
import { type Step, stepsOf } from "../rank/steps.js";
import { ThreadRole, threadRolesOf } from "../rank/thread-roles.js";
import { type Call, DeviceWaits, SLOW_LAUNCH_NS } from "./device-waits.js";
import { EdgeKind, type Graph, GraphWriter, hostEdgesIn } from "./graph.js";
import { Streams, WAKE_NS } from "./streams.js";
import { Threads } from "./threads.js";

export interface StepGraph extends Graph {
  steps: Step[];
  /** The main thread's nodes at the start and at the end of each step, in turn. */
  bounds: number[];
  /** The device rows in the graph, ascending, and the end node of each. Its start node is the one before. */
  deviceRows: Uint32Array;
  deviceEnds: Uint32Array;
  /** The step of each of those rows, as `stepSlots` gives it. */
  deviceSlots: Int32Array;
  /** By thread, the edges in which it works. */
  hostEdges: Uint32Array[];
  /** By host row, the start and end node of a collective on the host. */
  hostCalls: Map<number, [start: number, end: number]>;
}

/** Whether a device row is one of the copies that make up a collective, which already stands for them. */
function partTestOf(facts: Facts): ((row: number) => boolean) | null {
  const { profile } = facts;
  if (!deviceDialectOf(profile).listsPartsOfCollectives) return null;
  const { kind, stream, startNs, durationNs } = profile.device;
  const [mainStream, { communication }] = [facts.of(mainStreamOf), facts.of(busyOf)];
  return (row) => {
    if (isKernel(kind[row]) || (stream[row] === mainStream && launcherOf(profile, row) !== NONE)) return false;
    return coveredNs(communication, startNs[row], startNs[row] + durationNs[row] + 1) > 0;
  };
}

interface DeviceWork {
  rows: Uint32Array;
  slots: Int32Array;
  joinNs: Float64Array;
}

/** The device rows that the steps ask for, and those still queued when they begin; and when each joins the graph. */
function deviceWork(facts: Facts, steps: Step[]): DeviceWork {
  const { device, host, streams } = facts.profile;
  const issuedNs = facts.whole.of(issueTimesOf);
  const last = steps[steps.length - 1];
  const [fromNs, toNs] = [steps[0].startNs, last.endNs];
  // A trace that stands for a step ends where its records do.
  const cutNs = facts.of(stepsOf).source === "none" ? toNs : Number.POSITIVE_INFINITY;
  const slots = stepSlots(facts, steps);
  const launchers = facts.whole.of(launchersOf);
  const isPartOfCollective = partTestOf(facts);
  const latestNs = new Float64Array(streams.length).fill(-Number.MAX_VALUE);
  const [rows, joinNs] = [new Uint32Array(device.length), new Float64Array(device.length)];
  let count = 0;
  for (let row = 0; row < device.length; row++) {
    if (issuedNs[row] < fromNs && device.startNs[row] + device.durationNs[row] < fromNs) continue;
    // An event without a launch may trail the last step, and belongs to it all the same.
    if (issuedNs[row] > toNs && (device.startNs[row] > last.device.endNs || slots[row] === NONE)) continue;
    if (device.startNs[row] > cutNs || isPartOfCollective?.(row)) continue;
    const launcher = launchers[row];
    const stream = device.stream[row];
    latestNs[stream] = Math.max(latestNs[stream], launcher === NONE ? issuedNs[row] : host.startNs[launcher]);
    rows[count] = row;
    slots[count] = slots[row];
    joinNs[count++] = latestNs[stream];
  }
  return { rows: rows.subarray(0, count), slots: slots.subarray(0, count), joinNs: joinNs.subarray(0, count) };
}

/** By host row, 1 for the annotations and frames that stand for work, where most only group it. */
function workingAnnotationsOf(facts: Facts): Uint8Array {
  const working = new Uint8Array(facts.profile.host.length);
  for (const row of rowsInRole(facts, HostRole.DataLoader, HostRole.HostCollective)) working[row] = 1;
  for (const row of facts.whole.of(ownPausesOf)) working[row] = 1;
  return working;
}

/** A shorter silence is the Python between two operators. */
const LEAST_UNSEEN_WAIT_NS = 1_000_000;

/** By how much rounding lets a call outlast the step that it ends, or the start of what follows it. */
const ROUNDING_NS = 1000;

const Mark = { Launches: 1, Enqueues: 2 } as const;

class Sweep {
  private readonly profile: Profile;
  private readonly graph: GraphWriter;
  private readonly threads: Threads;
  private readonly streams: Streams;
  private readonly waits: DeviceWaits;
  private readonly work: DeviceWork;
  private readonly launchers: Int32Array;
  /** Indexes into `work`, in the order of joining; and how many have joined. */
  private readonly order: Uint32Array;
  private joined = 0;
  /** The end node of the latest collective's kernel to join. */
  private lastCallEnd = NONE;
  /** The latest wait for the device of a thread that launches nothing, until the main thread goes on. */
  private helperWait?: { call: Call; awaited: number[] };
  private readonly deviceEnds: Uint32Array;
  /** The host rows of the sweep. `marks`, `nodes` and `enqueues` have an entry for each. */
  private readonly firstRow: number;
  private readonly marks: Uint8Array;
  private readonly nodes: Int32Array;
  /** One more than the place of a task's enqueue, so that a profile without queues never touches this memory. */
  private readonly enqueues: Int32Array;
  /** Calls that may be waiting, latest end first. */
  private readonly calls: Call[] = [];
  private readonly boundsNs: Float64Array;
  private readonly bounds: number[] = [];
  /** The host row of each collective, by the node from which it holds its thread. */
  private readonly hostCallStarts = new Map<number, number>();
  private readonly working: Uint8Array;
  private readonly hostRoles: Uint8Array;
  private readonly threadRoles: Uint8Array;
  private readonly hostCalls: StepGraph["hostCalls"] = new Map();

  constructor(
    private readonly facts: Facts,
    private readonly steps: Step[],
  ) {
    this.profile = facts.profile;
    const { host, handoffs } = this.profile;
    const { roles, main } = facts.of(threadRolesOf);
    this.working = facts.whole.of(workingAnnotationsOf);
    this.hostRoles = roleColumn(facts);
    this.threadRoles = roles;
    const [fromNs, toNs] = [steps[0].startNs, steps[steps.length - 1].endNs];
    // A whole trace ends with its last event on either side, not at a mark.
    this.boundsNs = new Float64Array(facts.of(stepsOf).source === "none" ? 1 : 2 * steps.length).map((_, at) =>
      at % 2 === 0 ? steps[at >> 1].startNs : steps[at >> 1].endNs,
    );
    this.work = deviceWork(facts, steps);
    const { rows, joinNs } = this.work;
    this.order = timeOrder(joinNs);
    this.launchers = facts.whole.of(launchersOf);
    this.deviceEnds = new Uint32Array(rows.length);

    this.firstRow = lowerBound(host.startNs, fromNs);
    const lastNs = Math.max(toNs, joinNs[this.order[rows.length - 1]] ?? toNs);
    this.marks = new Uint8Array(lowerBound(host.startNs, lastNs + 0.5) - this.firstRow);
    this.nodes = new Int32Array(this.marks.length).fill(NONE);
    this.enqueues = new Int32Array(this.marks.length);
    this.markLaunches();
    this.markHandoffs();

    this.graph = new GraphWriter(3 * (rows.length + handoffs.length) + this.boundsNs.length + (this.marks.length >> 4));
    this.threads = new Threads(this.graph, roles, main, fromNs);
    this.streams = new Streams(this.graph, this.profile, facts.of(mainStreamOf), facts.whole.of(takeTurns));
    this.waits = new DeviceWaits(this.graph, this.profile, this.streams);
  }

  private markLaunches(): void {
    const { marks, launchers, firstRow } = this;
    const { rows } = this.work;
    for (let at = 0; at < rows.length; at++) {
      const index = launchers[rows[at]] - firstRow;
      if (index >= 0 && index < marks.length) marks[index] = Mark.Launches;
    }
  }

  private markHandoffs(): void {
    const { marks, enqueues, firstRow } = this;
    const { handoffs } = this.profile;
    for (let link = 0; link < handoffs.length; link++) {
      const from = handoffs.from[link] - firstRow;
      if (from < 0 || from >= marks.length) continue;
      marks[from] |= Mark.Enqueues;
      // Typed arrays ignore writes out of range, which are those for rows outside the sweep.
      enqueues[handoffs.to[link] - firstRow] = from + 1;
    }
  }

  /** The next place in the sweep at which something happens. Most events only group others, or lie within another. */
  private next(from: number): number {
    const { marks, enqueues, firstRow, working, hostRoles, threadRoles } = this;
    const { kind: kinds, thread: threads, startNs } = this.profile.host;
    const { busyUntilNs } = this.threads;
    const noticed = this.profile.waits.length > 0 ? HostKind.Runtime : NONE;
    let index = from;
    for (; index < marks.length && marks[index] === 0; index++) {
      const row = firstRow + index;
      const kind = kinds[row];
      const groups =
        kind === HostKind.Step || ((kind === HostKind.Python || kind === HostKind.Annotation) && working[row] === 0);
      if (groups || (threadRoles[threads[row]] === ThreadRole.Bystander && kind !== HostKind.Runtime)) continue;
      const isWithin = startNs[row] < busyUntilNs[threads[row]];
      if (!isWithin || hostRoles[row] !== HostRole.None || kind === noticed || enqueues[index] > 0) break;
    }
    return index;
  }

  run(): StepGraph {
    const { facts, threads, marks, firstRow } = this;
    const { host, waits } = this.profile;
    const { hostRoles, threadRoles: roles } = this;
    const hasHostCalls = rowsInRole(facts, HostRole.HostCollective).length > 0;
    const blockingRoles = maskOf(...facts.of(blockingRolesOf));
    for (let index = this.next(0); index < marks.length; index = this.next(index + 1)) {
      const row = firstRow + index;
      const kind = host.kind[row];
      const thread = host.thread[row];
      const startNs = host.startNs[row];
      const endNs = startNs + host.durationNs[row];
      this.advance(startNs);
      if (this.enqueues[index] > 0) this.dequeue(thread, startNs, this.nodes[this.enqueues[index] - 1]);
      const silentNs = this.lastCallEnd === NONE ? Number.POSITIVE_INFINITY : this.silentSinceNs(thread, row);
      if (silentNs < startNs) this.awaitUnseen(thread, silentNs, startNs);
      if (thread === threads.main && this.helperWait) this.awaitHelper(startNs);
      // A thread can work on beside its own send or receive.
      const isPosted = hostRoles[row] === HostRole.HostCollective && roles[thread] !== ThreadRole.Communicator;
      threads.begin(thread, startNs, isPosted ? startNs : endNs);
      if (marks[index] !== 0) this.nodes[index] = threads.at(thread, startNs);
      if (waits.length > 0 && kind === HostKind.Runtime) this.waits.notice(row);
      if (hostRoles[row] === HostRole.HostCollective) this.beginHostCall(row, roles[thread], startNs, endNs);
      else if (hostRoles[row] === HostRole.CollectiveWait && hasHostCalls) {
        threads.at(thread, startNs);
        this.expect(row, HostRole.CollectiveWait, startNs, endNs);
      }
      const blocking = (blockingRoles >> hostRoles[row]) & 1 ? hostRoles[row] : HostRole.None;
      const slowLaunch = marks[index] & Mark.Launches && kind === HostKind.Runtime && endNs - startNs > SLOW_LAUNCH_NS;
      if ((blocking !== HostRole.None || slowLaunch) && !threads.isBlocked(thread, startNs)) {
        // The wait for a collective may have begun before the call that is seen to end it.
        const waitsNs =
          blocking !== HostRole.None && marks[index] === 0 && this.communicates(silentNs, startNs) ? silentNs : startNs;
        threads.at(thread, waitsNs);
        threads.block(thread, endNs);
        this.expect(row, blocking, waitsNs, endNs);
      }
    }
    this.advance(Number.MAX_VALUE);
    if (this.bounds.length === 1) this.endWholeTrace();
    // A collective that nobody waited for has no end node yet.
    if (this.hostCallStarts.size > 0) threads.ends();
    const { steps, bounds, deviceEnds } = this;
    const graph = this.graph.build();
    return {
      ...graph,
      steps,
      bounds,
      deviceRows: this.work.rows,
      deviceEnds,
      deviceSlots: this.work.slots,
      hostEdges: hostEdgesIn(graph, roles.length),
      hostCalls: this.hostCallsIn(graph),
    };
  }

  /** Since when no thread has begun anything before a row, nor has this one been at work. */
  private silentSinceNs(thread: number, row: number): number {
    const idleNs = this.threads.idleSinceNs(thread);
    const { startNs, kind } = this.profile.host;
    let before = row - 1;
    while (before >= 0 && kind[before] === HostKind.Step) before--;
    return before >= 0 && startNs[before] <= idleNs ? idleNs : Number.POSITIVE_INFINITY;
  }

  private communicates(fromNs: number, untilNs: number): boolean {
    return (
      untilNs - fromNs >= LEAST_UNSEEN_WAIT_NS &&
      this.lastCallEnd !== NONE &&
      this.graph.timeNs(this.lastCallEnd) > fromNs
    );
  }

  /** Not every wait is recorded. A thread that is silent until just when a collective's kernel ends has waited for it. */
  private awaitUnseen(thread: number, silentNs: number, untilNs: number): void {
    if (!this.communicates(silentNs, untilNs)) return;
    const earlyNs = untilNs - this.graph.timeNs(this.lastCallEnd);
    if (Math.abs(earlyNs) <= Math.min(WAKE_NS, (untilNs - silentNs) / 20))
      this.threads.wait(thread, silentNs, untilNs, [this.lastCallEnd], EdgeKind.Order);
  }

  /** A server waits for its tokens on a helper thread. If the main one is silent until soon after, it waited for that. */
  private awaitHelper(untilNs: number): void {
    const { threads, helperWait } = this;
    if (!helperWait) return;
    this.helperWait = undefined;
    const { call, awaited } = helperWait;
    const idleNs = threads.idleSinceNs(threads.main);
    if (call.endNs - idleNs >= Math.max(LEAST_UNSEEN_WAIT_NS, untilNs - call.endNs))
      threads.wait(threads.main, idleNs, Math.min(call.endNs, untilNs), awaited, EdgeKind.Wait, call.row);
  }

  private expect(row: number, blocking: number, startNs: number, endNs: number): void {
    this.calls.push({ row, blocking, startNs, endNs, launched: NONE, launchedEnd: NONE });
    if (this.calls.length > 1) this.calls.sort((a, b) => b.endNs - a.endNs);
  }

  /** Gloo runs a collective on a thread of its own, and a send or receive beside its caller. */
  private beginHostCall(row: number, role: number, startNs: number, endNs: number): void {
    const start = this.threads.at(this.profile.host.thread[row], startNs);
    if (role === ThreadRole.Communicator) this.hostCallStarts.set(start, row);
    else {
      this.hostCalls.set(row, [start, NONE]);
      this.expect(row, HostRole.HostCollective, startNs, endNs);
    }
  }

  private hostCallsIn({ nodes, edges }: Graph): StepGraph["hostCalls"] {
    const { hostCalls } = this;
    for (let node = 1; node < nodes.length && this.hostCallStarts.size > 0; node++) {
      const edge = nodes.edgeEnd[node - 1];
      if (edge === nodes.edgeEnd[node] || edges.kind[edge] !== EdgeKind.Host) continue;
      const row = this.hostCallStarts.get(edges.from[edge]);
      if (row !== undefined && !hostCalls.has(row)) hostCalls.set(row, [edges.from[edge], node]);
    }
    return hostCalls;
  }

  private dequeue(thread: number, startNs: number, enqueue: number): void {
    if (enqueue !== NONE)
      this.threads.wait(thread, this.threads.idleSinceNs(thread), startNs, [enqueue], EdgeKind.Order);
  }

  /** Adds all that happens up to a time: device events that are launched, waits that end, bounds of steps. */
  private advance(timeNs: number): void {
    const { calls, bounds, boundsNs } = this;
    for (;;) {
      const returnNs = calls.length > 0 ? calls[calls.length - 1].endNs : Number.POSITIVE_INFINITY;
      const boundNs = bounds.length < boundsNs.length ? boundsNs[bounds.length] : Number.POSITIVE_INFINITY;
      const returns = calls.length > 0 && returnNs <= Math.min(boundNs, timeNs) + ROUNDING_NS;
      this.join(returns ? returnNs : Math.min(boundNs, timeNs));
      if (!returns && boundNs > timeNs) return;
      if (!returns) bounds.push(this.mainAt(boundNs));
      else this.finish(calls.pop() as Call);
    }
  }

  private join(beforeNs: number): void {
    const { order, work } = this;
    while (this.joined < order.length && work.joinNs[order[this.joined]] < beforeNs) {
      const index = order[this.joined++];
      const row = work.rows[index];
      const launcher = this.launchers[row];
      const launch = launcher < this.firstRow ? NONE : this.nodes[launcher - this.firstRow];
      const end = this.streams.add(row, launcher === NONE ? this.presumedLaunch(row, work.joinNs[index]) : launch);
      this.deviceEnds[index] = end;
      if (this.profile.device.kind[row] === DeviceKind.Communication) this.lastCallEnd = end;
      for (let at = 0; at < this.calls.length; at++) {
        const call = this.calls[at];
        if (call.row !== launcher) continue;
        call.launched = row;
        call.launchedEnd = end;
      }
    }
  }

  /** Ascend ties some tasks to no call. One that starts on an idle stream was presumably launched just then. */
  private presumedLaunch(row: number, joinNs: number): number {
    const { startNs, stream } = this.profile.device;
    if (joinNs !== startNs[row] || !this.facts.of(isLinkedOf)) return NONE;
    const previous = this.streams.latest(stream[row]);
    return previous !== NONE && joinNs - this.graph.timeNs(previous) < WAKE_NS ? NONE : this.threads.workingAt(joinNs);
  }

  private finish(call: Call): void {
    const { row, blocking, startNs, endNs } = call;
    const thread = this.profile.host.thread[row];
    const posted = this.hostCalls.get(row);
    if (posted) posted[1] = this.threads.endCall(thread, posted[0], endNs);
    else if (blocking === HostRole.CollectiveWait) this.threads.awaitCollectives(thread, startNs, endNs);
    else this.awaitDevice(thread, call);
  }

  private awaitDevice(thread: number, call: Call): void {
    const awaited = this.waits.awaitedBy(call);
    if (awaited.length === 0) return;
    this.threads.wait(thread, call.startNs, call.endNs, awaited, EdgeKind.Wait, call.row);
    if (this.facts.of(threadRolesOf).roles[thread] === ThreadRole.Bystander) this.helperWait = { call, awaited };
  }

  private mainAt(timeNs: number): number {
    const { main } = this.threads;
    this.awaitUnseen(main, this.silentSinceNs(main, lowerBound(this.profile.host.startNs, timeNs)), timeNs);
    this.awaitHelper(timeNs);
    this.threads.begin(this.threads.main, timeNs, timeNs);
    return this.threads.at(this.threads.main, timeNs);
  }

  private endWholeTrace(): void {
    const { threads } = this;
    const [{ startNs, endNs }] = this.steps;
    const lastNs = hostThreadsOf(this.facts).threadEndsNs[threads.main];
    const mainEndNs = Math.min(endNs, Number.isFinite(lastNs) ? lastNs : startNs);
    this.mainAt(mainEndNs);
    threads.wait(threads.main, mainEndNs, endNs, [...threads.ends(), ...this.streams.latestOfAll()], EdgeKind.Order);
    this.bounds.push(threads.at(threads.main, endNs));
  }
}

export function buildGraph(facts: Facts, steps: Step[]): StepGraph {
  return new Sweep(facts, steps).run();
}
