// rocprofv3's CSV output, and that of `rocpd convert`: a file for each kind of record.

import { CsvFile, columnKey } from "../../io/csv.js";
import { cutShort, FileError, type Notice, noticeOf } from "../../model/errors.js";
import { text } from "../../model/text.js";
import { optionally } from "../left-out.js";
import { blocksOf, ProcessRecords, type Timed } from "./records.js";

/** The columns that tell each kind of file. Counter files have those of the kernels too, but for `Kind`. */
const HEADERS = {
  agents: ["Logical_Node_Id", "Agent_Type"],
  kernels: ["Kind", "Agent_Id", "Kernel_Name", "Start_Timestamp", "End_Timestamp"],
  copies: ["Direction", "Source_Agent_Id", "Destination_Agent_Id", "Start_Timestamp", "End_Timestamp"],
  calls: ["Domain", "Function", "Start_Timestamp", "End_Timestamp"],
};
type Role = keyof typeof HEADERS;
const ROLES = Object.keys(HEADERS) as Role[];

/** Keeps the agents `GPU 0` and `CPU 0`, of `--agent-index type-relative`, apart from `Agent 0`. */
const FIRST_OF_TYPE = { GPU: 2 ** 32, CPU: 2 ** 33 };
/** A spreadsheet keeps so many digits of a number. */
const SPREADSHEET_DIGITS = 15;
/** With an exponent, a time of 15 digits has 14 decimals; five or more zeros at its end are too rare to be chance. */
const MIN_EXACT_DECIMALS = 10;

function roleOf(keys: string[]): Role | undefined {
  return ROLES.find((role) => HEADERS[role].every((name) => keys.includes(columnKey(name))));
}

function open(path: string): { csv: CsvFile; role: Role | undefined } {
  const csv = new CsvFile(path, { isHeader: (keys) => roleOf(keys) !== undefined });
  return { csv, role: roleOf(csv.header.map(columnKey)) };
}

export const KERNEL_COLUMNS = HEADERS.kernels;

export function isKernelCsv(path: string): boolean {
  return open(path).role === "kernels";
}

