import * as z from "zod";
import type { YamlFile } from "../io/yaml.js";
import type { OperatorGraph } from "../model/operator-graph.js";
import { FORMULA_NAMES, type Pattern, type PatternNode, patternFault } from "../model/pattern.js";
import { builtInRuleFile, userRuleFiles } from "./rule-files.js";

type Keys = PropertyKey[];

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const lowerCaseKeys = (value: unknown): unknown =>
  isMap(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toLowerCase(), item])) : value;

const TYPE_HELP = "expected an operator type, such as Relu, Relu|Clip, [Relu, Clip] or Relu? (optional)";
const typeList = z.string().regex(/^\w+([.:-]+\w+|\s*[|/]\s*\w+)*\??$/, TYPE_HELP);
const typeLists = z.union([typeList, z.array(typeList).min(1, TYPE_HELP)], TYPE_HELP);

const node = z
  .union([typeLists, z.strictObject({ type: typeLists, optional: z.boolean().optional() })], TYPE_HELP)
  .transform((spelt): Omit<PatternNode, "id"> => {
    const { type, optional } =
      typeof spelt === "string" || Array.isArray(spelt) ? { type: spelt, optional: false } : spelt;
    const joined = [type].flat().join("|");
    return { types: joined.replaceAll("?", "").split(/\s*[|/]\s*/), optional: optional || joined.includes("?") };
  });

const id = z.union([z.string(), z.number()], "expected the name of a node").transform(String);
const chain = z.array(node, "expected a list of operator types").min(1, "needs at least one operator type");
const nodeMap = z.record(z.string(), node, "expected `name: type` for each node");
const edges = z.array(z.array(id, "expected [from, to]").min(2, "expected [from, to]"), "expected a list of edges");

const ownRule = z.preprocess(
  lowerCaseKeys,
  z.strictObject({
    name: z.union([z.string().min(1), z.number()], "each rule needs a name").transform(String),
    description: z.string().optional(),
    fix: z
      .union([z.string(), z.strictObject({ en: z.string(), cn: z.string() })], "expected text, or `en` and `cn`")
      .optional(),
    computes: z.enum(FORMULA_NAMES).optional(),
    chain: chain.optional(),
    nodes: nodeMap.optional(),
    edges: edges.optional(),
  }),
);

/** msprof-analyze's spelling. Its other top-level keys only hold anchors. */
const peerRules = z
  .array(
    z.record(
      z.string(),
      z.object({ struct: chain.optional(), nodes: z.array(nodeMap).optional(), edges: edges.optional() }),
    ),
  )
  .nullish();

type Rule = z.output<typeof ownRule>;

function structureOf(file: YamlFile, at: Keys, rule: Rule): Pick<Pattern, "nodes" | "edges"> {
  if (rule.chain && !rule.nodes && !rule.edges) {
    return {
      nodes: rule.chain.map((link, position) => ({ id: String(position + 1), ...link })),
      edges: rule.chain.slice(1).map((_, position) => [position, position + 1]),
    };
  }
  if (rule.chain || !rule.nodes) throw file.errorAt(at, `rule "${rule.name}" needs either chain, or nodes and edges`);
  const nodes = Object.entries(rule.nodes).map(([id, spelt]) => ({ id, ...spelt }));
  const edges = (rule.edges ?? []).flatMap((path, line) => {
    const positions = path.map((id) => nodes.findIndex((node) => node.id === id));
    const unknown = path[positions.indexOf(-1)];
    if (unknown !== undefined)
      throw file.errorAt([...at, "edges", line], `rule "${rule.name}" has no node "${unknown}"`);
    return positions.slice(1).map((to, step): [number, number] => [positions[step], to]);
  });
  return { nodes, edges };
}

function patternOf(file: YamlFile, at: Keys, rule: Rule): Pattern {
  const pattern = { name: rule.name, fix: rule.fix, computes: rule.computes, ...structureOf(file, at, rule) };
  const fault = patternFault(pattern);
  if (fault) throw file.errorAt(at, `rule "${rule.name}" ${fault}`);
  return pattern;
}

function peerPatterns(file: YamlFile, keys: string[]): Pattern[] {
  const sections = keys.filter((key) => /^(Graph|UB)Fusion$/i.test(key));
  const schema = z.object(Object.fromEntries(sections.map((section) => [section, peerRules])));
  return Object.entries(file.as(schema)).flatMap(([section, items]) =>
    (items ?? []).flatMap((item, position) =>
      Object.entries(item).map(([name, { struct, nodes, edges }]) =>
        patternOf(file, [section, position, name], {
          name,
          ...(struct ? { chain: struct } : { nodes: nodes && Object.assign({}, ...nodes), edges }),
        }),
      ),
    ),
  );
}

function patternsIn(file: YamlFile): Pattern[] {
  if (isMap(file.value)) return peerPatterns(file, Object.keys(file.value));
  return file.as(z.array(ownRule)).map((rule, position) => patternOf(file, [position], rule));
}

/** The patterns of the fusion rule files among these files and folders. A bad rule is an error with its file and line. */
export async function loadFusionPatterns(paths: readonly string[]): Promise<Pattern[]> {
  return (await userRuleFiles(paths, "fusion")).flatMap(patternsIn);
}

/** The common fusions come first, so that they win a tie against Ascend's passes, which ONNX has no use for. */
export async function shippedFusionPatterns(format?: OperatorGraph["format"]): Promise<Pattern[]> {
  const files = format === "onnx" ? ["fusion.yaml"] : ["fusion.yaml", "fusion-ascend.yaml"];
  return (await Promise.all(files.map(builtInRuleFile))).flatMap(patternsIn);
}
