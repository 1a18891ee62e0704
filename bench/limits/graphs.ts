import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { geText, layeredModel, type MadeGraph, type MadeNode, onnxBytes } from "../../test/support/made-graph.js";
import { type Limits, MIB, writePadded } from "./limit.js";

function model(folder: string, graph: MadeGraph, patterns?: object[]): string[] {
  writeFileSync(join(folder, "model.onnx"), onnxBytes(graph));
  if (patterns) writeFileSync(join(folder, "rules.yaml"), JSON.stringify(patterns));
  return ["graph", "model.onnx", ...(patterns ? ["--rules", "rules.yaml"] : [])];
}

function nested(depth: number): MadeGraph {
  return { nodes: [{ name: `n${depth}`, type: "If", bodies: depth > 0 ? { then_branch: nested(depth - 1) } : {} }] };
}

function relus(count: number): MadeGraph {
  return {
    nodes: Array.from(
      { length: count },
      (_, at): MadeNode => ({ name: `n${at}`, type: "Relu", inputs: [`n${at - 1}`] }),
    ),
  };
}

export const graphLimits: Limits = {
  "nested graphs": { inside: 32, past: 34, make: (depth, folder) => model(folder, nested(depth)) },
  "nodes of a pattern": {
    inside: 64,
    past: 65,
    make: (count, folder) => model(folder, relus(1000), [{ name: "long", chain: Array(count).fill("Relu") }]),
  },
  "optional nodes of a pattern": {
    inside: 8,
    past: 9,
    make: (count, folder) =>
      model(folder, relus(1000), [{ name: "loose", chain: ["Relu", "Relu", ...Array(count).fill("Relu?")] }]),
  },
  matches: {
    inside: 990_000,
    past: 1_010_000,
    says: /at most/,
    make: (count, folder) =>
      model(
        folder,
        relus(count / 10),
        Array.from({ length: 10 }, (_, at) => ({ name: `p${at}`, chain: ["Relu", "Relu"] })),
      ),
  },
  "nodes in ONNX": {
    inside: 990_000,
    past: 1_010_000,
    make: (count, folder) => model(folder, { nodes: layeredModel(count) }),
  },
  "nodes in a GE dump": {
    inside: 990_000,
    past: 1_010_000,
    make(count, folder) {
      writeFileSync(join(folder, "ge_proto_Build.txt"), geText(layeredModel(count)));
      return ["graph", "ge_proto_Build.txt"];
    },
  },
  "bytes of a model": {
    inside: 2040 * MIB,
    past: 2049 * MIB,
    make: (bytes, folder) => ["graph", writePadded(join(folder, "model.onnx"), onnxBytes(relus(9)), bytes)],
  },
};
