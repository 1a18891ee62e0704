// The device's side of a profiler database.
import type { SqliteRow, SqliteTable } from "../../io/sqlite-table.js";
import { collectiveSchema, DeviceKind, kernelDetailSchema, transferSchema } from "../../model/events.js";
import { DROPPED, sortTable, startOrder } from "../../model/order.js";
import type { StringId } from "../../model/strings.js";
import { createTable, NONE, TableBuilder } from "../../model/table.js";
import { dtypeBytes } from "../../model/tensors.js";
import { isExact } from "../draft-builder.js";
import { IdIndex } from "../id-index.js";
import { StringTable } from "../string-table.js";
import { rowOrNone } from "../trace/kineto-events.js";
import { indexKernels } from "./db-extras.js";
import type { Connections, DbContext } from "./db-host.js";
import { otherDeviceTest } from "./device-filter.js";
import { collectiveStream } from "./kernel-csv.js";
import { DETAILS, groupId, kindOfKernel, plain } from "./spelling.js";

/** What `TASK` lacks about a kernel, by row of `kernelDetails`. */
interface Kernels {
  detailOf: IdIndex;
  names: Uint32Array;
  blocks: Uint32Array;
}

const COPY_NAMES: Record<string, string | undefined> = {
  "host to device": "Memcpy HtoD (Host -> Device)",
  "device to host": "Memcpy DtoH (Device -> Host)",
  "device to device": "Memcpy DtoD (Device -> Device)",
};

function readKernels({ database, builder, texts }: DbContext): Kernels {
  const { profile } = builder;
  const table = database.table("COMPUTE_TASK_INFO");
  const { detailOf, count } = indexKernels(database);
  const details = createTable(kernelDetailSchema, count);
  const kernels = { detailOf, names: new Uint32Array(count), blocks: new Uint32Array(count) };
  const name = table.column("name");
  const blocks = table.column("blockDim", "blockNum", "block_dim");
  const mixBlocks = table.column("mixBlockDim", "mixBlockNum");
  const nameOf = texts.interner(profile.strings);
  const columns = DETAILS.map(({ key, column, respell }) => ({
    into: details[key],
    column: table.column(column),
    intern: texts.interner(profile.strings, respell),
  }));
  let detail = 0;
  table.forEachRow((row) => {
    for (const { into, column, intern } of columns) into[detail] = intern(row.number(column));
    details.mixBlocks[detail] = row.number(mixBlocks);
    kernels.names[detail] = nameOf(row.number(name));
    kernels.blocks[detail] = row.number(blocks);
    detail++;
  });
  profile.kernelDetails = details;
  return kernels;
}

/** Codes have tables of their own, but in the earliest schema they are string ids. */
function codeNames({ database, builder, texts }: DbContext, table: string): (code: number) => StringId {
  return (database.has(table) ? new StringTable(database.table(table)) : texts).interner(
    builder.profile.strings,
    plain,
  );
}

/** Returns each collective task's row of `transfers`; a task that moves nothing gets row 0, which is dropped. */
function readTransfers(context: DbContext): IdIndex {
  const { database, builder, texts } = context;
  const table = database.table("COMMUNICATION_TASK_INFO");
  const at = table.columns("globalTaskId", "taskType", "size", "transportType", "linkType", "srcRank", "dstRank");
  const nameOf = texts.interner(builder.profile.strings, plain);
  const transportOf = codeNames(context, "ENUM_HCCL_TRANSPORT_TYPE");
  const linkOf = codeNames(context, "ENUM_HCCL_LINK_TYPE");
  const transfers = new TableBuilder(transferSchema, table.expectedRows() + 1);
  const { columns } = transfers;
  const rows = new IdIndex();
  transfers.push({ startNs: DROPPED });
  table.forEachRow((row) => {
    const transfer = row.number(at.size) > 0 ? transfers.add() : 0;
    rows.set(row.number(at.globalTaskId), transfer);
    if (transfer === 0) return;
    columns.startNs[transfer] = DROPPED;
    columns.name[transfer] = nameOf(row.number(at.taskType));
    columns.bytes[transfer] = row.number(at.size);
    columns.transport[transfer] = transportOf(row.number(at.transportType));
    columns.link[transfer] = linkOf(row.number(at.linkType));
    columns.sourceRank[transfer] = rowOrNone(row.number(at.srcRank));
    columns.targetRank[transfer] = rowOrNone(row.number(at.dstRank));
  });
  builder.profile.transfers = transfers.build();
  return rows;
}

/** Newer versions tell a copy's direction and size. */
function readCopies({ database, builder }: DbContext): Map<number, { name: StringId; bytes: number }> {
  const directions = new StringTable(database.table("ENUM_MEMCPY_OPERATION"));
  const nameOf = directions.interner(
    builder.profile.strings,
    (text) => (Object.hasOwn(COPY_NAMES, text) && COPY_NAMES[text]) || "Memcpy",
  );
  const table = database.table("MEMCPY_INFO");
  const { globalTaskId, size, memcpyOperation } = table.columns("globalTaskId", "size", "memcpyOperation");
  return new Map(
    table.map((row) => [
      row.number(globalTaskId),
      { name: nameOf(row.number(memcpyOperation)), bytes: row.number(size) || 0 },
    ]),
  );
}

