// Field numbers are those of onnx.proto. Only tensors of one element are opened, and weights in other files are never looked for.
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { ProtobufWalker } from "../../io/protobuf.js";
import { FileError } from "../../model/errors.js";
import { type Operand, OperatorGraph } from "../../model/operator-graph.js";
import { checkNodeCount, freeName } from "./nodes.js";
import { type ScalarType, scalarOf } from "./scalars.js";

/** The value of a tensor of one element, or null where it is not held. Undefined for a larger tensor. */
type Scalar = number | null | undefined;

interface OnnxNode {
  name: string;
  type: string;
  inputs: string[];
  outputs: string[];
  /** What it gives if it is a `Constant`. */
  value: Scalar;
  /** The bodies of If, Loop and Scan, by attribute. */
  bodies: { attribute: string; body: Body }[];
}

/** A graph or a function. */
interface Body {
  name: string;
  nodes: OnnxNode[];
  /** Inputs and weights, which hide outer values of the same name. */
  given: string[];
  scalars: Map<string, number | null>;
  outputs: Set<string>;
  shapes: Map<string, number[]>;
}

interface Value {
  /** The node that makes it, or null for a given one. */
  producer: string | null;
  operand: Operand;
}

/** A nested graph also sees the values around it. */
interface Values {
  own: Map<string, Value>;
  outer?: Values;
}

const emptyBody = (): Body => ({
  name: "",
  nodes: [],
  given: [],
  scalars: new Map(),
  outputs: new Set(),
  shapes: new Map(),
});

/** Follows a path of nested fields from the current one. */
function within(file: ProtobufWalker, [wanted, ...rest]: number[], take: () => unknown): void {
  file.message((field) => field === wanted && (rest.length > 0 ? within(file, rest, take) : take()));
}

function readValueInfo(file: ProtobufWalker, body: Body): string {
  let name = "";
  const dims: number[] = [];
  file.message((field) => {
    if (field === 1) name = file.string();
    if (field !== 2) return;
    // Tensor type > shape > dimension, which is a number or a symbol.
    within(file, [1, 2, 1], () => {
      dims.push(-1);
      within(file, [1], () => dims.fill(file.int(), -1));
    });
  });
  if (dims.length > 0) body.shapes.set(name, dims);
  return name;
}

const SCALAR_TYPES: Record<number, ScalarType> = {
  1: "float32",
  6: "int32",
  7: "int64",
  10: "float16",
  11: "float64",
  16: "bfloat16",
};

/** Integers, and the bits of 16-bit floats, may be stored as varints. */
function fromVarint(stored: Uint8Array): Uint8Array | undefined {
  if (stored.length === 0) return undefined;
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64LE(BigInt(new BinaryReader(stored).int64()));
  return bytes;
}

function readTensor(file: ProtobufWalker): { name: string; value: Scalar } {
  let [name, type, isScalar] = ["", 0, true];
  let data: Uint8Array | undefined;
  file.message((field) => {
    // Packed or not, a dimension of 1 is the byte 1.
    if (field === 1) isScalar &&= file.bytes().every((byte) => byte === 1);
    else if (field === 2) type = file.int();
    else if (field === 8) name = file.string();
    else if (isScalar && (field === 4 || field === 9 || field === 10)) data = file.bytes();
    else if (isScalar && (field === 5 || field === 7)) data = fromVarint(file.bytes());
  });
  return { name, value: isScalar ? scalarOf(SCALAR_TYPES[type], data) : undefined };
}

function readAttribute(file: ProtobufWalker, node: OnnxNode): void {
  let attribute = "";
  file.message((field) => {
    if (field === 1) attribute = file.string();
    else if (field === 6 || field === 11) node.bodies.push({ attribute, body: readGraph(file) });
    else if (node.type !== "Constant") return;
    else if (field === 2) node.value = scalarOf("float32", file.bytes());
    else if (field === 3) node.value = file.int();
    else if (field === 5) node.value = readTensor(file).value;
    // A list, or an attribute of the function's caller.
    else if (field === 7 || field === 8 || field === 21) node.value = null;
  });
}

