/** An index into a `Strings` table. 0 is the empty string, which also means "not recorded". */
export type StringId = number;

const PAGE_BITS = 10;
const PAGE_MASK = 2 ** PAGE_BITS - 1;

/** Each distinct string of a profile, held once. */
export class Strings {
  private readonly values: string[] = [""];
  private readonly ids = new Map<string, StringId>([["", 0]]);

  get size(): number {
    return this.values.length;
  }

  intern(value: string): StringId {
    let id = this.ids.get(value);
    if (id === undefined) {
      id = this.values.push(value) - 1;
      this.ids.set(value, id);
    }
    return id;
  }

  get(id: StringId): string {
    return this.values[id];
  }

  /** Wraps `derive` so that it runs once for each distinct string, however many events carry it. */
  memo<T>(derive: (value: string) => T): (id: StringId) => T {
    // In pages, since most callers see few of the strings.
    const pages: (T | undefined)[][] = new Array((this.size >> PAGE_BITS) + 1);
    return (id) => {
      pages[id >> PAGE_BITS] ??= new Array(PAGE_MASK + 1);
      const page = pages[id >> PAGE_BITS];
      let result = page[id & PAGE_MASK];
      if (result === undefined && !((id & PAGE_MASK) in page)) {
        result = derive(this.values[id]);
        page[id & PAGE_MASK] = result;
      }
      return result as T;
    };
  }
}
