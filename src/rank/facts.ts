import type { Profile } from "../model/profile.js";
import type { Step } from "./steps.js";

/** What is derived from one profile: each fact is worked out when first asked for, and only once. */
export class Facts {
  private readonly known = new Map<unknown, unknown>();
  /** The facts of the whole run. What no selection of steps changes is asked of them, and so is shared. */
  readonly whole: Facts;

  /** `selection` holds the steps that figures "per step" are of; by default, those after warm-up. */
  constructor(
    readonly profile: Profile,
    readonly selection?: { steps: Step[]; from: Facts },
  ) {
    this.whole = selection?.from.whole ?? this;
  }

  /** A fact is a function of the facts: `facts.of(stepsOf)`. */
  of<T>(derive: (facts: Facts) => T): T {
    return this.recall(this.known, derive);
  }

  private recall<T>(known: Map<unknown, unknown>, derive: (facts: Facts) => T): T {
    let fact = known.get(derive) as T;
    if (fact === undefined && !known.has(derive)) {
      fact = derive(this);
      known.set(derive, fact);
    }
    return fact;
  }

  /** A fact of the host's events alone, which no selection of steps and no other device changes. */
  ofHost<T>(derive: (facts: Facts) => T): T {
    return this.whole.recall(this.profile.hostFacts ?? this.whole.known, derive);
  }

  /** Frees the memory of facts that nothing is likely to ask for again. If something does, it only costs time. */
  forget(...derived: ((facts: Facts) => unknown)[]): void {
    for (const derive of derived) this.known.delete(derive);
  }

  /** Whatever asks for the fact from now on gets this value. */
  assume<T>(derive: (facts: Facts) => T, fact: T): void {
    this.known.set(derive, fact);
  }

  /** The same profile afresh, with one fact worked out in another way. */
  replacing<T>(derive: (facts: Facts) => T, instead: (facts: Facts) => T): Facts {
    const facts = new Facts(this.profile);
    facts.assume(derive, instead(facts));
    return facts;
  }

  /** The same run, with every figure "per step" taken over some of its steps, in order of time. */
  selecting(steps: Step[]): Facts {
    return new Facts(this.profile, { steps, from: this });
  }
}
