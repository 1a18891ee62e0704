import { HostRole } from "../../dialects/dialect.js";
import { roleFinder } from "../../dialects/index.js";
import { DeviceKind, HostKind } from "../../model/events.js";
import type { Profile } from "../../model/profile.js";
import type { StringId } from "../../model/strings.js";
import { NONE } from "../../model/table.js";
import { AscendEvents } from "./ascend-events.js";
import type { TraceSink } from "./document.js";
import type { EventScanner } from "./event-scanner.js";
import { Field, type TraceEvent } from "./fields.js";
import { HEADER_KEYS } from "./headers.js";
import { KinetoEvents } from "./kineto-events.js";
import { Pairs } from "./pairs.js";
import { parsePart } from "./parts.js";
import { Stranger, type TraceTables } from "./tables.js";

const Category = {
  Unknown: 0,
  Ignored: 1,
  Operator: 2,
  Annotation: 3,
  Runtime: 4,
  Python: 5,
  Gc: 6,
  Enqueue: 7,
  Dequeue: 8,
  Kernel: 9,
  Copy: 10,
  Set: 11,
  Wait: 12,
  BackwardFlow: 13,
  KernelFlow: 14,
  Overhead: 15,
  Instant: 16,
  MtiaCall: 17,
  MtiaWork: 18,
  HpuCall: 19,
} as const;

/** Kineto's categories of today and of 2021, and Ascend's. */
const categories: [RegExp, number][] = [
  [/^(cpu_op|operator)$/i, Category.Operator],
  [/^user_annotation$/, Category.Annotation],
  [/^mtia_runtime$/, Category.MtiaCall],
  [/^mtia_ccp_events$/, Category.MtiaWork],
  [/^hpu_op$/, Category.HpuCall],
  [/^(\w+_(runtime|driver)|runtime)$/i, Category.Runtime],
  [/^python_function$/, Category.Python],
  [/^gc$/i, Category.Gc],
  [/^enqueue$/, Category.Enqueue],
  [/^dequeue$/, Category.Dequeue],
  [/^kernel$/i, Category.Kernel],
  [/^(gpu_)?memcpy$/i, Category.Copy],
  [/^(gpu_)?memset$/i, Category.Set],
  [/^cpu_instant_event$/, Category.Instant],
  [/^cuda_sync$/, Category.Wait],
  [/^(fwdbwd|forward_backward)$/, Category.BackwardFlow],
  [/^overhead$/, Category.Overhead],
  [/^async_npu$/, Category.KernelFlow],
  [
    /^(gpu_user_annotation|trace|cuda_event|cuda_profiler_range|mtia_insight|xpu_sync|xpu_scope_profiler)$/i,
    Category.Ignored,
  ],
];

