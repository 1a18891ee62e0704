import type { SqliteRow, SqliteTable } from "../../io/sqlite-table.js";
import { noticeOf } from "../../model/errors.js";
import { DeviceKind } from "../../model/events.js";
import { DROPPED } from "../../model/order.js";
import type { StringId } from "../../model/strings.js";
import { NONE } from "../../model/table.js";
import { text } from "../../model/text.js";
import { DEVICE_TABLES, type NsysContext, processColumn, streamOf } from "./context.js";

/** By `copyKind`; the last three are migrations of managed memory. */
const DIRECTIONS = [
  "",
  "HtoD",
  "DtoH",
  "HtoA",
  "AtoH",
  "AtoA",
  "AtoD",
  "DtoA",
  "DtoD",
  "HtoH",
  "PtoP",
  "HtoD",
  "DtoH",
  "DtoD",
];
/** By `srcKind`, `dstKind` and `memKind`. */
const MEMORIES = ["Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static"];

function readWork(context: NsysContext, table: SqliteTable, nameOf: (row: SqliteRow) => StringId, kind: number): void {
  const { builder, origin, processes, calls } = context;
  const at = table.columns("deviceId", "streamId", "correlationId", "bytes");
  const [start, duration] = [table.time("start", origin), table.difference("start", "end")];
  const processId = processColumn(table);
  const { gridX, gridY, gridZ } = table.columns("gridX", "gridY", "gridZ");
  table.only(processId, processes.keys());
  table.forEachRow((row) => {
    const process = row.number(processId) || 0;
    const target = processes.get(process)?.get(row.number(at.deviceId) || 0);
    const launch = calls.of(process).get(row.number(at.correlationId));
    if (!target) {
      context.strayCount++;
      // A launch without its kernel would look like a lost record.
      if (kind === DeviceKind.Compute && launch !== NONE) builder.host.columns.startNs[launch] = DROPPED;
      return;
    }
    const name = nameOf(row);
    const stream = streamOf(context, target, row.number(at.streamId));
    const event = builder.addDevice(row.number(start), row.number(duration), kind, name, stream);
    const { columns } = builder.device;
    columns.launch[event] = launch;
    columns.bytes[event] = row.number(at.bytes) || 0;
    columns.blocks[event] = row.number(gridX) * row.number(gridY) * row.number(gridZ);
  });
}

function readKernels(context: NsysContext): void {
  const { strings } = context.builder.profile;
  const table = context.database.table(DEVICE_TABLES.kernels);
  const name = table.column("demangledName", "shortName");
  const intern = context.texts.interner(strings);
  readWork(context, table, (row) => intern(row.number(name)), DeviceKind.Compute);
}

function readCopiesAndSets(context: NsysContext): void {
  const { database, builder } = context;
  const { strings } = builder.profile;
  const copies = database.table(DEVICE_TABLES.copies);
  const { copyKind, srcKind, dstKind } = copies.columns("copyKind", "srcKind", "dstKind");
  const sets = database.table(DEVICE_TABLES.sets);
  const memKind = sets.column("memKind");
  const memory = (row: SqliteRow, column: number): string => MEMORIES[row.number(column)] ?? "Unknown";
  const copyName = (row: SqliteRow): StringId =>
    strings.intern(
      `Memcpy ${DIRECTIONS[row.number(copyKind)] || "Unknown"} (${memory(row, srcKind)} -> ${memory(row, dstKind)})`,
    );
  readWork(context, copies, copyName, DeviceKind.Copy);
  readWork(context, sets, (row) => strings.intern(`Memset (${memory(row, memKind)})`), DeviceKind.Set);
}

/** By default a whole CUDA graph is one row, and its kernels are not recorded. */
function readGraphs(context: NsysContext): void {
  const { database, builder } = context;
  const { strings, notices } = builder.profile;
  const table = database.table(DEVICE_TABLES.graphs);
  const graphId = table.column("graphId");
  const before = builder.device.length;
  readWork(context, table, (row) => strings.intern(`CUDA graph ${row.text(graphId)}`.trim()), DeviceKind.Compute);
  if (builder.device.length === before) return;
  const said = text(
    "Each CUDA graph counts as one compute kernel. Record with --cuda-graph-trace=node to see inside them.",
    "每个 CUDA graph 计为一个计算 kernel。采集时加上 --cuda-graph-trace=node 可看到其内部。",
  );
  notices.push(noticeOf("coarse-recording", database.path, said));
}

export function readDeviceWork(context: NsysContext): void {
  readKernels(context);
  readCopiesAndSets(context);
  readGraphs(context);
}