function readNode(file: ProtobufWalker): OnnxNode {
  const node: OnnxNode = { name: "", type: "", inputs: [], outputs: [], value: undefined, bodies: [] };
  file.message((field) => {
    if (field === 1) node.inputs.push(file.string());
    else if (field === 2) node.outputs.push(file.string());
    else if (field === 3) node.name = file.string();
    else if (field === 4) node.type = file.string();
    else if (field === 5) readAttribute(file, node);
  });
  return node;
}

function readWeight(file: ProtobufWalker, body: Body): void {
  const { name, value } = readTensor(file);
  body.given.push(name);
  if (value !== undefined) body.scalars.set(name, value);
}

function readGraph(file: ProtobufWalker): Body {
  const body = emptyBody();
  file.message((field) => {
    if (field === 1) checkNodeCount(body.nodes.push(readNode(file)), file.path);
    else if (field === 5) readWeight(file, body);
    else if (field === 11) body.given.push(readValueInfo(file, body));
    else if (field === 12) body.outputs.add(readValueInfo(file, body));
    else if (field === 13) readValueInfo(file, body);
  });
  return body;
}

function readFunction(file: ProtobufWalker): Body {
  const body = emptyBody();
  file.message((field) => {
    if (field === 1) body.name = file.string();
    else if (field === 5) body.outputs.add(file.string());
    else if (field === 7) checkNodeCount(body.nodes.push(readNode(file)), file.path);
  });
  return body;
}

function valueNamed(values: Values | undefined, name: string): Value | undefined {
  return values && (values.own.get(name) ?? valueNamed(values.outer, name));
}

function givenValue({ scalars }: Body, name: string): Value {
  const scalar = scalars.get(name);
  return { producer: null, operand: scalar === undefined ? `:${name}` : scalar };
}

function addBody(graph: OperatorGraph, body: Body, scope?: string, outer?: Values): void {
  checkNodeCount(graph.size + body.nodes.length, graph.name);
  const values: Values = { own: new Map(body.given.map((name) => [name, givenValue(body, name)])), outer };
  const added = body.nodes.map(({ name: own, type, inputs, outputs, value }) => {
    const name = freeName(graph, own, type);
    const isOutput = outputs.some((value) => body.outputs.has(value));
    // Its inputs may come from later nodes, so they are filled in below.
    const operands: Operand[] = value === undefined ? inputs.slice() : [value];
    graph.addNode({ name, type, scope, isOutput, shape: body.shapes.get(outputs[0]), operands });
    outputs.forEach((output, port) => {
      // An empty name is an optional input or output that is left out.
      if (output !== "") values.own.set(output, { producer: name, operand: port === 0 ? name : `${name}:${port}` });
    });
    return { name, operands };
  });
  body.nodes.forEach(({ inputs, bodies }, position) => {
    const { name, operands } = added[position];
    // A body may hand an outer value straight back, which makes its owner a reader of that value.
    const returned = bodies.flatMap(({ body }) => outerResults(body));
    (returned.length > 0 ? inputs.concat(returned) : inputs).forEach((input, at) => {
      const { producer, operand } = valueNamed(values, input) ?? givenValue(body, input);
      if (producer !== null) graph.addEdge(producer, name);
      if (at < inputs.length) operands[at] = operand;
    });
    for (const { attribute, body } of bodies) addBody(graph, body, `${name}/${attribute}`, values);
  });
}

function outerResults({ outputs, nodes, given }: Body): string[] {
  const own = new Set(nodes.flatMap((node) => node.outputs).concat(given));
  return [...outputs].filter((value) => !own.has(value));
}

/** Reads an ONNX model's main graph, the graphs nested in it, and the functions that it defines. */
export function parseOnnx(bytes: Uint8Array, path: string): OperatorGraph {
  const file = new ProtobufWalker(bytes, path, "ONNX model");
  let main: Body | undefined;
  const functions: Body[] = [];
  file.root((field) => {
    if (field === 7) main = readGraph(file);
    else if (field === 25) functions.push(readFunction(file));
  });
  if (!main) throw new FileError(path, "is cut off, or is no ONNX model: it has no graph");
  const graph = new OperatorGraph(path, "onnx");
  addBody(graph, main);
  for (const body of functions) addBody(graph, body, body.name);
  return graph;
}
