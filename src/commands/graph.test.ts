import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { XMLValidator } from "fast-xml-parser";
import { expect, test } from "vitest";
import { scratch, whyslow } from "../../test/support/cli.js";
import { corpus, corpusJson, describeCorpus } from "../../test/support/corpus.js";
import { geText, layeredModel, type MadeNode, madeNodes, onnxBytes } from "../../test/support/made-graph.js";
import { type GraphResult, graph, loadPatterns } from "../index.js";

function saved(name: string, content: string | Uint8Array) {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

const model = (nodes: MadeNode[], outputs?: string[]) => saved("model.onnx", onnxBytes({ nodes, outputs }));
const withRules = (rules: string, path: string) => graph(path, { rules: [saved("rules.yaml", rules)] });
const counts = ({ patterns }: GraphResult, of: "matches" | "advised") =>
  Object.fromEntries(patterns.map((count) => [count.pattern, count[of]]));
const verdicts = ({ matches }: GraphResult) =>
  matches.map(({ nodes, obstacle, advised }) => [nodes.join(" "), obstacle ?? advised]);

describeCorpus("real models", () => {
  test.each(Object.values<{ file: string; chains: Record<string, number> }>(corpusJson("onnx/expected.json").sets))(
    "chains in $file",
    ({ file, chains }) => {
      const rules = Object.keys(chains).map((chain) => `- name: ${chain}\n  chain: [${chain.split(">")}]\n`);
      const run = whyslow(["graph", corpus("onnx", file), "--rules", saved("r.yaml", rules.join("")), "--json"]);
      expect(counts(run.json(), "matches")).toEqual(chains);
      expect(run.json().matches).toHaveLength(Object.values<number>(chains).reduce((a, b) => a + b));
      expect(readdirSync(run.cwd)).toEqual([]);
    },
  );

  // One for each Sqrt, Erf, Tanh, Softmax or BatchNormalization that the model is known to have.
  test.each([
    ["bert-toy/bert_toy_optimized.onnx", { "layer-norm-two-subs": 12, gelu: 6, attention: 5 }],
    ["gpt2-past/gpt2_past.onnx", { "layer-norm": 25, "gelu-tanh": 12, attention: 12 }],
    ["resnet50/light_resnet50.onnx", { "conv-bn-activation": 53 }],
  ])("shipped rules find the layers of %s", async (file, expected) => {
    expect(counts(await graph(corpus("onnx", file)), "matches")).toMatchObject(expected);
  });

  test("the GE dump has nothing to fuse", () => {
    expect(whyslow(["graph", corpus("ascend/ge-graph")]).stdout).toContain("No pattern matches");
  });
});

test("shipped rules find each common fusion", async () => {
  const advised = counts(await graph(model(layeredModel(48))), "advised");
  for (const name of [
    "conv-bn-activation",
    "matmul-bias-activation",
    "gelu",
    "layer-norm",
    "rms-norm",
    "attention",
    "rotary-embedding",
    "swiglu",
  ]) {
    expect(advised[name], name).toBe(1);
  }
});

const GELU = "s:Div<x,1.4142 e:Erf<s p:Add<e,1 m:Mul<x,p y:Mul<m,0.5";
const TANH = "c:Pow<x,3 w:Mul<c,0.044715 a:Add<x,w s:Mul<a,0.7979 t:Tanh<s p:Add<t,1 h:Mul<0.5,x y:Mul<h,p";
const RMS = "q:Pow<x,2 m:ReduceMean<q e:Add<m,0.00001 r:Sqrt<e n:Div<x,r y:Mul<n,z";
const NORM = "u:ReduceMean<x d:Sub<x,u q:Mul<d,d m:ReduceMean<q e:Add<m,0.001 r:Sqrt<e y:Div<d,r";

test.each([
  ["gelu", GELU, "1.4142", "2"],
  ["gelu", GELU, "m,0.5", "m,z"],
  ["gelu", GELU, "x,p", "z,p"],
  ["gelu-tanh", TANH, "x,3", "x,2"],
  ["gelu-tanh", TANH, "0.044715", "0.1"],
  ["gelu-tanh", TANH.replace("c:Pow<x,3", "q:Mul<x,x c:Mul<q,x"), "x,x", "x,z"],
  ["rms-norm", RMS, "x,2", "x,4"],
  ["rms-norm", RMS.replace("q:Pow<x", "f:Cast<x q:Pow<f"), "Cast<x", "Cast<z"],
  ["rms-norm", RMS, "n:Div", "n:Mul"],
  ["layer-norm", NORM, "d,d", "d,z"],
  ["layer-norm", NORM, "x,u", "u,x"],
])("%s matches %s, but not with %s changed to %s", async (pattern, formula, right, wrong) => {
  async function matchCounts(specs: string) {
    const nodes = madeNodes("x:Data", "z:Data", ...specs.split(" "));
    const results = [await graph(model(nodes)), await graph(saved("ge_proto_Build.txt", geText(nodes)))];
    return results.map((result) => counts(result, "matches")[pattern] ?? 0);
  }
  expect(await matchCounts(formula)).toEqual([1, 1]);
  expect(await matchCounts(formula.replace(right, wrong))).toEqual([0, 0]);
});

test("a dump that leaves out its constants' values still matches", async () => {
  const dump = geText(madeNodes("x:Data", ...GELU.split(" "))).replaceAll(/data: ".*?"/g, "");
  expect(counts(await graph(saved("ge_proto_Build.txt", dump)), "matches")).toMatchObject({ gelu: 1 });
});

test("all 69 of Ascend's passes ship, under names of their own, and every pattern has a fix in both languages", async () => {
  const patterns = await loadPatterns();
  const passes = patterns.map(({ name }) => name).filter((name) => /^[A-Z]/.test(name));
  expect([passes.length, new Set(passes).size]).toEqual([69, 69]);
  for (const { fix } of patterns)
    expect(fix).toEqual({ en: expect.any(String), cn: expect.stringMatching(/\p{Script=Han}/u) });
});

test("overlapping matches are all listed, and advised once", async () => {
  const result = await withRules("- {name: r, chain: [add, ADD]}", model(madeNodes("a:Add", "b:Add<a", "c:Add<b")));
  expect(verdicts(result)).toEqual([
    ["a b", true],
    ["b c", false],
  ]);
});

test("an inner value that a node or the model's user reads is an obstacle", async () => {
  const nodes = madeNodes("a:Conv", "b:Relu<a", "c:Neg<a", "d:Conv", "e:Relu<d", "f:Conv", "g:Relu<f");
  expect(verdicts(await withRules("- {name: r, chain: [Conv, Relu]}", model(nodes, ["d", "g"])))).toEqual([
    ["a b", "inner-value-used-elsewhere"],
    ["d e", "inner-value-used-elsewhere"],
    ["f g", true],
  ]);
});

test("a result that the match needs back from outside is an obstacle", async () => {
  const rules = "- {name: r, nodes: {x: Conv, y: Relu, z: Add}, edges: [[x, y], [x, z]]}";
  const nodes = madeNodes("a:Conv", "b:Relu<a", "c:Neg<b", "d:Add<a,c", "e:Conv", "f:Relu<e", "g:Neg<f", "h:Add<e");
  expect(verdicts(await withRules(rules, model(nodes)))).toEqual([
    ["a b d", "inner-value-used-elsewhere"],
    ["e f h", true],
  ]);
});

test("Ascend's passes are not looked for in an ONNX model", async () => {
  const result = await graph(model(madeNodes("a:Conv", "b:Relu<a", "c:Add<b")));
  expect(counts(result, "matches")).toEqual({ "conv-activation": 1 });
});

test("a match across the edge of a nested graph is not advised", async () => {
  const bodies = { then_branch: { nodes: madeNodes("b:Relu<a", "c:Conv", "d:Relu<c") } };
  const path = model([...madeNodes("a:Conv"), { name: "if", type: "If", bodies }]);
  expect(verdicts(await withRules("- {name: r, chain: [Conv, Relu]}", path))).toEqual([
    ["a b", "spans-graphs"],
    ["c d", true],
  ]);
});

test.each([
  "- name: r\n  chain: [Conv, Add?, Relu|Clip]",
  "- Name: r\r\n  Chain: [Conv, {type: Add, optional: true}, [Relu, Clip]]",
  "- name: r\n  nodes: {x: Conv, y: Add?, z: Relu/Clip}\n  edges: [[x, y], [y, z]]",
])("optional nodes and alternatives: %j", async (rules) => {
  const path = model(madeNodes("a:Conv", "b:Add<a", "c:Relu<b", "d:Conv<c", "e:Clip<d"));
  expect(verdicts(await withRules(rules, path))).toEqual([
    ["a b c", true],
    ["d e", true],
  ]);
});

test("msprof-analyze's rule files work as they are", async () => {
  const rules = `Elementwise: &Elementwise [Relu, Add]
GraphFusion:
  - Chain:
      version: 0
      struct: [conv, Relu]
UBFusion:
  - Join:
      version: 1
      nodes:
        - node_1: [Conv]
        - node_2: *Elementwise
        - node_3: [Mul]
      edges: [[node_1, node_3], [node_2, node_3]]`;
  const { matches } = await withRules(rules, model(madeNodes("a:Conv", "b:Relu<a", "c:Conv", "d:Mul<b,c")));
  expect(matches).toMatchObject([
    { pattern: "Chain", nodes: ["a", "b"] },
    { pattern: "Join", nodes: ["c", "b", "d"] },
  ]);
});

test.each([
  ["- name: r\n  chain: []", 4, "needs at least one operator type"],
  ["- name: r\n  chain: Conv", 4, "expected a list of operator types"],
  ["- name: r\n  chain:\n    - Conv\n    - 7", 6, "expected an operator type"],
  ["- name: r\n  chain: [Conv Relu]", 4, "expected an operator type"],
  ["- name: r\n  chain: [Conv，Relu]", 4, "expected an operator type"],
  ["- chain: [Conv]", 3, "needs a name"],
  ["- name: r", 3, "needs either chain, or nodes and edges"],
  ["- name: r\n  chian: [Conv]", 3, "chian"],
  ["- name: r\n  chain: [Conv?]", 3, "needs a node that is not optional"],
  ["- name: r\n  nodes: {a: Conv}\n  edges:\n    - [a, ghost]", 6, 'no node "ghost"'],
  ["- name: r\n  nodes: {a: Conv, b: Relu}", 3, 'no edges that join "a" to "b"'],
  ["- name: r\n  nodes: {a: Conv, b: Relu}\n  edges: [[a, b, a]]", 3, "cycle"],
])("a bad rule is reported with its file and line: %j", async (rule, line, message) => {
  const failure = withRules(`- name: good\n  chain: [Conv]\n${rule}\n`, "unread.onnx");
  await expect(failure).rejects.toThrow(new RegExp(`rules\\.yaml:${line}: .*${message}`));
});

test("bad input exits 2", () => {
  const { status, stderr } = whyslow(["graph", "missing.onnx"]);
  expect([status, stderr]).toEqual([2, "whyslow: missing.onnx: no such file or directory\n"]);
});

test("each match is drawn in the report, as SVG and as DOT, with names as plain text", () => {
  const name = '<script>"\\N&';
  const path = model([
    { name, type: "Conv" },
    { name: "b", type: "Relu", inputs: [name] },
    ...madeNodes("c:Neg<b", "far:Neg<c"),
  ]);
  const rules = saved("r.yaml", "- {name: ../x, chain: [Conv, Relu]}");
  const { cwd, status } = whyslow([
    "graph",
    path,
    "--rules",
    rules,
    "--svg",
    "out",
    "--dot",
    "out",
    "--report",
    "r.html",
  ]);
  expect([status, readdirSync(join(cwd, "out"))]).toEqual([0, ["1-_x.dot", "1-_x.svg"]]);
  const [dot, svg, html] = ["out/1-_x.dot", "out/1-_x.svg", "r.html"].map((file) =>
    readFileSync(join(cwd, file), "utf8"),
  );
  expect(dot).toContain('n0 [label="Conv\\n<script>\\"\\\\N&amp;", fillcolor');
  expect(dot).toContain('n2 [label="Neg\\nc"];');
  expect(dot).not.toContain("far");
  expect(XMLValidator.validate(svg)).toBe(true);
  for (const picture of [svg, html]) {
    expect(picture.match(/class="node marked"/g)).toHaveLength(2);
    expect(picture).not.toContain(name);
  }
});
