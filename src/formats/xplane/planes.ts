// The XSpace protobuf of JAX and TensorFlow: planes of lines of events, with names held once for each plane.
import { readBytes } from "../../io/files.js";
import { announcePhase } from "../../io/phases.js";
import { MAX_MESSAGE_BYTES, ProtobufWalker, type Span } from "../../io/protobuf.js";
import { Stats } from "./stats.js";

export interface Line {
  id: number;
  name: string;
  startNs: bigint;
  eventCount: number;
  span: Span;
}

/** What the events of one name have in common. */
export interface EventType {
  name: string;
  displayName: string;
  /** For `Plane.statsOf`. */
  span?: Span;
}

const UNKNOWN_TYPE: EventType = { name: "", displayName: "" };

export interface Event {
  type: EventType;
  offsetPs: number;
  durationPs: number;
  stats: Stats;
}

export class Plane {
  readonly lines: Line[] = [];
  readonly stats: Stats;
  private readonly eventTypes = new Map<number, EventType>();
  private readonly statNames = new Map<number, string>();

  constructor(
    private readonly file: ProtobufWalker,
    span: Span,
  ) {
    this.stats = new Stats(file, this.statNames);
    file.root((field) => {
      if (field === 3) this.lines.push(this.line(file.span()));
      else if (field === 4) this.eventTypes.set(...this.entry());
      else if (field === 5) {
        const [id, { name }] = this.entry();
        this.statNames.set(id, name);
      }
    }, span);
    // The names may follow the values that use them.
    file.root((field) => field === 6 && this.stats.add(), span);
  }

  /** The event is valid only during the call. */
  forEachEvent({ span }: Line, visit: (event: Event) => void): void {
    const { file } = this;
    const event: Event = { type: UNKNOWN_TYPE, offsetPs: 0, durationPs: 0, stats: new Stats(file, this.statNames) };
    const readField = (field: number): void => {
      if (field === 1) event.type = this.eventTypes.get(file.int()) ?? UNKNOWN_TYPE;
      else if (field === 2) event.offsetPs = file.int();
      else if (field === 3) event.durationPs = file.int();
      else if (field === 4) event.stats.add();
    };
    file.root((field) => {
      if (field !== 4) return;
      event.type = this.eventTypes.get(0) ?? UNKNOWN_TYPE;
      event.offsetPs = event.durationPs = 0;
      event.stats.clear();
      file.message(readField);
      visit(event);
    }, span);
  }

  statsOf({ span }: EventType): Stats {
    const stats = new Stats(this.file, this.statNames);
    if (span) this.file.root((field) => field === 5 && stats.add(), span);
    return stats;
  }

  private line(span: Span): Line {
    const { file } = this;
    const line = { id: 0, name: "", startNs: 0n, eventCount: 0, span };
    file.root((field) => {
      if (field === 1) line.id = file.int();
      else if (field === 2) line.name = file.string();
      else if (field === 3) line.startNs = file.bigint();
      else if (field === 4) line.eventCount++;
    }, span);
    return line;
  }

  /** An entry of the map of event types, or of that of stat names. */
  private entry(): [id: number, type: EventType] {
    const { file } = this;
    const type = { ...UNKNOWN_TYPE };
    let id = 0;
    file.message((field) => {
      if (field === 1) id = file.int();
      if (field !== 2) return;
      type.span = file.span();
      file.root((inner) => {
        if (inner === 2) type.name = file.string();
        else if (inner === 4) type.displayName = file.string();
      }, type.span);
    });
    return [id, type];
  }
}

export interface Space {
  hostName?: string;
  /** By name. A plane is decoded only when it is opened. */
  planes: Map<string, () => Plane>;
}

export function openSpace(path: string): Space {
  // Recognising the file has read it whole once already.
  announcePhase("release");
  const file = new ProtobufWalker(readBytes(path, MAX_MESSAGE_BYTES), path, "XPlane profile");
  const space: Space = { planes: new Map() };
  file.root((field) => {
    if (field === 4) space.hostName = file.string();
    if (field !== 1) return;
    const span = file.span();
    file.root((inner) => inner === 2 && space.planes.set(file.string(), () => new Plane(file, span)), span);
  });
  return space;
}
