// rocprofv3's default output, the rocpd database. The table that holds the user's environment is never opened.
import type { Database } from "../../io/sqlite.js";
import type { SqliteRow, SqliteTable } from "../../io/sqlite-table.js";
import { FileError } from "../../model/errors.js";
import { NONE, TableBuilder } from "../../model/table.js";
import { shellQuote } from "../folder.js";
import { IdIndex } from "../id-index.js";
import { fieldsOf, textOf } from "../loose-json.js";
import { StringTable } from "../string-table.js";
import { blocksOf, gpuNumbers, ProcessRecords, type Timed } from "./records.js";

const DISPATCHES = "rocpd_kernel_dispatch";

/** Opens a table of one process. */
type Tables = (name: string) => SqliteTable;

/** Each process has tables of its own, whose names end in its id. A merged database holds several. */
function processesIn(database: Database): Tables[] {
  const ids = database
    .tableNames()
    .flatMap((name) => (name.startsWith(DISPATCHES) ? name.slice(DISPATCHES.length) : []));
  return ids.map((id) => (name) => database.table(`rocpd_${name}${id}`));
}

export function isRocpd(database: Database): boolean {
  return processesIn(database).length > 0;
}

function extraOf(json: string): Record<string, unknown> {
  try {
    return fieldsOf(JSON.parse(json));
  } catch {
    // These details are optional.
    return {};
  }
}

function withAgents(tables: Tables): ProcessRecords {
  const records = new ProcessRecords();
  records.hostName = tables("info_node").firstText("hostname");
  const table = tables("info_agent");
  const at = table.columns("id", "type", "type_index", "product_name", "extdata");
  table.forEachRow((row) => {
    if (row.text(at.type) !== "GPU") return;
    const stated = { product_name: row.text(at.product_name), logical_node_type_id: row.number(at.type_index) };
    records.addGpu(row.number(at.id), { ...extraOf(row.text(at.extdata)), ...stated });
  });
  return records;
}

/** What calls, kernels and copies keep in a table that they share. */
class Events {
  private readonly rows = new IdIndex();
  private readonly table = new TableBuilder({ correlation: "f64", category: "f64" } as const);
  /** The text of each ROCTx range, by event. */
  readonly messages = new Map<number, string>();

  constructor(table: SqliteTable) {
    // `correlation_id` is the user's own; the profiler's is `stack_id`.
    const at = table.columns("id", "stack_id", "category_id", "extdata");
    table.forEachRow((row) => {
      const added = this.table.add();
      this.rows.set(row.number(at.id), added);
      this.table.columns.correlation[added] = row.number(at.stack_id);
      this.table.columns.category[added] = row.number(at.category_id);
      const extra = row.text(at.extdata);
      const message = extra.includes("message") && textOf(extraOf(extra).message);
      if (message) this.messages.set(row.number(at.id), message);
    });
  }

  get(column: "correlation" | "category", event: number): number {
    const row = this.rows.get(event);
    return row === NONE ? Number.NaN : this.table.columns[column][row];
  }
}

class ProcessReader {
  readonly records: ProcessRecords;
  private readonly events: Events;

  constructor(
    private readonly tables: Tables,
    private readonly originNs: bigint,
  ) {
    this.records = withAgents(tables);
    this.records.originNs = originNs;
    this.events = new Events(tables("event"));
  }

  private timing(table: SqliteTable): (row: SqliteRow) => Timed {
    const [start, end] = [table.time("start", this.originNs), table.time("end", this.originNs)];
    const event = table.column("event_id");
    const neverSetNs = -Number(this.originNs);
    return (row) => {
      const startNs = row.number(start) === neverSetNs ? Number.NaN : row.number(start);
      const correlation = this.events.get("correlation", row.number(event));
      return { startNs, durationNs: row.number(end) - startNs, correlation };
    };
  }

  readCalls(): void {
    const { records, events } = this;
    const texts = new StringTable(this.tables("string"));
    const table = this.tables("region");
    const [timed, at] = [this.timing(table), table.columns("tid", "name_id", "event_id")];
    const targets = [undefined, records.calls, records.ranges];
    const targetOf = texts.memo((domain) => targets.indexOf(records.tableOf(domain)));
    table.forEachRow((row) => {
      const [event, nameId] = [row.number(at.event_id), row.number(at.name_id)];
      const target = targets[targetOf(events.get("category", event))];
      if (!target) return;
      if (target === records.calls) records.callNames.set(nameId, texts.text(nameId));
      else records.rangeNames.set(event, events.messages.get(event) ?? texts.text(nameId));
      const added = target.push(timed(row));
      target.columns.name[added] = target === records.calls ? nameId : event;
      target.columns.thread[added] = row.number(at.tid) || 0;
    });
  }

  readKernels(): void {
    const { dispatches, kernelNames } = this.records;
    const symbols = this.tables("info_kernel_symbol");
    const { id, display_name, kernel_name } = symbols.columns("id", "display_name", "kernel_name");
    symbols.forEachRow((row) => kernelNames.set(row.number(id), row.text(display_name) || row.text(kernel_name)));

    const table = this.tables("kernel_dispatch");
    const [timed, at] = [this.timing(table), table.columns("agent_id", "kernel_id", "queue_id", "stream_id")];
    const sizes = ["grid", "workgroup"].map((size) => [..."xyz"].map((axis) => table.column(`${size}_size_${axis}`)));
    table.forEachRow((row) => {
      const added = dispatches.push(timed(row));
      const { columns } = dispatches;
      const [grid, workgroup] = sizes.map((axes) => axes.map((axis) => row.number(axis)));
      columns.agent[added] = row.number(at.agent_id) || 0;
      columns.stream[added] = row.number(at.stream_id);
      columns.queue[added] = row.number(at.queue_id) || 0;
      columns.name[added] = row.number(at.kernel_id);
      columns.blocks[added] = blocksOf(grid, workgroup);
    });
  }

  readCopies(): void {
    const { copies } = this.records;
    const table = this.tables("memory_copy");
    const [timed, at] = [this.timing(table), table.columns("src_agent_id", "dst_agent_id", "stream_id", "size")];
    table.forEachRow((row) => {
      const added = copies.push(timed(row));
      const { columns } = copies;
      columns.agent[added] = row.number(at.dst_agent_id);
      columns.sourceAgent[added] = row.number(at.src_agent_id);
      columns.stream[added] = row.number(at.stream_id) || 0;
      columns.bytes[added] = row.number(at.size) || 0;
    });
  }
}

export function readDatabase(database: Database): ProcessRecords[] {
  return processesIn(database).map((tables) => {
    if (tables("kernel_dispatch").column("start") < 0) {
      const command = `rocpd convert -i ${shellQuote(database.path)} -f csv`;
      throw new FileError(database.path, `has a rocpd schema that whyslow does not know. Convert it first: ${command}`);
    }
    const reader = new ProcessReader(tables, tables("kernel_dispatch").firstPositive("start"));
    reader.readCalls();
    reader.readKernels();
    reader.readCopies();
    return reader.records;
  });
}

/** The GPUs that ran a kernel. */
export function databaseDevices(database: Database): number[] {
  const processes = processesIn(database).map((tables) => {
    const table = tables("kernel_dispatch");
    const agent = table.column("agent_id");
    const agents: number[] = [];
    table.forEachDistinct((row) => agents.push(row.number(agent) || 0));
    return { records: withAgents(tables), agents };
  });
  return gpuNumbers(processes).flat();
}
