// Charges the work of the steps after warm-up to kernels, operators and modules.

import { isCalledOperator } from "../dialects/pytorch.js";
import { HostKind } from "../model/events.js";
import { NONE } from "../model/table.js";
import type { Part } from "../model/totals.js";
import { sum } from "../stats/descriptive.js";
import { steadyBreakdownOf } from "./breakdown.js";
import { busyOf } from "./busy.js";
import { issuersOf } from "./device-steps.js";
import type { Facts } from "./facts.js";
import { coveredNs } from "./intervals.js";
import { kernelClassesOf } from "./kernel-class.js";
import { classCauses, exposedTimesOf } from "./ledger.js";
import { stepsOf } from "./steps.js";
import { selfTimesOf, steadyFlagsOf } from "./work.js";

/** The pieces of work: device rows, or in a profile without any, host rows. */
interface Pieces {
  steady: Uint8Array;
  ownNs: Float64Array;
  totalNs: Float64Array;
  /** The host row that asked for each, or `NONE`. */
  issuers: Int32Array;
  /** A `KernelClass` for each; null on the host. */
  classes: Uint8Array | null;
}

/** Operators on several threads overlap, so their times are scaled to the time that they cover together. */
function hostPieces(facts: Facts): Pieces {
  const { host } = facts.profile;
  const { compute } = facts.of(busyOf);
  const totalNs = facts.of(selfTimesOf);
  // The DataLoader's operators count for the DataLoader.
  const steady = facts
    .of(steadyFlagsOf)
    .host.map(
      (flag, row) => +(flag && totalNs[row] > 0 && coveredNs(compute, host.startNs[row], host.startNs[row] + 1)),
    );
  const selfNs = totalNs.map((ns, row) => ns * steady[row]);
  const scale = (facts.of(steadyBreakdownOf).computeNs * facts.of(stepsOf).steady.length) / (sum(selfNs) || 1);
  const issuers = new Int32Array(host.length).map((_, row) => row);
  return { steady, ownNs: selfNs.map((ns) => ns * scale), totalNs, issuers, classes: null };
}

export function piecesOf(facts: Facts): Pieces {
  const { profile } = facts;
  if (profile.device.length === 0) return hostPieces(facts);
  return {
    steady: facts.of(steadyFlagsOf).device,
    ownNs: facts.of(exposedTimesOf),
    totalNs: profile.device.durationNs,
    issuers: facts.whole.of(issuersOf),
    classes: facts.of(kernelClassesOf),
  };
}

/** Sums by account, in columns. An account is a whole number from `NONE` up, and its place is one higher. */
class Accounts {
  readonly count: Float64Array;
  readonly ownNs: Float64Array;
  readonly totalNs: Float64Array;
  /** Its piece with the most exposed time, or `NONE` while it has none. */
  readonly longest: Int32Array;

  constructor(accountCount: number) {
    this.count = new Float64Array(accountCount + 1);
    this.ownNs = this.count.slice();
    this.totalNs = this.count.slice();
    this.longest = new Int32Array(accountCount + 1).fill(NONE);
  }

  /** `accounts` and `calls` are by piece. Of the pieces of one call, only the first is counted. */
  post({ steady, ownNs, totalNs }: Pieces, accounts: Int32Array, calls: Int32Array, counted: Uint8Array): void {
    for (let piece = 0; piece < steady.length; piece++) {
      if (steady[piece] === 0 && ownNs[piece] === 0) continue;
      const place = accounts[piece] + 1;
      const call = calls[piece] + 1;
      this.ownNs[place] += ownNs[piece];
      this.totalNs[place] += steady[piece] * totalNs[piece];
      this.count[place] += steady[piece] & ~counted[call];
      counted[call] |= steady[piece] & +(call > 0);
      if (this.longest[place] === NONE || ownNs[piece] > ownNs[this.longest[place]]) this.longest[place] = piece;
    }
  }
}

export interface Account extends Part {
  account: number;
  /** One of its pieces. */
  piece: number;
}

/**
 * Gives the sum of each account over all the steps after warm-up. `accounts` gives each piece's, or `NONE`.
 * With `calls`, the host row that each piece works for, calls are counted instead of pieces.
 */
export function charge(
  facts: Facts,
  accounts: Int32Array,
  accountCount: number,
  calls?: Int32Array,
): (visit: (account: Account) => void) => void {
  const pieces = facts.of(piecesOf);
  const sums = new Accounts(accountCount);
  const counted = new Uint8Array(calls ? facts.profile.host.length + 1 : 1);
  sums.post(pieces, accounts, calls ?? new Int32Array(accounts.length).fill(NONE), counted);
  return (visit) => {
    for (let place = 0; place <= accountCount; place++) {
      const piece = sums.longest[place];
      if (piece === NONE) continue;
      visit({
        account: place - 1,
        piece,
        cause: pieces.classes ? classCauses[pieces.classes[piece]] : "compute",
        count: sums.count[place],
        ownNs: sums.ownNs[place],
        totalNs: sums.totalNs[place],
        bytes: 0,
      });
    }
  };
}

/** By host row, how many pieces it and the rows within it ask for. */
function pieceCounts(facts: Facts): Uint32Array {
  const { parent, length } = facts.profile.host;
  const counts = new Uint32Array(length);
  for (const issuer of facts.of(piecesOf).issuers) if (issuer !== NONE) counts[issuer]++;
  for (let row = length - 1; row > 0; row--) if (parent[row] !== NONE) counts[parent[row]] += counts[row];
  return counts;
}

/**
 * By piece, the operator that the program called: `aten::conv2d`, which is the same on every vendor, rather than
 * the `aten::cudnn_convolution` in it. One with more than `maxKernels` gives way to the operators within.
 */
export function calledOperators(facts: Facts, maxKernels?: number): Int32Array {
  const { host, strings } = facts.profile;
  const { issuers } = facts.of(piecesOf);
  const counts = maxKernels === undefined ? null : pieceCounts(facts);
  const isCalled = strings.memo(isCalledOperator);
  const called = new Int32Array(issuers.length).fill(NONE);
  for (let piece = 0; piece < issuers.length; piece++) {
    for (let row = issuers[piece]; row !== NONE && host.kind[row] === HostKind.Operator; row = host.parent[row]) {
      const fits = !counts || counts[row] <= (maxKernels as number);
      if (called[piece] === NONE || (fits && isCalled(host.name[row]))) called[piece] = row;
    }
  }
  return called;
}
