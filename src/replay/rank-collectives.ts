// The part of a digest that only makes sense beside other ranks.
import {
  type CallColumns,
  type CallGroup,
  callColumns,
  describedKind,
  type GroupLink,
  type RankCollectives,
  type Stall,
} from "../model/cluster.js";
import type { Profile } from "../model/profile.js";
import { NONE, rowsWhere } from "../model/table.js";
import { collectivesOf, groupFinder, runsOnHost } from "../rank/collectives.js";
import type { Edit } from "../rank/edit.js";
import { expertInputOf } from "../rank/expert-load.js";
import type { Facts } from "../rank/facts.js";
import { jointFactsOf } from "../rank/process.js";
import { causesByStepOf, megahertzOf, ownedTimesOf } from "../rank/rank-owners.js";
import { stepsOf } from "../rank/steps.js";
import { skeletonOf } from "./skeleton.js";

/** The busiest links and the first stalls tell as much as all do. */
const MAX_LINKS = 256;
const MAX_STALLS = 64;
/** From here on, a number is Ascend's "no rank" in 16 or 32 bits. */
const NO_RANK = 0xffff;
/** About RDMA's default time-out before it sends a packet again. */
export const STALL_NS = 4e9;

/** Numbers values in the order in which their keys are first seen. */
function numbering<T>(values: T[], make: (key: string) => T): (key: string) => number {
  const indexes = new Map<string, number>();
  return (key) => {
    if (!indexes.has(key)) indexes.set(key, values.push(make(key)) - 1);
    return indexes.get(key) as number;
  };
}

/** A rank's copies to itself come first, since they tell its position in the group. */
function linksOf({ recordedLinks }: Profile, groupIndex: (id: string) => number): GroupLink[] {
  const links = new Map<string, GroupLink>();
  for (const { label, group, source, target, transport, bytes, transitNs } of recordedLinks) {
    // The samples repeat calls that the total already holds.
    if (/-(top|middle|bottom)\d*$|^Total Op/.test(label)) continue;
    const operation = source === target ? "" : label.replace(/^hcom_|(-total|__.*)$/g, "").toLowerCase();
    const key = [group, operation, source, target, transport].join();
    const link = links.get(key) ?? {
      group: groupIndex(group),
      operation,
      source,
      target,
      transport,
      bytes: 0,
      transitNs: 0,
    };
    link.bytes += bytes;
    link.transitNs += transitNs;
    links.set(key, link);
  }
  const isLocal = ({ source, target }: GroupLink): number => Number(source === target);
  return [...links.values()].sort((a, b) => isLocal(b) - isLocal(a) || b.transitNs - a.transitNs).slice(0, MAX_LINKS);
}

function stallsOf(facts: Facts, groupIndex: (id: string) => number): Stall[] {
  const table = facts.of(collectivesOf);
  const { strings } = facts.profile;
  return rowsWhere(
    table.length,
    (row) => table.durationNs[row] >= STALL_NS && table.localNs[row] + table.remoteNs[row] > 0,
  )
    .slice(0, MAX_STALLS)
    .map((row) => ({
      name: strings.get(table.name[row]),
      group: groupIndex(strings.get(table.group[row])),
      step: table.stepNumber[row] === NONE ? null : table.stepNumber[row],
      elapsedNs: table.durationNs[row],
      rdmaNs: table.remoteNs[row],
      rdmaBytes: table.remoteBytes[row],
    }));
}

/** Transfers name positions within a group, and a group is no larger than its job. */
export function leastWorldSizeOf({ transfers, recordedLinks, meta }: Profile): number {
  const linked = recordedLinks.flatMap(({ source, target }) => [source, target]);
  const grouped = (meta.groups ?? []).flatMap(({ ranks }) => ranks);
  let size = 0;
  for (const ranks of [transfers.sourceRank, transfers.targetRank, linked, grouped])
    for (const rank of ranks) if (rank < NO_RANK) size = Math.max(size, rank + 1);
  return size;
}

/** The skeleton holds each of `edits` under its key. A rank that is `alone` is never asked why it is late. */
export function rankCollectivesOf(
  facts: Facts,
  edits: Map<string, Edit[]>,
  callLocation: string | null,
  alone: boolean,
): RankCollectives {
  const { profile } = facts;
  const { meta, strings } = profile;
  const table = facts.of(collectivesOf);
  // GPUs that take turns are not each other's peers, though they stand in for ranks.
  const hasPeers = profile.source.part === undefined || !jointFactsOf(facts);
  const rows = rowsWhere(hasPeers ? table.length : 0, (row) => table.step[row] !== NONE);
  const columns = Object.fromEntries(
    callColumns.map((column) => [column, rows.map((row) => table[column][row])]),
  ) as CallColumns;
  const operations: string[] = [];
  const groups: CallGroup[] = [];
  const operationIndex = numbering(operations, (name) => name);
  const findGroup = groupFinder(profile);
  // A group's calls on the host have nothing to do with its kernels.
  const sidedIndex = numbering(groups, (key) => ({ ...findGroup(key.slice(1)), onHost: key[0] === "h" }));
  const groupIndex = (id: string, onHost = false): number => sidedIndex((onHost ? "h" : "d") + id);
  const [byStep, untold] = [alone ? [] : facts.of(causesByStepOf), {}];
  const steps = facts.of(stepsOf).all.map((_, index) => ({ callNs: 0, causesNs: byStep[index] ?? untold }));
  for (const row of rows) steps[table.step[row]].callNs += table.durationNs[row];
  return {
    worldSize: meta.worldSize ?? null,
    leastWorldSize: leastWorldSizeOf(profile),
    hostName: meta.hostName ?? null,
    parallelSizes: meta.parallelSizes ?? {},
    layoutGroups: (meta.groups ?? []).filter(({ description }) => /pipeline|expert/.test(describedKind(description))),
    hasSubgroups: (meta.groups ?? []).some(({ ranks }) => ranks.length > 1 && ranks.length < (meta.worldSize ?? 0)),
    calls: {
      ...columns,
      operations,
      groups,
      operation: rows.map((row) => operationIndex(strings.get(table.operation[row]))),
      group: rows.map((row) => groupIndex(strings.get(table.group[row]), runsOnHost(table, row))),
    },
    callLocation,
    skeleton: skeletonOf(facts, rows, edits),
    steps,
    links: linksOf(profile, groupIndex),
    stalls: stallsOf(facts, groupIndex),
    owners: rows.length > 0 && !alone ? facts.of(ownedTimesOf) : [],
    megahertz: megahertzOf(facts),
    expertInput: alone ? null : expertInputOf(facts),
  };
}