/** Every number in these files is whole, so no mark in one is in doubt. An exponent stays where it hides digits. */
function digitsOf(cell = ""): string {
  if (/^\d+$/.test(cell)) return cell;
  const text = cell.normalize("NFKC").trim();
  if (/^\+?\d{1,3}([.,'\s]\d{3})+$/.test(text)) return text.replace(/\D/g, "");
  const [, whole, fraction = "", exponent = "0"] = /^\+?(\d+)(?:[.,](\d*))?(?:e\+?(\d\d?))?$/i.exec(text) ?? [];
  if (!whole || (fraction.length < Number(exponent) && fraction.length < MIN_EXACT_DECIMALS)) return text;
  return whole + fraction.padEnd(Number(exponent), "0").slice(0, Number(exponent));
}

function integerOf(cell: string | undefined): number {
  return Number(digitsOf(cell) || Number.NaN);
}

function agentOf(cell: string | undefined): number {
  const [, type = "", index] = /(GPU|CPU)?\s*(\d+)/.exec(cell?.normalize("NFKC").toUpperCase() ?? "") ?? [];
  return (FIRST_OF_TYPE[type as "GPU" | "CPU"] ?? 0) + Number(index);
}

class CsvReader {
  /** By the `Guid` that a converted database gives each. */
  readonly processes = new Map<string, ProcessRecords>();
  private readonly nameIds = new Map<string, number>();
  private readonly names: string[] = [];
  /** Of the times that are longer than a spreadsheet keeps: how many, and how many end in zeros from there on. */
  private long = { count: 0, rounded: 0 };

  constructor(private readonly notices: Notice[]) {}

  private processOf(guid: string): ProcessRecords {
    let records = this.processes.get(guid);
    if (!records) {
      records = new ProcessRecords();
      this.processes.set(guid, records);
    }
    return records;
  }

  private forEachRow(csv: CsvFile, visit: (cells: string[], records: ProcessRecords) => void): void {
    const guid = csv.column("Guid");
    const width = csv.header.findLastIndex(Boolean) + 1;
    let lastWidth = width;
    this.long = { count: 0, rounded: 0 };
    csv.forEachRow((cells) => {
      lastWidth = cells.length;
      visit(cells, this.processOf(cells[guid]?.trim() ?? ""));
    });
    const file = csv.path;
    if (lastWidth > 1 && lastWidth < width) this.notices.push(cutShort(file, "records"));
    // One time in ten ends in a zero by chance.
    if (this.long.count >= 10 && this.long.rounded === this.long.count) {
      const said = text(
        `Its times were rounded to ${SPREADSHEET_DIGITS} digits, as a spreadsheet does.`,
        `其中的时间被舍入到 ${SPREADSHEET_DIGITS} 位，电子表格软件会这样做。`,
      );
      this.notices.push(noticeOf("coarse-recording", file, said));
    }
  }

  private timeOf(csv: CsvFile, cell: string | undefined, records: ProcessRecords): number {
    const digits = digitsOf(cell);
    if (/^[\d.,]+e\+?\d+$/i.test(digits)) {
      throw csv.error(`the time ${digits} was rounded, as a spreadsheet does; use the file that rocprofv3 wrote`);
    }
    if (!/^\d{1,20}$/.test(digits)) return Number.NaN;
    if (digits.length > SPREADSHEET_DIGITS) {
      this.long.count++;
      if (Number(digits.slice(SPREADSHEET_DIGITS)) === 0) this.long.rounded++;
    }
    return records.timeOf(BigInt(digits));
  }

  private timing(csv: CsvFile): (cells: string[], records: ProcessRecords) => Timed {
    const [start, end, id] = ["Start_Timestamp", "End_Timestamp", "Correlation_Id"].map((name) => csv.column(name));
    return (cells, records) => {
      const startNs = this.timeOf(csv, cells[start], records);
      const durationNs = this.timeOf(csv, cells[end], records) - startNs;
      return { startNs, durationNs, correlation: integerOf(cells[id]) };
    };
  }

  private nameOf(cell: string | undefined, into: Map<number, string>): number {
    let id = this.nameIds.get(cell ?? "");
    if (id === undefined) {
      // A cell is a slice of its chunk of the file, and would keep all of that in memory.
      const copy = Buffer.from(cell ?? "").toString();
      id = this.names.push(copy.trim()) - 1;
      this.nameIds.set(copy, id);
    }
    into.set(id, this.names[id]);
    return id;
  }

  agents(csv: CsvFile): void {
    const [id, type, cores, product] = [...HEADERS.agents, "Cu_Count", "Product_Name"].map((name) => csv.column(name));
    const counts = new Map<ProcessRecords, number>();
    this.forEachRow(csv, (cells, records) => {
      if (cells[type]?.trim().toUpperCase() !== "GPU") return;
      const index = counts.get(records) ?? 0;
      counts.set(records, index + 1);
      const properties = {
        logical_node_type_id: index,
        cu_count: integerOf(cells[cores]),
        product_name: cells[product]?.trim(),
      };
      for (const agent of [integerOf(cells[id]), FIRST_OF_TYPE.GPU + index]) records.addGpu(agent, properties);
    });
  }

  kernels(csv: CsvFile): void {
    const [agent, name, stream, queue] = ["Agent_Id", "Kernel_Name", "Stream_Id", "Queue_Id"].map((header) =>
      csv.column(header),
    );
    const sizes = ["Grid", "Workgroup"].map((size) => [..."XYZ"].map((axis) => csv.column(`${size}_Size_${axis}`)));
    const timed = this.timing(csv);
    this.forEachRow(csv, (cells, records) => {
      // Without an agent it is a total or a remark, which no GPU ran.
      if (Number.isNaN(agentOf(cells[agent]))) return;
      const row = records.dispatches.push(timed(cells, records));
      const { columns } = records.dispatches;
      const [grid, workgroup] = sizes.map((axes) => axes.map((axis) => integerOf(cells[axis])));
      columns.agent[row] = agentOf(cells[agent]);
      columns.stream[row] = integerOf(cells[stream]);
      columns.queue[row] = integerOf(cells[queue]) || 0;
      columns.name[row] = this.nameOf(cells[name], records.kernelNames);
      columns.blocks[row] = blocksOf(grid, workgroup);
    });
    for (const records of this.processes.values()) {
      // Where no list of agents numbers the GPUs, they are numbered in the order of their ids.
      for (const id of new Set(records.dispatches.build().agent.toSorted())) {
        if (!records.gpus.has(id)) records.addGpu(id, { logical_node_type_id: id - FIRST_OF_TYPE.GPU });
      }
    }
  }

  copies(csv: CsvFile): void {
    const [direction, source, target, , , stream] = [...HEADERS.copies, "Stream_Id"].map((name) => csv.column(name));
    const timed = this.timing(csv);
    this.forEachRow(csv, (cells, records) => {
      const row = records.copies.push(timed(cells, records));
      const { columns } = records.copies;
      const ends = [agentOf(cells[source]), agentOf(cells[target])];
      [columns.sourceAgent[row], columns.agent[row]] = ends;
      columns.stream[row] = integerOf(cells[stream]) || 0;
      if (!/DEVICE_TO_DEVICE/i.test(cells[direction])) return;
      for (const end of ends) if (!records.gpus.has(end)) records.addGpu(end, {});
    });
  }

  calls(csv: CsvFile): void {
    const [domain, name, thread] = ["Domain", "Function", "Thread_Id"].map((header) => csv.column(header));
    const timed = this.timing(csv);
    this.forEachRow(csv, (cells, records) => {
      const table = records.tableOf(cells[domain]?.trim() ?? "");
      if (!table) return;
      const row = table.push(timed(cells, records));
      table.columns.name[row] = this.nameOf(
        cells[name],
        table === records.calls ? records.callNames : records.rangeNames,
      );
      table.columns.thread[row] = integerOf(cells[thread]) || 0;
    });
  }
}

/** The first file holds the kernels. A fault in another one is a notice. */
export function readCsv([kernelFile, ...others]: string[], notices: Notice[], roles = ROLES): ProcessRecords[] {
  const reader = new CsvReader(notices);
  const files = others.flatMap(
    (path) =>
      optionally(notices, () => {
        const file = open(path);
        if (!file.role) throw new FileError(path, "lacks the columns that rocprofv3 writes");
        return [file];
      }) ?? [],
  );
  for (const wanted of roles) {
    if (wanted === "kernels") reader.kernels(open(kernelFile).csv);
    for (const { csv, role } of files) if (role === wanted) optionally(notices, () => reader[role](csv));
  }
  return [...reader.processes.values()];
}

/** The GPUs that ran a kernel. */
export function csvDevices(files: string[]): number[] {
  return readCsv(files, [], ["agents", "kernels"]).flatMap((records) =>
    [...new Set(records.dispatches.build().agent)].map((agent) => records.deviceOf(agent)),
  );
}
