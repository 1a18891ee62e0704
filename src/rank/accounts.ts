// The ledger, summed by kind of step, cause and site.

import type { Account, Accounts, Frame } from "../model/accounts.js";
import { causes } from "../model/causes.js";
import { groupBy } from "../model/collections.js";
import { cutTo } from "../model/format.js";
import { kernelFamilies } from "../model/kernel-family.js";
import { rounded } from "../model/listing.js";
import { largestFirst } from "../model/order.js";
import { PLAIN_KIND } from "../model/step-kinds.js";
import { NONE, type Table, TableBuilder } from "../model/table.js";
import { shapesText } from "../model/tensors.js";
import type { Facts } from "./facts.js";
import { countedStepsOf, ledgerOf } from "./ledger.js";
import { issuerName, type Site, sitesOf } from "./sites.js";
import { stacksOf } from "./stacks.js";
import { stepsOf, typicalStepOf } from "./steps.js";

export const MAX_ACCOUNTS = 4000;
/** A template's name can take kilobytes, and its start tells it from others. */
const MAX_NAME_LENGTH = 1000;

const sumSchema = {
  /** Indexes into the kinds, into `causes` and into `Sites.all`. */
  kind: "u8",
  cause: "u8",
  site: "u32",
  /** The site's sum before this one. */
  previous: "row",
  totalNs: "f64",
  count: "u32",
  lastRow: "row",
  /** The owner to show: one of the typical step if there is one, and else the one that holds the most time. */
  shownRow: "row",
  shownWeight: "f64",
} as const;

/** In columns, since a profile can have a site for every event. */
function sumsOf(facts: Facts, kinds: string[]): Table<typeof sumSchema> {
  const { step, cause, device, host, durationNs, length } = facts.of(ledgerOf);
  const { all } = facts.of(stepsOf);
  const counted = facts.of(countedStepsOf);
  const kindOfStep = all.map(({ kind }) => kinds.indexOf(kind ?? PLAIN_KIND));
  const typical = all.indexOf(facts.of(typicalStepOf));
  const sites = sitesOf(facts);
  const sums = new TableBuilder(sumSchema);
  const latest: number[] = [];
  for (let entry = 0; entry < length; entry++) {
    if (!counted[step[entry]]) continue;
    const row = device[entry] === NONE ? host[entry] : device[entry];
    const { id } = device[entry] === NONE ? sites.ofHost(row) : sites.ofDevice(row);
    const kind = kindOfStep[step[entry]];
    while (latest.length <= id) latest.push(NONE);
    let { columns } = sums;
    let at = latest[id];
    while (at !== NONE && (columns.cause[at] !== cause[entry] || columns.kind[at] !== kind)) at = columns.previous[at];
    if (at === NONE) {
      at = sums.add();
      columns = sums.columns;
      columns.kind[at] = kind;
      columns.cause[at] = cause[entry];
      columns.site[at] = id;
      columns.previous[at] = latest[id];
      columns.shownWeight[at] = -Infinity;
      latest[id] = at;
    }
    columns.totalNs[at] += durationNs[entry];
    if (row !== columns.lastRow[at]) columns.count[at]++;
    columns.lastRow[at] = row;
    const weight = step[entry] === typical ? durationNs[entry] : -1 / durationNs[entry];
    if (weight > columns.shownWeight[at]) {
      columns.shownWeight[at] = weight;
      columns.shownRow[at] = row;
    }
  }
  return sums.build();
}

/** Copies into `frames` those of a stack that it lacks, and returns the stack's place there. */
function stackCopier(facts: Facts, frames: Frame[]): (stack: number) => number {
  const all = stacksOf(facts).frames;
  const places = new Map([[NONE, NONE]]);
  return (stack) => {
    const missing: number[] = [];
    for (let at = stack; !places.has(at); at = all[at].parent) missing.push(at);
    for (const at of missing.reverse())
      places.set(at, frames.push({ ...all[at], parent: places.get(all[at].parent) as number }) - 1);
    return places.get(stack) as number;
  };
}

/** The `limit` largest accounts. The others are summed by as much of their path as a listed one shares. */
export function accountsOf(facts: Facts, limit: number): Accounts {
  const { host, device, strings } = facts.profile;
  const byKind = groupBy(facts.of(stepsOf).steady, ({ kind }) => kind ?? PLAIN_KIND);
  const kinds = [...byKind].map(([name, { length }]) => ({ name, count: length }));
  const sums = sumsOf(facts, [...byKind.keys()]);
  const sites = sitesOf(facts).all;
  const siteOf = (sum: number): Site => sites[sums.site[sum]];
  const order = largestFirst(sums.totalNs);
  const listed = [...order.subarray(0, limit)];
  const names = new Set(listed.map((sum) => siteOf(sum).kernel).filter((name) => name !== 0));
  const kernelPlaces = new Map([...names].map((name, place) => [name, place]));
  const frames: Frame[] = [];
  const copied = stackCopier(facts, frames);
  const spelt = strings.memo(shapesText);

  function accountOf(parts: number[]): Account {
    const [kind, cause, site] = [sums.kind[parts[0]], sums.cause[parts[0]], siteOf(parts[0])];
    const perStep = (figure: "totalNs" | "count"): number =>
      parts.reduce((total, part) => total + sums[figure][part], 0) / kinds[kind].count;
    return {
      kind: kinds[kind].name,
      cause: causes[cause],
      family: kernelFamilies[site.family] ?? null,
      kernel: kernelPlaces.get(site.kernel) ?? NONE,
      timeNs: Math.round(perStep("totalNs")),
      count: rounded(perStep("count")),
      origin: null,
    };
  }

  function withOrigin(sum: number): Account {
    const [site, shownRow] = [siteOf(sum), sums.shownRow[sum]];
    const { startNs, durationNs } = site.kernel === 0 ? host : device;
    const call =
      shownRow === NONE ? null : { startNs: startNs[shownRow], endNs: startNs[shownRow] + durationNs[shownRow] };
    const shapes = spelt(site.shapes) || null;
    return {
      ...accountOf([sum]),
      origin: { operator: issuerName(facts, site), shapes, stack: copied(site.stack), call },
    };
  }

  const unlisted = groupBy(order.subarray(limit), (sum) => {
    const { kernel, family } = siteOf(sum);
    const path = ((kernelPlaces.get(kernel) ?? NONE) + 1) * (kernelFamilies.length + 1) + family + 1;
    return (path * kinds.length + sums.kind[sum]) * causes.length + sums.cause[sum];
  });
  return {
    kinds,
    rows: [...listed.map(withOrigin), ...[...unlisted.values()].map(accountOf)],
    kernels: [...names].map((name) => cutTo(strings.get(name), MAX_NAME_LENGTH)),
    frames,
  };
}
