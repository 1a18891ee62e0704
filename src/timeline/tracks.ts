import { lineIn } from "../model/accounts.js";
import { compact } from "../model/columns.js";
import { DeviceKind, HostKind } from "../model/events.js";
import { cutTo } from "../model/format.js";
import type { StringId } from "../model/strings.js";
import { NONE } from "../model/table.js";
import { shapesText } from "../model/tensors.js";
import { type SliceKind, type SliceLabel, sliceKinds, type Timeline, type Track } from "../model/timeline.js";
import type { Facts } from "../rank/facts.js";
import { type Site, sitesOf } from "../rank/sites.js";
import { stacksOf } from "../rank/stacks.js";
import type { Omitted } from "./density.js";

const MIN_NAME_LENGTH = 60;

function kindPlaces(own: Record<string, number>, known: Record<number, SliceKind>, other: SliceKind): Uint8Array {
  return Uint8Array.from(Object.values(own), (kind) => sliceKinds.indexOf(known[kind] ?? other));
}

/** By a table's own kinds, their places in `sliceKinds`. */
export const sliceKindsOf = {
  host: kindPlaces(
    HostKind,
    {
      [HostKind.Operator]: "operator",
      [HostKind.Annotation]: "annotation",
      [HostKind.Step]: "annotation",
      [HostKind.Python]: "python",
      [HostKind.Gc]: "pause",
    },
    "runtime",
  ),
  device: kindPlaces(
    DeviceKind,
    { [DeviceKind.Compute]: "compute", [DeviceKind.Communication]: "communication" },
    "memory",
  ),
};

type Side = keyof typeof sliceKindsOf;

/** Turns rows of the event tables into tracks of slices. Add each table's rows in order. */
export class TrackBuilder {
  private readonly tracks: Track[] = [];
  private readonly labels: SliceLabel[] = [];
  /** By name and kind, a label's index plus 1. Those with shapes are apart, since few have them. */
  private readonly plainLabels: Int32Array;
  private readonly shapedLabels = new Map<number, Map<StringId, number>>();
  private readonly trackIds: Record<Track["side"], number[]> = { device: [], host: [], python: [] };
  private readonly lastStartNs: number[] = [];
  private readonly lines = new Map<string, number>();
  private readonly origins = new Map<Site, { operator: number; line: number }>();
  private readonly spelt: (shapes: StringId) => string;
  private unnamedCount = 0;

  constructor(private readonly facts: Facts) {
    const { strings } = facts.profile;
    this.plainLabels = new Int32Array(strings.size * sliceKinds.length);
    this.spelt = strings.memo(shapesText);
  }

  private newLabel(key: number): SliceLabel {
    const name = this.facts.profile.strings.get(Math.floor(key / sliceKinds.length));
    return { name, kind: sliceKinds[key % sliceKinds.length] };
  }

  /** `key` is `name * sliceKinds.length + kind`. */
  private label(key: number, shapes: StringId): number {
    if (shapes === 0 || this.spelt(shapes) === "") {
      this.plainLabels[key] ||= this.labels.push(this.newLabel(key));
      return this.plainLabels[key] - 1;
    }
    const known = this.shapedLabels.get(key) ?? new Map<StringId, number>();
    let id = known.get(shapes);
    if (id === undefined) {
      id = this.labels.push({ ...this.newLabel(key), shapes: this.spelt(shapes) }) - 1;
      this.shapedLabels.set(key, known.set(shapes, id));
    }
    return id;
  }

  labelOf(side: Side, row: number): number {
    const { host, device, kernelDetails } = this.facts.profile;
    if (side === "host")
      return this.label(host.name[row] * sliceKinds.length + sliceKindsOf.host[host.kind[row]], host.shapes[row]);
    const shapes = device.detail[row] === NONE ? 0 : kernelDetails.inputShapes[device.detail[row]];
    return this.label(device.name[row] * sliceKinds.length + sliceKindsOf.device[device.kind[row]], shapes);
  }

