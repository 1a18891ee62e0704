// The mean step by cause, module, operator and kernel.

import { lookUp } from "../model/columns.js";
import { type StepTotals, type Total, UNNAMED } from "../model/comparison.js";
import { flameOf } from "../model/flame.js";
import { meanPaths } from "../model/flame-paths.js";
import { NONE } from "../model/table.js";
import { parseShapes } from "../model/tensors.js";
import { emptyTotal, NameSums, type Part } from "../model/totals.js";
import { accountsOf, MAX_ACCOUNTS } from "./accounts.js";
import { type Account, calledOperators, charge, piecesOf } from "./charges.js";
import { collectivesOf, steadyCollectivesOf } from "./collectives.js";
import { earlierRowsOf } from "./earlier-work.js";
import type { Facts } from "./facts.js";
import { causeTimesOf } from "./ledger.js";
import { memoryUseOf } from "./memory-use.js";
import { modulePath, modulesOf } from "./modules.js";
import { operatorsByNameOf, operatorsOf } from "./operators.js";
import { codeCauses, codeOwners } from "./shares.js";
import { stepsOf } from "./steps.js";

const MAX_ROWS = 1000;
const MAX_FLAME_NODES = 400;
const MAX_NAME_LENGTH = 500;
/** HCCL numbers each call: `hcom_allReduce__586_0_1`. */
const CALL_NUMBER = /_{1,2}\d+(_\d+){1,2}$/;

/** Hands over a table's parts one at a time, since it may have one for every event. */
type Parts = (add: (name: string, part: Part) => void) => void;
type Tables = Record<keyof StepTotals["tables"], Parts>;

function named(forEach: ReturnType<typeof charge>, nameOf: (account: Account) => string): Parts {
  return (add) => forEach((one) => add(one.account === NONE ? UNNAMED : nameOf(one), one));
}

function listed(totals: Total[]): Parts {
  return (add) => {
    for (const total of totals) add(total.name, total);
  };
}

const none = listed([]);

function kernelTables(facts: Facts): Pick<Tables, "kernels" | "kernelTypes"> {
  const { device, kernelDetails, strings } = facts.profile;
  if (device.length === 0) return { kernels: none, kernelTypes: none };
  const accounts = charge(facts, new Int32Array(device.name).fill(NONE, ...earlierRowsOf(facts)), strings.size);
  return {
    kernels: named(accounts, ({ account, cause }) =>
      cause === "communication" ? strings.get(account).replace(CALL_NUMBER, "") : strings.get(account),
    ),
    kernelTypes: named(
      accounts,
      ({ piece, cause }) => strings.get(kernelDetails.opType[device.detail[piece]] ?? 0) || `${cause}`,
    ),
  };
}

/** The same spelling for every vendor: ` [8,512] [512,64]`. */
function shapesText(spelling: string): string {
  return parseShapes(spelling)
    .flatMap((dims) => (dims.length > 0 ? ` [${dims}]` : []))
    .join("");
}

function operatorTables(facts: Facts, maxKernels?: number): Pick<Tables, "operators" | "shapes"> {
  const { strings } = facts.profile;
  const { byShape, indexOf } = facts.of(operatorsOf);
  const calls = calledOperators(facts, maxKernels);
  const accounts = charge(facts, lookUp(indexOf, calls), byShape.length, calls);
  const nameOf = ({ account }: Account): string => strings.get(byShape.name[account]);
  const spelt = strings.memo(shapesText);
  return {
    operators: named(accounts, nameOf),
    shapes: byShape.shapes.some(Boolean)
      ? named(accounts, (one) => nameOf(one) + spelt(byShape.shapes[one.account]))
      : none,
  };
}

function moduleTables(facts: Facts): Pick<Tables, "modules" | "moduleInstances"> {
  const modules = facts.of(modulesOf);
  if (modules.all.length === 0) return { modules: none, moduleInstances: none };
  const accounts = charge(facts, lookUp(modules.module, facts.of(piecesOf).issuers), modules.all.length);
  return {
    modules: named(accounts, ({ account }) => modulePath(modules, account, "className")),
    moduleInstances: named(accounts, ({ account }) => modulePath(modules, account)),
  };
}

function collectives(facts: Facts): Total[] {
  const { operation, durationNs, bytes, localBytes, remoteBytes } = facts.of(collectivesOf);
  const totals = new Map<number, Total>();
  for (const row of facts.of(steadyCollectivesOf)) {
    const total = totals.get(operation[row]) ?? emptyTotal(facts.profile.strings.get(operation[row]));
    totals.set(operation[row], total);
    total.count++;
    total.ownNs += durationNs[row];
    total.totalNs += durationNs[row];
    total.bytes += localBytes[row] + remoteBytes[row] || bytes[row];
  }
  return [...totals.values()];
}

/** One row for each name, per step, and no more rows than a digest has room for. */
function finish(parts: Parts, stepCount: number): Total[] {
  const sums = new NameSums();
  let isNamed = false;
  parts((name, part) => {
    if (!(part.count + part.ownNs > 0)) return;
    isNamed ||= name !== UNNAMED;
    sums.add(name.slice(0, MAX_NAME_LENGTH), part);
  });
  return isNamed ? sums.finish(stepCount, MAX_ROWS) : [];
}

function hostCalls(facts: Facts): Parts {
  const { name, count, selfNs, hostNs, length } = facts.of(operatorsByNameOf);
  return (add) => {
    for (let row = 0; row < length; row++)
      add(facts.profile.strings.get(name[row]), {
        count: count[row],
        ownNs: selfNs[row],
        totalNs: hostNs[row],
        bytes: 0,
      });
  };
}

function codeTotals(facts: Facts): Total[] {
  return codeCauses.flatMap((cause) =>
    codeOwners(facts, cause).map(({ name, location, timeNs }) => ({
      ...emptyTotal(name),
      ...(location && { location }),
      cause,
      ownNs: timeNs,
      totalNs: timeNs,
    })),
  );
}

export function stepTotalsOf(facts: Facts, maxKernels?: number): StepTotals {
  const { strings } = facts.profile;
  const { steady } = facts.of(stepsOf);
  const memory = facts.of(memoryUseOf);
  const tables: Tables = {
    ...moduleTables(facts),
    ...operatorTables(facts, maxKernels),
    ...kernelTables(facts),
    collectives: listed(collectives(facts)),
    hostCalls: hostCalls(facts),
    allocations: listed(
      (memory?.allocations ?? []).map(({ name, ...figures }) => ({ ...emptyTotal(strings.get(name)), ...figures })),
    ),
  };
  const finished = Object.entries(tables).map(([name, parts]) => [name, finish(parts, steady.length)]);
  return {
    stepsNs: steady.map((step) => step.durationNs),
    causesNs: facts.of(causeTimesOf),
    tables: Object.fromEntries(finished),
    code: codeTotals(facts),
    flame: flameOf(meanPaths(accountsOf(facts, MAX_ACCOUNTS)), MAX_FLAME_NODES),
    // Old traces count from the start of the recording, which says nothing about another run's peak.
    peakAllocatedBytes: memory?.absolute ? memory.peakBytes : null,
    peakReservedBytes: memory?.peakReservedBytes || null,
  };
}
