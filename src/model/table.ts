export type NumberArray = Float64Array | Float32Array | Int32Array | Uint32Array | Uint8Array;

const arrays = {
  /** Integer nanoseconds, sizes and ids. */
  f64: Float64Array,
  f32: Float32Array,
  u32: Uint32Array,
  u8: Uint8Array,
  /** A `StringId`. */
  string: Uint32Array,
  /** A row of a table, or `NONE`, which is the default. */
  row: Int32Array,
};

/** In a `row` column: there is no such row. */
export const NONE = -1;

export type Schema = Record<string, keyof typeof arrays>;
export type Columns<S extends Schema> = { -readonly [K in keyof S]: InstanceType<(typeof arrays)[S[K]]> };

/** A struct of arrays: row `i` is the `i`th element of each column. */
export type Table<S extends Schema> = Columns<S> & { length: number };

export function createTable<S extends Schema>(schema: S, length: number): Table<S> {
  const table: Record<string, NumberArray | number> = { length };
  for (const [name, type] of Object.entries(schema)) {
    table[name] = type === "row" ? new Int32Array(length).fill(NONE) : new arrays[type](length);
  }
  return table as Table<S>;
}

/** Collects rows whose number is not known in advance: `const row = builder.add(); builder.columns.x[row] = 1`. */
export class TableBuilder<S extends Schema> {
  /** Replaced as the table grows: read it again after each `add`. */
  columns: Table<S>;
  length = 0;
  private capacity: number;

  constructor(
    readonly schema: S,
    capacity = 256,
  ) {
    this.capacity = Math.max(1, capacity);
    this.columns = createTable(schema, this.capacity);
  }

  /** Goes on from a table's rows. Its columns are shared until a row is added. */
  startFrom(table: Table<S>): void {
    if (table.length === 0) return;
    this.columns = table;
    this.length = this.capacity = table.length;
  }

  add(): number {
    if (this.length === this.capacity) this.grow(this.length * 2);
    return this.length++;
  }

  /** Adds many rows, and returns the first. */
  extend(count: number): number {
    const first = this.length;
    if (first + count > this.capacity) this.grow(Math.max(first + count, first * 2));
    this.length += count;
    return first;
  }

  private grow(capacity: number): void {
    const larger = createTable(this.schema, capacity);
    for (const name in this.schema)
      (larger[name] as NumberArray).set((this.columns[name] as NumberArray).subarray(0, this.length));
    this.columns = larger;
    this.capacity = capacity;
  }

  /** Adds a row from an object. For short tables: on the main path, use `add`. */
  push(values: Partial<Record<keyof S, number>>): number {
    const row = this.add();
    for (const name in values) (this.columns[name] as NumberArray)[row] = values[name] as number;
    return row;
  }

  build(): Table<S> {
    const table: Record<string, NumberArray | number> = { length: this.length };
    for (const name in this.schema) table[name] = (this.columns[name] as NumberArray).subarray(0, this.length);
    return table as Table<S>;
  }
}

/** The rows below `length` that pass `test`, in order. */
export function rowsWhere(length: number, test: (row: number) => boolean): number[] {
  const rows: number[] = [];
  for (let row = 0; row < length; row++) if (test(row)) rows.push(row);
  return rows;
}

/** The first index of an ascending column whose value is at least `value`. */
export function lowerBound(sorted: ArrayLike<number>, value: number, from = 0, to = sorted.length): number {
  let low = from;
  let high = to;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The same, quicker where the answer lies at or soon after `near`, as the last one does in a pass in order of time. */
export function lowerBoundNear(sorted: Float64Array, value: number, near: number): number {
  if (near > 0 && sorted[near - 1] >= value) return lowerBound(sorted, value, 0, near);
  const to = Math.min(sorted.length, near + 8);
  let at = near;
  while (at < to && sorted[at] < value) at++;
  return at < to ? at : lowerBound(sorted, value, at);
}
