import { ProtobufTextWalker } from "../../io/protobuf-text.js";
import { FileError } from "../../model/errors.js";
import { type Operand, OperatorGraph } from "../../model/operator-graph.js";
import { checkNodeCount, freeName } from "./nodes.js";
import { type ScalarType, scalarOf } from "./scalars.js";

interface GeOp {
  name: string;
  type: string;
  /** As `<node>:<port>`. */
  inputs: string[];
  /** Of a constant of one element, `Muls` or `Adds`. Null where the dump leaves it out. */
  value?: number | null;
  shape?: number[];
}

/** The node of a `<node>:<port>` reference. Port -1 orders two nodes but carries no data. */
function producerOf(reference: string): string[] {
  return reference === "" || reference.endsWith(":-1") ? [] : [reference.replace(/:\d+$/, "")];
}

function readDims(file: ProtobufTextWalker, dims: number[] = []): number[] {
  file.message((field) => field === "dim" && dims.push(Number(file.word())));
  return dims;
}

function readShape(file: ProtobufTextWalker): number[] {
  const dims: number[] = [];
  file.message((field) => field === "shape" && readDims(file, dims));
  return dims;
}

const SCALAR_TYPES = new Map<string, ScalarType>([
  ["DT_FLOAT", "float32"],
  ["DT_FLOAT16", "float16"],
  ["DT_BF16", "bfloat16"],
  ["DT_DOUBLE", "float64"],
  ["DT_INT32", "int32"],
  ["DT_INT64", "int64"],
]);
const HOLDS_VALUE = /^(Const|Constant|Muls|Adds)$/;

/** Undefined for a tensor of several elements. */
function readTensor(file: ProtobufTextWalker): GeOp["value"] {
  let [type, isScalar] = ["", true];
  let data: Buffer | undefined;
  file.message((field) => {
    if (field === "data" && isScalar && SCALAR_TYPES.has(type)) data = file.data();
    if (field !== "desc") return;
    file.message((inner) => {
      if (inner === "dtype") type = file.word();
      else if (inner === "shape") isScalar = readDims(file).every((dim) => dim === 1);
    });
  });
  return isScalar ? scalarOf(SCALAR_TYPES.get(type), data) : undefined;
}

function readAttribute(file: ProtobufTextWalker, op: GeOp): void {
  let key = "";
  file.message((field) => {
    if (field === "key") key = file.string();
    if (field !== "value" || key !== "value") return;
    file.message((kind) => {
      if (kind === "f") op.value = Number(file.word());
      else if (kind === "t") op.value = readTensor(file);
    });
  });
}

function readOp(file: ProtobufTextWalker): GeOp {
  const op: GeOp = { name: "", type: "", inputs: [] };
  file.message((field) => {
    if (field === "name") op.name = file.string();
    else if (field === "type") op.type = file.string();
    else if (field === "input") op.inputs.push(file.string());
    else if (field === "attr" && HOLDS_VALUE.test(op.type)) readAttribute(file, op);
    else if (field === "output_desc") op.shape ??= readShape(file);
  });
  // A dump without weights may leave out a constant's whole tensor.
  if (
    op.value === undefined &&
    op.type.startsWith("Const") &&
    HOLDS_VALUE.test(op.type) &&
    (op.shape ?? []).every((dim) => dim === 1)
  )
    op.value = null;
  return op;
}

function addGraph(file: ProtobufTextWalker, graph: OperatorGraph): void {
  let title = "";
  const ops: GeOp[] = [];
  const outputs = new Set<string | undefined>();
  file.message((field) => {
    if (field === "name") title = file.string();
    else if (field === "op") checkNodeCount(graph.size + ops.push(readOp(file)), graph.name);
    else if (field === "output") outputs.add(producerOf(file.string())[0]);
  });

  // The first graph is the main one; the bodies of its branches and loops follow, each with names of its own.
  const scope = graph.size > 0 ? title || `#${graph.size}` : undefined;
  const nameInGraph = new Map<string, string>();
  const added = ops.map((op) => {
    if (op.type === "") throw new FileError(graph.name, `is no GE dump: its op "${op.name}" has no type`);
    const name = freeName(graph, op.name, op.type);
    const operands: Operand[] = [];
    graph.addNode({ name, type: op.type, scope, isOutput: outputs.has(op.name), shape: op.shape, operands });
    nameInGraph.set(op.name, name);
    return { name, operands };
  });
  ops.forEach((op, position) => {
    const { name, operands } = added[position];
    for (const input of op.inputs) {
      const [producer] = producerOf(input);
      if (producer === undefined) continue;
      const from = nameInGraph.get(producer);
      if (from === undefined) throw new FileError(graph.name, `"${op.name}" reads an unknown node "${producer}"`);
      graph.addEdge(from, name);
      operands.push(from + input.slice(producer.length).replace(/^:0$/, ""));
    }
    if (op.value !== undefined) operands.push(op.value);
  });
}

/** Reads a `ge_proto_*.txt` of Ascend's graph engine, from UTF-8. */
export function parseGeDump(bytes: Buffer, path: string): OperatorGraph {
  const file = new ProtobufTextWalker(bytes, path, "GE dump or ONNX model");
  const graph = new OperatorGraph(path, "ge");
  let graphs = 0;
  file.root((field) => {
    if (field === "ir_version") throw new FileError(path, "is ONNX as text; give the .onnx file or a ge_proto_*.txt");
    if (field !== "graph") return;
    graphs++;
    addGraph(file, graph);
  });
  if (graphs === 0) throw new FileError(path, "is cut off, or is no GE dump: it has no graph block");
  return graph;
}
