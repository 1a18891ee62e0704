// Sums of a comparison's rows.
import { REST, type Total } from "./comparison.js";
import { TableBuilder } from "./table.js";

export function emptyTotal(name: string): Total {
  return { name, count: 0, ownNs: 0, totalNs: 0, bytes: 0 };
}

export type Part = Omit<Total, "name">;

const sumSchema = {
  count: "f64",
  ownNs: "f64",
  totalNs: "f64",
  bytes: "f64",
  /** The time of its longest part, and how many parts came before that. */
  longestNs: "f64",
  longestAt: "u32",
} as const;

/** Adds up parts by name, in columns: a profile can have a million names, of which few are kept. */
export class NameSums {
  private readonly rows = new Map<string, number>();
  private readonly sums = new TableBuilder(sumSchema);
  private readonly causes: Total["cause"][] = [];
  private readonly locations = new Map<number, Total["location"]>();
  private partCount = 0;

  add(name: string, part: Part): void {
    const known = this.rows.get(name);
    const row = known ?? this.sums.add();
    const { columns } = this.sums;
    if (known === undefined) this.rows.set(name, row);
    if (known === undefined || part.ownNs > columns.longestNs[row]) {
      columns.longestNs[row] = part.ownNs;
      columns.longestAt[row] = this.partCount;
      this.causes[row] = part.cause;
      if (part.location || this.locations.has(row)) this.locations.set(row, part.location);
    }
    this.partCount++;
    columns.count[row] += part.count;
    columns.ownNs[row] += part.ownNs;
    columns.totalNs[row] += part.totalNs;
    columns.bytes[row] += part.bytes;
  }

  /**
   * Divides the sums, and gives a row for each name, largest first; those past `limit` are one. A row takes the cause
   * and the location of its longest part.
   */
  finish(divisor: number, limit = Number.POSITIVE_INFINITY): Total[] {
    const { count, ownNs, totalNs, bytes, longestNs, longestAt, length } = this.sums.build();
    // Printing is slow, and few counts differ.
    const counts = new Map<number, number>();
    for (let row = 0; row < length; row++) {
      if (!counts.has(count[row])) counts.set(count[row], Number((count[row] / divisor).toFixed(4)));
      count[row] = counts.get(count[row]) as number;
      ownNs[row] = Math.round(ownNs[row] / divisor);
      totalNs[row] = Math.round(totalNs[row] / divisor);
      bytes[row] = Math.round(bytes[row] / divisor);
    }
    const order = [...this.rows.values()].sort(
      (a, b) =>
        ownNs[b] - ownNs[a] ||
        totalNs[b] - totalNs[a] ||
        bytes[b] - bytes[a] ||
        longestNs[b] - longestNs[a] ||
        longestAt[a] - longestAt[b],
    );
    const names = [...this.rows.keys()];
    const totalOf = (row: number): Total => {
      const total: Total = {
        name: names[row],
        count: count[row],
        ownNs: ownNs[row],
        totalNs: totalNs[row],
        bytes: bytes[row],
      };
      if (this.causes[row]) total.cause = this.causes[row];
      if (this.locations.get(row)) total.location = this.locations.get(row);
      return total;
    };
    const kept = order.slice(0, limit).map(totalOf);
    if (length <= limit) return kept;
    const rest = new NameSums();
    for (let place = limit; place < length; place++) rest.add(REST, totalOf(order[place]));
    return kept.concat(rest.finish(1));
  }
}

/** One row for each name, divided by `divisor`, largest first. */
export function sumByName(parts: Total[], divisor = 1, rename = (part: Total): string => part.name): Total[] {
  const sums = new NameSums();
  for (const part of parts) sums.add(rename(part), part);
  return sums.finish(divisor);
}