/** Old Kineto and Ascend file steps and named ranges under operators. */
export function hostKindOf(name: string): number {
  if (/^ProfilerStep#\d+$/.test(name)) return HostKind.Step;
  return /^(enumerate\(Data|Optimizer\.|nccl:|gloo:)/.test(name) ? HostKind.Annotation : HostKind.Operator;
}

const [COMPLETE, BEGIN, END, FLOW_START, FLOW_END, METADATA, COUNTER] = [..."XBEsfMC"].map((phase) =>
  phase.charCodeAt(0),
);

/** Tells the events of one rank of a merged trace; null for any other source. */
function ownershipIn({ source, strings }: Profile): ((event: TraceEvent) => boolean) | null {
  const { label, rank } = parsePart(source);
  if (rank !== undefined) return (event) => event.whole(Field.Rank) === rank;
  if (label === undefined) return null;
  const isLabelled = strings.memo((process) => process.startsWith(label));
  return (event) => Number.isNaN(event.whole(Field.Process)) && isLabelled(event.text(Field.Process));
}

/** Sends each event of a Kineto or Ascend trace to its table. */
export class Collector implements TraceSink {
  readonly kineto: KinetoEvents;
  readonly ascend: AscendEvents;
  readonly pairs: Pairs;
  private readonly categoryOf: (category: StringId) => number;
  private readonly kindOf: (name: StringId) => number;
  /** The rest of the `overhead` events are the profiler's own. */
  private readonly isFirstUse: (name: StringId) => boolean;
  private readonly pythonGc: StringId;
  private readonly isOwn: ReturnType<typeof ownershipIn>;

  constructor(readonly tables: TraceTables) {
    const { strings } = tables.profile;
    this.kineto = new KinetoEvents(tables);
    this.ascend = new AscendEvents(tables);
    this.pairs = new Pairs(tables.keyOf.bind(tables), this.span.bind(this));
    this.categoryOf = strings.memo(
      (name) => categories.find(([pattern]) => pattern.test(name))?.[1] ?? Category.Unknown,
    );
    this.kindOf = strings.memo(hostKindOf);
    this.isOwn = ownershipIn(tables.profile);
    const roleOf = roleFinder(false);
    this.isFirstUse = strings.memo((name) => roleOf(name) === HostRole.FirstUse);
    this.pythonGc = strings.intern("Python GC");
  }

  header(key: string, value: string): void {
    if (HEADER_KEYS.includes(key)) this.tables.headers.set(key, value);
  }

  event(event: EventScanner): void {
    const { tables } = this;
    const { phase } = event;
    if (this.isOwn !== null && !this.isOwn(event)) return;
    if (phase === COMPLETE) this.span(event);
    else if (phase === FLOW_START || phase === FLOW_END) this.flow(event, phase === FLOW_START);
    else if (phase === BEGIN) this.pairs.begin(event);
    else if (phase === END) this.pairs.end(event);
    else if (phase === COUNTER) {
      if (event.has(Field.Megahertz) && tables.admit(event, false)) this.ascend.frequency(event);
    } else if (phase === METADATA) {
      const { strings } = tables.profile;
      if (strings.get(event.text(Field.Name)) !== "process_name") return;
      tables.processNames.set(tables.keyOf(event, Field.Process), strings.get(event.text(Field.Label)));
    } else if (phase === 0) tables.leftOut.incomplete++;
    else this.instant(event);
  }

  private instant(event: TraceEvent): void {
    if (event.has(Field.DeviceType) && this.tables.admit(event, false)) this.kineto.allocation(event);
  }

  private span(event: TraceEvent): void {
    const { tables } = this;
    const category = this.categoryOf(event.text(Field.Category));
    // PyTorch's Python exporter gives instants a duration, which means nothing.
    if (category === Category.Instant) {
      this.instant(event);
      return;
    }
    if (category === Category.Overhead && !this.isFirstUse(event.text(Field.Name))) return;
    if (category === Category.Ignored || (category === Category.Unknown && this.ascend.uncategorised(event))) return;
    if (!tables.admit(event, true)) return;
    if (category === Category.Kernel) this.kineto.kernel(event);
    else if (category === Category.Copy) this.kineto.copyOrSet(event, DeviceKind.Copy);
    else if (category === Category.Set) this.kineto.copyOrSet(event, DeviceKind.Set);
    else if (category === Category.Wait) this.kineto.wait(event);
    else if (category === Category.MtiaWork) this.kineto.mtiaWork(event);
    else if (category !== Category.MtiaCall) this.hostSpan(event, category, event.text(Field.Name));
    // MTIA shows a wait once more, under the device.
    else if (event.whole(Field.Device) !== event.whole(Field.Process))
      this.hostSpan(event, Category.Runtime, event.text(Field.Name));
  }

  private hostSpan(event: TraceEvent, category: number, name: StringId): void {
    const { tables } = this;
    if (category === Category.Python)
      tables.addHost(event, name === this.pythonGc ? HostKind.Gc : HostKind.Python, name);
    else if (category === Category.Runtime) {
      tables.addId(tables.calls, event.whole(Field.Correlation), tables.addHost(event, HostKind.Runtime, name));
    } else if (category === Category.Gc) tables.addHost(event, HostKind.Gc, name);
    else if (category === Category.Enqueue || category === Category.Dequeue) {
      const queued = category === Category.Enqueue;
      const row = tables.addHost(event, queued ? HostKind.Enqueue : HostKind.Dequeue, name);
      tables.addId(queued ? tables.enqueues : tables.dequeues, event.whole(Field.QueueId), row);
      tables.fromAscend = true;
    } else {
      const byName = this.kindOf(name);
      const kind = byName === HostKind.Operator && category !== Category.Operator ? HostKind.Annotation : byName;
      const row = tables.addHost(event, kind, name);
      if (category === Category.HpuCall) tables.addId(tables.strangers, Stranger.OfDevice, row);
      else if (category === Category.Unknown)
        tables.addId(
          tables.strangers,
          event.has(Field.Stream) || event.has(Field.Correlation) ? Stranger.OfDevice : Stranger.Other,
          row,
        );
      else if (event.has(Field.Collective)) this.kineto.collective(event, NONE, row);
    }
  }

  /** Launches are linked by their ids, so only the flows that say something more are kept. */
  private flow(event: TraceEvent, starts: boolean): void {
    const { tables } = this;
    const category = this.categoryOf(event.text(Field.Category));
    if ((category !== Category.BackwardFlow && category !== Category.KernelFlow) || !tables.admit(event, false)) return;
    const id = event.whole(Field.FlowId);
    if (category === Category.BackwardFlow)
      tables.addId(starts ? tables.forwardEnds : tables.backwardEnds, id, tables.threadOf(event));
    else if (starts) tables.addId(tables.operatorEnds, id, tables.threadOf(event));
    else tables.addId(tables.kernelEnds, id, NONE);
  }
}
