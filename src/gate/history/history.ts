// From results in order to their series and changes.

import { mergeRuns } from "../../formats/benchmarks/format.js";
import { type Metric, metricKey } from "../../model/benchmarks.js";
import { groupBy } from "../../model/collections.js";
import { FileError, type OnProgress } from "../../model/errors.js";
import { HISTORY_VERSION, type HistoryChange, type HistoryResult, type HistorySeries } from "../../model/history.js";
import { median, typicalValues } from "../../stats/descriptive.js";
import { type Rules, underRules } from "../gate.js";
import { MARGIN } from "../judge.js";
import { sampleOf } from "../rows.js";
import { type Entry, entryPaths, readEntries } from "./entries.js";
import { findLevels } from "./levels.js";
import { inOrder, labelOf } from "./order.js";
import { shiftAt } from "./place.js";

/** Results that name the same commit are its runs. A series holds the first of its metrics, for the budgets. */
function seriesOf(commits: Entry[][]): { first: Metric; values: HistorySeries["values"] }[] {
  const all = new Map<string, { first: Metric; values: HistorySeries["values"] }>();
  for (const [index, entries] of commits.entries()) {
    const merged = new Map<string, Metric>();
    if (entries.length > 1) for (const { path, metrics } of entries) mergeRuns(path, metrics, merged);
    for (const metric of entries.length > 1 ? merged.values() : entries[0].metrics) {
      const key = `${metricKey(metric)}\0${metric.unit}`;
      const series = all.get(key) ?? { first: metric, values: commits.map(() => null) };
      all.set(key, series);
      series.values[index] = sampleOf(metric).value;
    }
  }
  return [...all.values()];
}

function changesOf(all: (HistorySeries & { threshold: number })[], labels: string[]): HistoryChange[] {
  const known = all.map(({ values, better, threshold }) => {
    const places = [...values.keys()].filter((index) => values[index] !== null);
    const measured = places.map((index) => values[index] as number);
    const sign = better === "higher" ? -1 : 1;
    const costs = Float64Array.from(measured, (value) => sign * Math.log(Math.max(value, 1e-100)));
    // A change below the threshold is still a cut: left inside a level, it would blur the changes beside it.
    return { places, measured, sign, values: costs, least: Math.log1p(Math.max(Math.min(threshold, MARGIN), 0)) };
  });
  return findLevels(known).flatMap((cuts, s) => {
    const [{ benchmark, metric, unit, better, threshold }, { places, measured, sign, values }] = [all[s], known[s]];
    return cuts.flatMap((cut, c): HistoryChange | [] => {
      const [from, to] = [cuts[c - 1] ?? 0, cuts[c + 1]];
      const shift = shiftAt(values.subarray(from, to), cut - from);
      if (Math.expm1(Math.abs(shift)) <= threshold) return [];
      const [was, is] = [measured.slice(from, cut), measured.slice(cut, to)];
      const ratio = median(was) === 0 ? null : median(is) === 0 ? 0 : Math.exp(sign * shift);
      const [before, after] = typicalValues(was, is, ratio);
      const verdict = !better ? "changed" : shift > 0 ? "regressed" : "improved";
      const index = places[cut];
      return {
        benchmark,
        metric,
        unit,
        at: labels[index],
        index,
        previous: labels[places[cut - 1]],
        ratio,
        before,
        after,
        verdict,
      };
    });
  });
}

/** Files of one name in several folders are told apart by their paths. */
function labelsFor(entries: Entry[]): (entry: Entry) => string {
  const unnamed = groupBy(
    entries.filter(({ commit }) => commit === undefined),
    labelOf,
  );
  return (entry) => ((unnamed.get(labelOf(entry))?.length ?? 0) > 1 ? entry.path : labelOf(entry));
}

function withoutConstantCommit(entries: Entry[]): Entry[] {
  // A field that never changes names no commit of this history: it may be a model's revision.
  const isConstant = entries.length > 1 && entries.every(({ commit }) => commit === entries[0].commit);
  return isConstant ? entries.map((entry) => ({ ...entry, commit: undefined })) : entries;
}

export async function historyOf(paths: string[], rules: Rules, onProgress?: OnProgress): Promise<HistoryResult> {
  const listed = entryPaths(paths);
  if (listed.length === 0) throw new FileError(paths[0], "holds no results");
  const { entries: read, notices } = await readEntries(listed, rules, onProgress);
  const { order, entries } = await inOrder(withoutConstantCommit(read));
  const label = labelsFor(entries);
  const profiles = entries[0].ranks && (await import("./profiles.js"));
  const commits = groupBy(profiles?.measureProfiles(entries, label, notices) ?? entries, label);
  const labels = [...commits.keys()];
  const found = seriesOf([...commits.values()]);
  const series = found.flatMap(({ first, values }) => {
    const { next = first, gated, threshold = MARGIN } = underRules({ next: { ...first, threshold: undefined } }, rules);
    const { benchmark, metric, unit, better } = next;
    return gated ? [{ benchmark, metric, unit, better, values, threshold }] : [];
  });
  const changes: HistoryChange[] = [];
  for (const change of changesOf(series, labels).sort((a, b) => a.index - b.index)) {
    changes.push(profiles ? await profiles.explained(change, (at) => commits.get(at)?.[0].path as string) : change);
  }
  return {
    kind: "history",
    schemaVersion: HISTORY_VERSION,
    source: paths.length > 2 ? `${paths[0]} … ${paths.at(-1)}` : paths.join(", "),
    order,
    labels,
    series: series.map(({ threshold: _, ...one }) => one),
    changes,
    notices: [...notices, ...(rules.budgets?.unused(found.map(({ first }) => first)) ?? [])],
  };
}
