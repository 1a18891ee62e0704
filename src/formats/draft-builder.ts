import { noticeOf } from "../model/errors.js";
import { deviceSchema, hostSchema } from "../model/events.js";
import type { Profile, RankSource, Vendor } from "../model/profile.js";
import type { StringId } from "../model/strings.js";
import { NONE, TableBuilder } from "../model/table.js";
import { text } from "../model/text.js";
import { emptyProfile } from "./draft.js";

const MAX_DURATION_NS = 30 * 86_400e9;

/** Whether a time from the origin is near enough to be exact. One that was never set is decades away. */
export function isExact(timeNs: number): boolean {
  return Math.abs(timeNs) <= Number.MAX_SAFE_INTEGER;
}

function nameOf(noun: string, label: number | string): string {
  return typeof label === "string" ? label : `${noun} ${label}`;
}

/** Gathers host and device events for the readers of tables and records. */
export class DraftBuilder {
  readonly profile: Profile;
  readonly host: TableBuilder<typeof hostSchema>;
  readonly device: TableBuilder<typeof deviceSchema>;
  private readonly threads = new Map<number, number>();
  private readonly streams = new Map<number, number>();
  private readonly latest = { id: Number.NaN, index: 0 };
  private impossible = 0;

  constructor(source: RankSource, vendor: Vendor, hostRows?: number, deviceRows?: number) {
    this.profile = emptyProfile(source, vendor);
    this.host = new TableBuilder(hostSchema, hostRows);
    this.device = new TableBuilder(deviceSchema, deviceRows);
  }

  /**
   * A builder for another device of the same process. The host's events must be sorted: then only starts and kinds
   * change later, and the other columns can be shared until a row is added.
   */
  withSameHost(source: RankSource): DraftBuilder {
    const { meta, strings, threads } = this.profile;
    const other = new DraftBuilder(source, meta.vendor);
    Object.assign(other.profile, { strings, threads: [...threads] });
    for (const [id, index] of this.threads) other.threads.set(id, index);
    other.impossible = this.impossible;
    const host = this.host.build();
    other.host.startFrom({ ...host, startNs: host.startNs.slice(), kind: host.kind.slice() });
    return other;
  }

  thread(id: number, label: number | string = id): number {
    // Events come in long runs of one thread.
    if (id === this.latest.id) return this.latest.index;
    let index = this.threads.get(id);
    if (index === undefined) {
      index = this.profile.threads.push({ name: nameOf("thread", label) }) - 1;
      this.threads.set(id, index);
    }
    this.latest.id = id;
    this.latest.index = index;
    return index;
  }

  /** `id` must be unique among the devices. */
  stream(id: number, device = 0, label: number | string = id): number {
    let index = this.streams.get(id);
    if (index === undefined) {
      index = this.addStream(device, label);
      this.streams.set(id, index);
    }
    return index;
  }

  /** Always a new one, for readers whose ids repeat across processes or GPUs. */
  addStream(device: number, label: number | string): number {
    return this.profile.streams.push({ name: nameOf("stream", label), device }) - 1;
  }

  private admits(startNs: number, durationNs: number): boolean {
    if (isExact(startNs) && durationNs >= 0 && durationNs <= MAX_DURATION_NS) return true;
    this.impossible++;
    return false;
  }

  /** Returns the row, or `NONE` for an event whose times are impossible. Writing to that row does nothing. */
  addHost(startNs: number, durationNs: number, kind: number, name: StringId, thread: number): number {
    if (!this.admits(startNs, durationNs)) return NONE;
    const row = this.host.add();
    const { columns } = this.host;
    columns.startNs[row] = startNs;
    columns.durationNs[row] = durationNs;
    columns.kind[row] = kind;
    columns.name[row] = name;
    columns.thread[row] = thread;
    return row;
  }

  /** Like `addHost`. */
  addDevice(startNs: number, durationNs: number, kind: number, name: StringId, stream: number): number {
    if (!this.admits(startNs, durationNs)) return NONE;
    const row = this.device.add();
    const { columns } = this.device;
    columns.startNs[row] = startNs;
    columns.durationNs[row] = durationNs;
    columns.kind[row] = kind;
    columns.name[row] = name;
    columns.stream[row] = stream;
    return row;
  }

  build(file: string): Profile {
    const { profile, impossible } = this;
    profile.host = this.host.build();
    profile.device = this.device.build();
    if (impossible > 0) {
      const said = text(
        `${impossible} event(s) with a missing or impossible time were left out.`,
        `已略去 ${impossible} 个时间缺失或不可能成立的事件。`,
      );
      profile.notices.push(noticeOf("skipped-events", file, said));
    }
    return profile;
  }
}