  trackOf(table: Side, row: number): number {
    const { host, device, streams, threads } = this.facts.profile;
    const side = table === "host" && host.kind[row] === HostKind.Python ? "python" : table;
    const index = table === "host" ? host.thread[row] : device.stream[row];
    const ids = this.trackIds[side];
    if (ids[index] === undefined) {
      const name = (side === "device" ? streams : threads)[index]?.name ?? "";
      const extra = side === "device" && { operator: [], line: [] };
      ids[index] = this.tracks.push({ name, side, offsetNs: [], durationNs: [], label: [], ...extra, density: [] }) - 1;
      this.lastStartNs.push(0);
    }
    return ids[index];
  }

  private originOf(site: Site): { operator: number; line: number } {
    let origin = this.origins.get(site);
    if (!origin) {
      const line = lineIn(stacksOf(this.facts).frames, site.stack);
      if (line !== null && !this.lines.has(line)) this.lines.set(line, this.lines.size);
      const operator = site.issuer === NONE ? NONE : this.labelOf("host", site.issuer);
      origin = { operator, line: line === null ? NONE : (this.lines.get(line) as number) };
      this.origins.set(site, origin);
    }
    return origin;
  }

  /** All rows, unless some are given. */
  add(side: Side, rows?: Uint32Array): void {
    const { startNs, durationNs, length } = this.facts.profile[side];
    const sites = sitesOf(this.facts);
    for (let at = 0, count = rows?.length ?? length; at < count; at++) {
      const row = rows ? rows[at] : at;
      const id = this.trackOf(side, row);
      const track = this.tracks[id];
      track.offsetNs.push(compact(startNs[row] - this.lastStartNs[id]));
      track.durationNs.push(compact(durationNs[row]));
      track.label.push(this.labelOf(side, row));
      this.lastStartNs[id] = startNs[row];
      if (side === "host") continue;
      const { operator, line } = this.originOf(sites.ofDevice(row));
      track.operator?.push(operator);
      track.line?.push(line);
    }
  }

  /** Of the names that no slice has, only the `nameLimit` most frequent are kept. */
  addOmitted(side: Side, { runs, counts }: Omitted, nameLimit: number): void {
    for (const [run, firstRow] of runs.firstRow.entries()) {
      const { density } = this.tracks[this.trackOf(side, firstRow)];
      const kind = sliceKinds[sliceKindsOf[side][this.facts.profile[side].kind[firstRow]]];
      if (!density.some((one) => one.kind === kind))
        density.push({ kind, startNs: [], durationNs: [], busyNs: [], count: [] });
      const columns = density.find((one) => one.kind === kind);
      columns?.startNs.push(runs.startNs[run]);
      columns?.durationNs.push(runs.endNs[run] - runs.startNs[run]);
      columns?.busyNs.push(runs.busyNs[run]);
      columns?.count.push(runs.count[run]);
    }
    const keys: number[] = [];
    for (let key = 0; key < counts.length; key++) if (counts[key] > 0) keys.push(key);
    let room = nameLimit;
    for (const key of keys.sort((a, b) => counts[b] - counts[a])) {
      if (this.plainLabels[key] > 0 || room-- > 0) this.labels[this.label(key, 0)].omitted = counts[key];
      else this.unnamedCount += counts[key];
    }
  }

  /** Templated kernels have names of thousands of characters; past `maxCharacters` in all, the longest are cut. */
  build(maxCharacters: number): Pick<Timeline, "tracks" | "labels" | "lines" | "unnamedCount"> {
    const { tracks, labels, lines, unnamedCount } = this;
    const totalWithin = (limit: number): number =>
      labels.reduce((sum, { name }) => sum + Math.min(limit, name.length), 0);
    let limit = 256 * MIN_NAME_LENGTH;
    while (limit > MIN_NAME_LENGTH && totalWithin(limit) > maxCharacters) limit /= 2;
    for (const label of labels) label.name = cutTo(label.name, limit);
    for (const track of lines.size === 0 ? tracks : []) delete track.line;
    return { tracks, labels, lines: [...lines.keys()], unnamedCount };
  }
}
