import { WaitKind, waitSchema } from "../../model/events.js";
import { lowerBound, NONE, TableBuilder } from "../../model/table.js";
import { isExact } from "../draft-builder.js";
import { type NsysContext, processColumn, streamOf } from "./context.js";

const NO_STREAM = 2 ** 32 - 1;

/** Versions number `syncType` differently, so the call's name tells the kind. A query waits for nothing. */
function waitKindOf(call: string): number {
  if (/StreamWaitEvent/.test(call)) return WaitKind.StreamForEvent;
  if (/StreamSynchronize/.test(call)) return WaitKind.Stream;
  if (/EventSynchronize/.test(call)) return WaitKind.Event;
  return /(Device|Ctx|Thread)Synchronize/.test(call) ? WaitKind.Device : NONE;
}

/** These tables can name device 0 for any device, so the GPU that has such a stream goes before the one that they state. */
function streamIn(context: NsysContext, process: number, stated: number, stream: number): number {
  const targets = context.processes.get(process);
  if (!targets) return NONE;
  const named = targets.get(stated);
  if (named?.streams.has(stream)) return streamOf(context, named, stream);
  const all = [...targets.values()];
  return streamOf(context, all.find(({ streams }) => streams.has(stream)) ?? named ?? all[0], stream);
}

/** The records of one CUDA event, in order. */
interface Records {
  correlationIds: number[];
  streams: number[];
}

function readEventRecords(context: NsysContext): Map<string, Records> {
  const table = context.database.table("CUPTI_ACTIVITY_KIND_CUDA_EVENT");
  const at = table.columns("deviceId", "eventId", "correlationId", "streamId");
  const processId = processColumn(table);
  const rows = table.map((row) => ({
    stated: row.number(at.deviceId),
    process: row.number(processId) || 0,
    event: row.number(at.eventId),
    correlationId: row.number(at.correlationId),
    stream: row.number(at.streamId),
  }));
  const events = new Map<string, Records>();
  for (const { stated, process, event, correlationId, stream } of rows.sort(
    (a, b) => a.correlationId - b.correlationId,
  )) {
    const records = events.get(`${process} ${event}`) ?? { correlationIds: [], streams: [] };
    events.set(`${process} ${event}`, records);
    records.correlationIds.push(correlationId);
    records.streams.push(streamIn(context, process, stated, stream));
  }
  return events;
}

export function readWaits(context: NsysContext): void {
  const { database, builder, origin, calls } = context;
  const events = readEventRecords(context);
  const table = database.table("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION");
  const at = table.columns("deviceId", "streamId", "correlationId", "eventId");
  const [start, end] = [table.time("start", origin), table.time("end", origin)];
  const processId = processColumn(table);
  const kindOf = builder.profile.strings.memo(waitKindOf);
  const waits = new TableBuilder(waitSchema);
  table.forEachRow((row) => {
    const process = row.number(processId) || 0;
    if (!context.processes.has(process)) return;
    const correlationId = row.number(at.correlationId);
    const call = calls.of(process).get(correlationId);
    const kind = call === NONE ? NONE : kindOf(builder.host.columns.name[call]);
    const startNs = row.number(start);
    const durationNs = row.number(end) - startNs;
    if (kind === NONE || !isExact(startNs) || !(durationNs >= 0)) return;
    const stream = row.number(at.streamId);
    const hasStream = (kind === WaitKind.Stream || kind === WaitKind.StreamForEvent) && stream < NO_STREAM;
    const wait = waits.push({
      kind,
      startNs,
      durationNs,
      call,
      stream: hasStream ? streamIn(context, process, row.number(at.deviceId), stream) : NONE,
    });

    const records = events.get(`${process} ${row.number(at.eventId)}`);
    const latest = records ? lowerBound(records.correlationIds, correlationId) - 1 : NONE;
    if (!records || latest === NONE) return;
    waits.columns.eventStream[wait] = records.streams[latest];
    waits.columns.eventRecord[wait] = calls.of(process).get(records.correlationIds[latest]);
  });
  builder.profile.waits = waits.build();
}
