// The code around each host event, as one tree: functions, modules, ranges and the operators that they call.

import { HostRole } from "../dialects/dialect.js";
import { isModuleFrame, passesOn } from "../dialects/python.js";
import { AUTOGRAD_NODE } from "../dialects/pytorch.js";
import type { Frame } from "../model/accounts.js";
import { HostKind } from "../model/events.js";
import { NONE } from "../model/table.js";
import type { Facts } from "./facts.js";
import { codeOf, frameCodeOf } from "./host-code.js";
import { roleColumn } from "./host-roles.js";
import { forwardRowsOf } from "./modules.js";
import { callersColumn } from "./source.js";

type Unplaced = Omit<Frame, "parent">;

/** A range is often numbered, by its step or its layer. Like the instances of a module, those count as one. */
const NUMBER = /(?<![A-Za-z\d])\d+/g;

/** A stack is the index of its innermost frame, or `NONE`. Only those that are asked for are worked out. */
export class Stacks {
  /** Each comes after its parent. */
  readonly frames: Frame[] = [];
  /** By stack, from `NONE` up. */
  private readonly children: Map<Unplaced, number>[] = [];
  /** By level and location, then by name. */
  private readonly distinct = new Map<string, Map<string, Unplaced>>();
  /** By host row, its stack plus 2; 0 until it is known. */
  private readonly known: Int32Array;
  private readonly callers: Int32Array;
  private readonly forward: Map<number, number>;
  /** By `HostKind` and name. */
  private readonly ownFrames: (Unplaced | null)[][] = [];
  private readonly ofRecorded: (stack: number) => number;

  constructor(private readonly facts: Facts) {
    const { host, strings } = facts.profile;
    this.known = new Int32Array(host.length);
    this.callers = callersColumn(facts);
    this.forward = facts.ofHost(forwardRowsOf);
    this.ofRecorded = strings.memo((stack) =>
      stack.split(";").reduceRight((parent, frame) => this.within(parent, this.pythonFrame(frame.trim())), NONE),
    );
  }

  private frame(level: Frame["level"], name: string, location: string | null = null, own = false): Unplaced {
    const key = location === null ? level : `${level} ${location}`;
    const named = this.distinct.get(key) ?? new Map<string, Unplaced>();
    const frame = named.get(name) ?? { level, name, location, own };
    this.distinct.set(key, named.set(name, frame));
    return frame;
  }

  /** The frames of the framework and of Python itself say nothing that a user could change. */
  private pythonFrame(spelling: string): Unplaced | null {
    const code = frameCodeOf(this.facts, spelling);
    if (isModuleFrame(spelling)) return this.frame("module", code.name);
    const tells = code.origin === "own" || (code.origin === "library" && !passesOn(code));
    return tells ? this.frame("function", code.name, code.location, code.origin === "own") : null;
  }

  private frameAt(row: number): Unplaced | null {
    const { host, strings } = this.facts.profile;
    const name = strings.get(host.name[row]);
    if (host.kind[row] === HostKind.Python) return this.pythonFrame(name);
    if (host.kind[row] === HostKind.Operator) return this.frame("operator", name.replace(AUTOGRAD_NODE, ""));
    if (roleColumn(this.facts)[row] === HostRole.GraphLaunch) return this.frame("range", name);
    if (host.kind[row] !== HostKind.Annotation) return null;
    return this.frame("range", codeOf(this.facts, row).name.replace(NUMBER, "N"));
  }

  private within(parent: number, frame: Unplaced | null): number {
    if (!frame) return parent;
    this.children[parent + 1] ??= new Map();
    let stack = this.children[parent + 1].get(frame);
    if (stack === undefined) {
      const { level, name, location, own } = frame;
      stack = this.frames.push({ level, name, location, own, parent }) - 1;
      this.children[parent + 1].set(frame, stack);
    }
    return stack;
  }

  /** Of operators within each other, the outermost is the one that the code called. */
  private enter(outer: number, row: number): number {
    const { name, kind, stack } = this.facts.profile.host;
    const parent = stack[row] === 0 ? outer : this.ofRecorded(stack[row]);
    // At its full length, since a sparse array becomes a slow dictionary.
    this.ownFrames[kind[row]] ??= new Array(this.facts.profile.strings.size);
    const frames = this.ownFrames[kind[row]];
    if (frames[name[row]] === undefined) frames[name[row]] = this.frameAt(row);
    const isInner = kind[row] === HostKind.Operator && parent !== NONE && this.frames[parent].level === "operator";
    return isInner && !this.forward.has(row) ? parent : this.within(parent, frames[name[row]]);
  }

  /** The backward pass has no frames of its own, so it continues the stack of the operator that it undoes. */
  of(row: number): number {
    const { known, forward, callers } = this;
    if (row === NONE) return NONE;
    if (known[row] !== 0) return known[row] - 2;
    const unknown: number[] = [];
    let at = row;
    for (; at !== NONE && known[at] === 0; at = forward.get(at) ?? callers[at]) unknown.push(at);
    let stack = at === NONE ? NONE : known[at] - 2;
    for (let place = unknown.length - 1; place >= 0; place--) {
      stack = this.enter(stack, unknown[place]);
      known[unknown[place]] = stack + 2;
    }
    return stack;
  }
}

function freshStacks(facts: Facts): Stacks {
  return new Stacks(facts);
}

export function stacksOf(facts: Facts): Stacks {
  return facts.whole.of(freshStacks);
}
