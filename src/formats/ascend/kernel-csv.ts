// kernel_details.csv and op_summary_*.csv: a row for each kernel.

import { CsvFile, columnKey } from "../../io/csv.js";
import { FileError, noticeOf } from "../../model/errors.js";
import { DeviceKind, kernelDetailSchema } from "../../model/events.js";
import type { Profile, RankSource } from "../../model/profile.js";
import { NONE, TableBuilder } from "../../model/table.js";
import { text } from "../../model/text.js";
import { DraftBuilder } from "../draft-builder.js";
import { cellInterner, hasColumn, isOtherDevice } from "./csv-cells.js";
import { CsvClock, DurationRounder } from "./csv-times.js";
import { COLLECTIVE_TRACK, collectiveName, DETAILS, kindOfKernel } from "./spelling.js";

const NAME = ["Name", "Op Name"];
const START = ["Start Time(us)", "Task Start Time(us)", "Task Start Time", "Start Time"];
const DURATION = ["Duration(us)", "Task Duration(us)", "Task Duration"];
const COUNTER = /^(ai[cv]|vec|mac|scalar|mte\d|fixpipe|cube|totalcycles|icache|memorybound|ub|l\d|mainmem)/;

export function collectiveStream(builder: DraftBuilder, name: string): number {
  const { groupDigits } = collectiveName(name);
  return builder.stream(COLLECTIVE_TRACK + Number(groupDigits), 0, `communication ${groupDigits}`.trim());
}

function open(file: string): CsvFile {
  const csv = new CsvFile(file, { isHeader: (keys) => hasColumn(keys, NAME) && hasColumn(keys, DURATION) });
  if (csv.column(...START) < 0) {
    throw new FileError(file, "is no table of kernels: it needs the columns Name, Start Time(us) and Duration(us)");
  }
  return csv;
}

function counterKey(header: string): string {
  return header
    .toLowerCase()
    .replace(/\s*\(us\)$/, "_ns")
    .replace(/\s+/g, "_");
}

class KernelReader {
  readonly clock = new CsvClock();
  readonly details = new TableBuilder(kernelDetailSchema);
  readonly counters: TableBuilder<Record<string, "f32">>;
  readonly steps = new Map<number, Profile["stepMarks"][number]>();
  private readonly rounder = new DurationRounder();

  constructor(
    private readonly builder: DraftBuilder,
    private readonly counterHeaders: string[],
  ) {
    this.counters = new TableBuilder(Object.fromEntries(counterHeaders.map((header) => [counterKey(header), "f32"])));
  }

  read(csv: CsvFile): void {
    const { builder, details, counters } = this;
    const { strings, notices } = builder.profile;
    const [name, start, duration] = [NAME, START, DURATION].map((headers) => csv.column(...headers));
    const [step, stream] = [csv.column("Step Id"), csv.column("Stream ID")];
    const [blocks, mixBlocks] = ["Block", "Mix Block"].map((stem) => csv.column(`${stem} Dim`, `${stem} Num`));
    const nameOf = cellInterner(strings, (cell) => cell.trim());
    const kindOf = strings.memo(kindOfKernel);
    const communication = strings.intern("COMMUNICATION");
    const texts = DETAILS.map(({ key, headers, respell }) => ({
      key,
      column: csv.column(...headers),
      intern: cellInterner(strings, respell),
    })).filter(({ column }) => column >= 0);
    const numbers = this.counterHeaders.map((header) => ({
      key: counterKey(header),
      column: csv.column(header),
      scale: /\(us\)$/i.test(header) ? 1000 : 1,
    }));
    const skips = isOtherDevice(csv, builder.profile);
    // A row that ends at its duration may have lost digits there.
    const leastCells = Math.min(csv.header.length, Math.max(start, duration) + 2);
    let unreadable = 0;

    csv.forEachRow((cells) => {
      if (skips(cells)) return;
      const startNs = this.clock.read(csv, cells[start]);
      const durationUs = csv.number(cells[duration]);
      if (cells.length < leastCells || Number.isNaN(startNs) || !(durationUs >= 0 && durationUs < 1e12)) {
        unreadable++;
        return;
      }
      const detail = details.add();
      counters.add();
      for (const { key, column, intern } of texts) details.columns[key][detail] = intern(cells[column] ?? "");
      for (const { key, column, scale } of numbers) counters.columns[key][detail] = csv.number(cells[column]) * scale;
      details.columns.mixBlocks[detail] = csv.number(cells[mixBlocks]);

      const label = nameOf(cells[name] ?? "");
      const kind = details.columns.core[detail] === communication ? DeviceKind.Communication : kindOf(label);
      const streamId = csv.number(cells[stream]);
      const track =
        kind === DeviceKind.Communication && Number.isNaN(streamId)
          ? collectiveStream(builder, strings.get(label))
          : builder.stream(streamId || 0);
      const durationNs = this.rounder.round(durationUs);
      const row = builder.addDevice(startNs, durationNs, kind, label, track);
      if (row === NONE) return;
      builder.device.columns.detail[row] = detail;
      builder.device.columns.blocks[row] = csv.number(cells[blocks]);
      this.extendStep(csv.number(cells[step]), startNs, startNs + durationNs);
    });
    if (unreadable > 0) {
      const said = text(
        `${unreadable} row(s) without a whole start and duration were skipped.`,
        `已跳过 ${unreadable} 行开始时间或耗时不完整的记录。`,
      );
      notices.push(noticeOf("skipped-events", csv.path, said));
    }
  }

  private extendStep(number: number, startNs: number, endNs: number): void {
    if (Number.isNaN(number)) return;
    const mark = this.steps.get(number) ?? { number, startNs, endNs };
    mark.startNs = Math.min(mark.startNs, startNs);
    mark.endNs = Math.max(mark.endNs, endNs);
    this.steps.set(number, mark);
  }
}

/** Several files are slices of one table. */
export function readKernelCsv(source: RankSource, files: string[]): { draft: Profile; rounded: boolean } {
  const csvs = files.map(open);
  const builder = new DraftBuilder(source, "ascend");
  const counterHeaders = csvs[0].header.filter((header) => COUNTER.test(columnKey(header)));
  const reader = new KernelReader(builder, counterHeaders);
  for (const csv of csvs) reader.read(csv);

  const draft = builder.build(files[0]);
  if (draft.device.length === 0) throw new FileError(files[0], "lists no kernel with a start and a duration");
  const counters = reader.counters.build();
  draft.originNs = reader.clock.originNs;
  draft.kernelDetails = reader.details.build();
  draft.counters = new Map(counterHeaders.map(counterKey).map((key) => [key, counters[key]]));
  draft.stepMarks = [...reader.steps.values()];
  return { draft, rounded: reader.clock.rounded };
}
