import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";

/** A node whose one output is named like itself, unless `output` says otherwise. */
export interface MadeNode {
  name: string;
  type: string;
  inputs?: string[];
  output?: string;
  /** Nested graphs, by attribute. */
  bodies?: Record<string, MadeGraph>;
}

export interface MadeGraph {
  nodes: MadeNode[];
  inputs?: string[];
  outputs?: string[];
}

/** `madeNodes("a:Conv", "b:Relu<a", "c:Add<a,b")`. An input that is a number is a constant of that value. */
export function madeNodes(...specs: string[]): MadeNode[] {
  return specs.map((spec) => {
    const [name, type, inputs] = spec.split(/[:<]/);
    return { name, type, inputs: inputs?.split(",") };
  });
}

const field = (writer: BinaryWriter, number: number) => writer.tag(number, WireType.LengthDelimited);

const float32 = (value: string) => Buffer.from(Float32Array.of(Number(value)).buffer);
const constantsOf = (nodes: MadeNode[]) =>
  new Set(nodes.flatMap(({ inputs = [] }) => inputs.filter((input) => /^-?\d+(\.\d+)?$/.test(input))));

function writeGraph(writer: BinaryWriter, { nodes, inputs = [], outputs = [] }: MadeGraph) {
  for (const { name, type, inputs = [], output = name, bodies = {} } of nodes) {
    field(writer, 1).fork();
    for (const input of inputs) field(writer, 1).string(input);
    field(writer, 2).string(output);
    field(writer, 3).string(name);
    field(writer, 4).string(type);
    for (const [attribute, body] of Object.entries(bodies)) {
      field(field(writer, 5).fork(), 1).string(attribute);
      writeGraph(field(writer, 6).fork(), body).join().join();
    }
    writer.join();
  }
  for (const constant of constantsOf(nodes)) {
    field(writer, 5).fork().tag(2, WireType.Varint).int32(1);
    field(field(writer, 8).string(constant), 9).bytes(float32(constant)).join();
  }
  for (const input of inputs) field(field(writer, 11).fork(), 1).string(input).join();
  for (const output of outputs) field(field(writer, 12).fork(), 1).string(output).join();
  return writer;
}

export function onnxBytes(graph: MadeGraph) {
  const model = new BinaryWriter().tag(1, WireType.Varint).int64(8);
  return writeGraph(field(model, 7).fork(), graph).join().finish();
}

export function geText(nodes: MadeNode[], title = "main") {
  const ops = nodes.map(({ name, type, inputs = [""] }) => {
    const reads = inputs.map((input) => `    input: "${input === "" || input.includes(":") ? input : `${input}:0`}"\n`);
    const attribute =
      '    attr {\n      key: "note"\n      value {\n        s: "a \\"}\\" in a string"\n      }\n    }\n';
    return `  op {\n    name: "${name}"\n    type: "${type}"\n${reads.join("")}${attribute}  }\n`;
  });
  for (const constant of constantsOf(nodes)) {
    const data = [...float32(constant)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
    const tensor = `t { desc { dtype: DT_FLOAT shape { } } data: "${data}" }`;
    ops.push(`  op { name: "${constant}" type: "Const" attr { key: "value" value { ${tensor} } } }\n`);
  }
  return `graph {\n  name: "${title}"\n${ops.join("")}}\n`;
}

/** One layer that holds each common fusion once. `x` is its input. */
const layer = [
  ...["conv:Conv<x", "bn:BatchNormalization<conv", "relu:Relu<bn"],
  ...["mean:ReduceMean<relu", "sub:Sub<relu,mean", "pow:Pow<sub", "var:ReduceMean<pow", "eps:Add<var"],
  ...["std:Sqrt<eps", "div:Div<sub,std", "scale:Mul<div", "ln:Add<scale"],
  ...["q:Gemm<ln", "q1:Slice<q", "q2:Slice<q", "neg:Neg<q2", "cat:Concat<neg,q1", "sin:Mul<cat", "cos:Mul<q"],
  ...["rope:Add<cos,sin", "qk:MatMul<rope,ln", "scaled:Div<qk", "masked:Add<scaled,mask", "p:Softmax<masked"],
  ...["pv:MatMul<p,ln", "t:Transpose<pv", "fc:MatMul<t", "bias:Add<fc", "act:Tanh<bias"],
  ...["g1:Div<act", "erf:Erf<g1", "g2:Add<erf", "g3:Mul<act,g2", "gelu:Mul<g3", "r:Reshape<gelu"],
  ...["sq:Pow<r", "ms:ReduceMean<sq", "e2:Add<ms", "rms:Sqrt<e2", "n:Div<r,rms", "w:Mul<n"],
  ...["gate:MatMul<w", "up:MatMul<w", "sig:Sigmoid<gate", "silu:Mul<gate,sig", "out:Mul<silu,up"],
];

/** A model of `nodeCount` nodes: the same layer again and again, all reading one mask. */
export function layeredModel(nodeCount: number): MadeNode[] {
  const nodes = madeNodes("mask:Mul", "0/out:Identity");
  for (let depth = 1; nodes.length < nodeCount; depth++) {
    const named = (name: string) => (name === "mask" ? name : name === "x" ? `${depth - 1}/out` : `${depth}/${name}`);
    for (const { name, type, inputs } of madeNodes(...layer))
      nodes.push({ name: named(name), type, inputs: inputs?.map(named) });
  }
  return nodes.slice(0, nodeCount);
}
