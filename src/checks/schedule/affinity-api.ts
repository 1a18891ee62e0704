import { loadRules } from "../../config/rules.js";
import { type Listing, listing, tableOf } from "../../model/listing.js";
import { text } from "../../model/text.js";
import type { Edit } from "../../rank/edit.js";
import type { Check, Context, Need, Problem } from "../check.js";
import { groupRows, locationOf, mainLocation, perStep, worstWindows } from "../evidence.js";
import { hostOperators, launches } from "../needs.js";
import { recordedWith } from "../recording.js";
import { appliesTo, pytorchOnly } from "../versions.js";
import { ownModel } from "../workload.js";
import { couldWinBack, guessed, MIN_SHARE, matters } from "../worth.js";
import { optimizerUses, sequenceUses, type Use } from "./affinity-uses.js";

interface Figures {
  count: number;
  timeNs: number;
  apis: Listing<{ api: string; count: number; totalNs: number; lines: { location: string; count: number }[] }>;
}

/** Stacks are slow to decode, so only the first places of each API are traced to their lines. */
const MAX_TRACED = 500;
const MAX_LINES = 5;

const enabled: Need = ({ settings }) =>
  settings.disableAffinityApi ? text("DISABLE_AFFINITY_API is set.", "已设置 DISABLE_AFFINITY_API。") : null;

function withoutSpared(uses: Use[]): Edit {
  return {
    host: uses.map(({ spared }) => ({ rows: spared.host, keep: 0 })),
    device: uses.map(({ spared }) => ({ rows: spared.device, keep: 0 })),
  };
}

function problemOf(
  { profile: { host, meta }, facts, settings: { links } }: Context,
  uses: Use[],
): Problem<Figures, never> {
  const places = uses.flatMap((use) => use.places);
  const timeNs = perStep(
    facts,
    uses.reduce((sum, use) => sum + use.totalNs, 0),
  );
  const location = mainLocation(facts, "host", uses[0].places);
  const apis = listing(uses, uses.length, ({ api, places, totalNs }) => {
    const lines = groupRows(host, places.slice(0, MAX_TRACED), (row) => locationOf(facts, "host", row));
    const located = lines.flatMap(({ key, count }) => (key ? { location: key, count } : []));
    return { api, count: places.length, totalNs, lines: located.slice(0, MAX_LINES) };
  });
  return {
    links:
      meta.vendor === "ascend"
        ? [links.timeline_api_doc_url, ...(recordedWith(facts, "stacks") ? [] : [links.timeline_with_stack_doc_url])]
        : undefined,
    evidence: {
      figures: { count: places.length, timeNs, apis },
      windows: worstWindows(host, places),
      location,
    },
  };
}

export const affinityApi: Check<Figures, "fusion" | "swap"> = {
  id: "affinity-api",
  section: "schedule",
  name: text("Fused (affinity) APIs", "亲和 API"),
  description: text(
    "A run of operators, or an optimizer, that takes 1% of the step has a fused replacement in `rules/affinity.yaml`.",
    "耗时达到单步 1% 的算子序列或优化器，在 `rules/affinity.yaml` 中有对应的融合 API。",
  ),
  variants: ["fusion", "swap"],
  needs: [ownModel, enabled, pytorchOnly, hostOperators, launches],
  async run(context) {
    const { profile, facts, settings } = context;
    const kind = profile.meta.vendor === "ascend" ? "ascend" : "gpu";
    const rules = (await loadRules("affinity", settings, (versions) => appliesTo(context, versions))).filter(
      (rule) => (rule.device ?? "ascend") === kind && appliesTo(context, rule),
    );
    const uses = [...sequenceUses(facts, rules), ...optimizerUses(facts, rules)]
      .filter(({ totalNs }) => matters(facts, totalNs))
      .sort((a, b) => b.totalNs - a.totalNs);
    const fusions = uses.filter(({ fuses }) => fuses);
    const swaps = uses.filter((use) => !use.fuses && couldWinBack(facts, withoutSpared([use])));
    const problems: Problem<Figures, "fusion" | "swap">[] = [];
    if (fusions.length > 0) {
      problems.push({
        ...problemOf(context, fusions),
        variant: "fusion",
        sparesOperators: true,
        ...guessed(withoutSpared(fusions)),
        minSavingShare: MIN_SHARE,
      });
    }
    if (swaps.length > 0) {
      problems.push({
        ...problemOf(context, swaps),
        variant: "swap",
      });
    }
    return problems;
  },
  word({ timeNs, apis }, { variant, costOf }) {
    const [cost, names] = [costOf(timeNs), apis.rows.map(({ api }) => `\`${api}\``)];
    return {
      title:
        variant === "fusion"
          ? text("Runs of operators have a fused replacement", "部分算子序列可替换为融合 API")
          : text("An optimizer or operator has a faster variant", "优化器或算子有更快的实现"),
      fix: text(
        `Use ${names.join(", ")}, and check that the results still agree.`,
        `请改用 ${names.join("、")}，并确认精度不受影响。`,
      ),
      summary: text(`What could be replaced takes ${cost.en}.`, `可替换的部分耗时${cost.cn}。`),
      blocks: tableOf(apis, {
        api: text("Fused API", "融合 API"),
        count: text("Count", "次数"),
        totalNs: text("Time now", "当前耗时"),
        lines: {
          label: text("Source", "代码位置"),
          cell: ({ lines }) => lines.map(({ location, count }) => `${location} (${count}×)`).join(", ") || null,
        },
      }),
    };
  },
};