/** Tests whether a row belongs to another device than the one being read. */
export function isOtherDevice({ builder, database }: DbContext, table: SqliteTable): (row: SqliteRow) => boolean {
  const [deviceId, isOther] = [table.column("deviceId"), otherDeviceTest(builder.profile, database.path)];
  return (row) => isOther(row.number(deviceId));
}

function workAdder(
  { builder, origin }: DbContext,
  table: SqliteTable,
  { launches, operators }: Connections,
): (row: SqliteRow, kind: number, name: StringId, stream: number) => number {
  const [startNs, durationNs] = [table.time("startNs", origin), table.difference("startNs", "endNs")];
  const connectionId = table.column("connectionId");
  return (row, kind, name, stream) => {
    const event = builder.addDevice(row.number(startNs), row.number(durationNs), kind, name, stream);
    builder.device.columns.launch[event] = launches.get(row.number(connectionId));
    builder.device.columns.operator[event] = operators.get(row.number(connectionId));
    return event;
  };
}

function readTasks(context: DbContext, connections: Connections, kernels: Kernels): void {
  const { database, builder, texts, origin } = context;
  const transferOf = readTransfers(context);
  const copies = readCopies(context);
  const { strings, transfers, kernelDetails } = builder.profile;
  const table = database.table("TASK");
  const at = {
    ...table.columns("globalTaskId", "taskType", "streamId"),
    startNs: table.time("startNs", origin),
    durationNs: table.difference("startNs", "endNs"),
  };
  const add = workAdder(context, table, connections);
  const skips = isOtherDevice(context, table);
  const kindOfName = strings.memo(kindOfKernel);
  const [communication, memcpy, memset] = ["COMMUNICATION", "Memcpy", "Memset (Device)"].map((name) =>
    strings.intern(name),
  );
  const kindOfTask = texts.memo((type) =>
    /^MEM_?CO?PY/i.test(type) ? DeviceKind.Copy : /^MEM_?SET/i.test(type) ? DeviceKind.Set : 0,
  );

  table.forEachRow((row) => {
    if (skips(row)) return;
    const id = row.number(at.globalTaskId);
    const detail = kernels.detailOf.get(id);
    const transfer = transferOf.get(id);
    if (detail !== NONE) {
      const name = kernels.names[detail];
      const kind = kernelDetails.core[detail] === communication ? DeviceKind.Communication : kindOfName(name);
      const event = add(row, kind, name, builder.stream(row.number(at.streamId) || 0));
      builder.device.columns.detail[event] = detail;
      builder.device.columns.blocks[event] = kernels.blocks[detail];
    } else if (transfer > 0) {
      const startNs = row.number(at.startNs);
      transfers.durationNs[transfer] = row.number(at.durationNs);
      if (isExact(startNs) && transfers.durationNs[transfer] >= 0) transfers.startNs[transfer] = startNs;
    } else if (transfer === NONE && kindOfTask(row.number(at.taskType))) {
      const kind = kindOfTask(row.number(at.taskType));
      const copy = copies.get(id);
      const name = kind === DeviceKind.Set ? memset : (copy?.name ?? memcpy);
      const event = add(row, kind, name, builder.stream(row.number(at.streamId) || 0));
      builder.device.columns.bytes[event] = copy?.bytes ?? 0;
    }
  });
  sortTable(transferSchema, transfers, startOrder(transfers.startNs, transfers.durationNs));
}

function readCollectives(context: DbContext, connections: Connections): void {
  const { database, builder, texts } = context;
  const { profile } = builder;
  const { strings } = profile;
  const table = database.table("COMMUNICATION_OP");
  const { opName, groupName, count, dataType } = table.columns("opName", "groupName", "count", "dataType");
  const add = workAdder(context, table, connections);
  const skips = isOtherDevice(context, table);
  const groupOf = texts.interner(strings, (name) => groupId(plain(name)));
  const dtypeOf = codeNames(context, "ENUM_HCCL_DATA_TYPE");
  const collectives = new TableBuilder(collectiveSchema);
  table.forEachRow((row) => {
    if (skips(row)) return;
    const name = texts.text(row.number(opName));
    const device = add(row, DeviceKind.Communication, strings.intern(name), collectiveStream(builder, name));
    const dtype = dtypeOf(row.number(dataType));
    const bytes = (row.number(count) || 0) * dtypeBytes(strings.get(dtype));
    collectives.push({ device, dtype, bytes: Math.max(0, bytes), group: groupOf(row.number(groupName)) });
  });
  profile.collectives = collectives.build();
}

export function readDbDevice(context: DbContext, connections: Connections): void {
  const kernels = readKernels(context);
  readTasks(context, connections, kernels);
  readCollectives(context, connections);
}
