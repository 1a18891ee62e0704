import { DirectedGraph } from "graphology";
import { UsageError } from "./errors.js";

/**
 * What an operator reads. A number is a constant of one element, and null is such a constant whose value the file does
 * not hold. A string names any other value; a node's first result has that node's name.
 */
export type Operand = number | null | string;

export interface Operator {
  /** Unique in its graph. */
  readonly name: string;
  /** `Conv2D`, `MatMul`. */
  readonly type: string;
  /** The nested graph or function that holds it; absent in the main graph. */
  readonly scope?: string;
  /** Its result is a result of the graph, so it must exist even if no node reads it. */
  readonly isOutput?: boolean;
  /** Of its first output, where recorded; -1 is a dynamic dimension. */
  readonly shape?: readonly number[];
  /** In order. A node that is a constant of one element has that as its operand. */
  readonly operands?: readonly Operand[];
}

/** Operators, with an edge from each producer to each of its consumers. */
export class OperatorGraph {
  private readonly graph = new DirectedGraph<Operator>();
  // Graphology holds neighbours in plain objects, where a name such as `constructor` would clash: it gets numbers.
  private readonly keys = new Map<string, number>();
  private readonly marked = new Set<string>();
  private nextKey = 0;
  private nextEdgeKey = 0;

  /** `name` and `format` are those of the file that it was read from, if any. */
  constructor(
    readonly name = "",
    readonly format?: "onnx" | "ge",
  ) {}

  /** The number of nodes. */
  get size(): number {
    return this.graph.order;
  }

  get edgeCount(): number {
    return this.graph.size;
  }

  addNode(operator: Operator): this {
    if (this.keys.has(operator.name)) throw new UsageError(`the graph already has a node "${operator.name}"`);
    this.keys.set(operator.name, this.nextKey);
    this.graph.addNode(this.nextKey++, operator);
    return this;
  }

  /** Removes its edges too. */
  removeNode(name: string): this {
    this.graph.dropNode(this.keyOf(name));
    this.keys.delete(name);
    this.marked.delete(name);
    return this;
  }

  /** An edge that is already there stays one edge. */
  addEdge(from: string, to: string): this {
    const source = this.keyOf(from);
    const target = this.keyOf(to);
    if (!this.graph.hasEdge(source, target)) this.graph.addEdgeWithKey(this.nextEdgeKey++, source, target);
    return this;
  }

  removeEdge(from: string, to: string): this {
    if (!this.hasEdge(from, to)) throw new UsageError(`the graph has no edge from "${from}" to "${to}"`);
    this.graph.dropEdge(this.keyOf(from), this.keyOf(to));
    return this;
  }

  hasNode(name: string): boolean {
    return this.keys.has(name);
  }

  hasEdge(from: string, to: string): boolean {
    return this.graph.hasEdge(this.keyOf(from), this.keyOf(to));
  }

  node(name: string): Operator | undefined {
    return this.keys.has(name) ? this.graph.getNodeAttributes(this.keyOf(name)) : undefined;
  }

  /** In the order in which they were added. */
  nodes(): Operator[] {
    return this.graph.mapNodes((_key, operator) => operator);
  }

  /** Each edge as the names of its producer and consumer. */
  edges(): [string, string][] {
    return this.graph.mapEdges((_key, _attributes, _source, _target, from, to) => [from.name, to.name]);
  }

  /** The edges as two columns of positions in `nodes()`, for algorithms on large graphs. */
  edgePositions(): { from: Uint32Array; to: Uint32Array } {
    const positionOf = new Uint32Array(this.nextKey);
    this.graph.nodes().forEach((key, position) => {
      positionOf[Number(key)] = position;
    });
    const from = new Uint32Array(this.edgeCount);
    const to = new Uint32Array(this.edgeCount);
    let edge = 0;
    this.graph.forEachEdge((_key, _attributes, source, target) => {
      from[edge] = positionOf[Number(source)];
      to[edge++] = positionOf[Number(target)];
    });
    return { from, to };
  }

  successors(name: string): Operator[] {
    return this.graph.mapOutNeighbors(this.keyOf(name), (_key, operator) => operator);
  }

  predecessors(name: string): Operator[] {
    return this.graph.mapInNeighbors(this.keyOf(name), (_key, operator) => operator);
  }

  /** A new graph of these nodes, the edges between them and their highlighting. */
  subgraph(names: Iterable<string>): OperatorGraph {
    const part = new OperatorGraph(this.name);
    const chosen = new Set(names);
    for (const name of chosen) part.addNode(this.graph.getNodeAttributes(this.keyOf(name)));
    for (const name of chosen) {
      for (const producer of this.predecessors(name)) if (chosen.has(producer.name)) part.addEdge(producer.name, name);
    }
    return part.highlight([...chosen].filter((name) => this.marked.has(name)));
  }

  /** Marks these nodes, and no others, to stand out in pictures. */
  highlight(names: Iterable<string>): this {
    const chosen = [...names];
    for (const name of chosen) this.keyOf(name);
    this.marked.clear();
    for (const name of chosen) this.marked.add(name);
    return this;
  }

  isHighlighted(name: string): boolean {
    return this.marked.has(name);
  }

  /** These nodes, highlighted, among a few producers and consumers of each. */
  neighbourhood(names: readonly string[], perSide = 3): OperatorGraph {
    const inside = new Set(names);
    const some = (near: Operator[]): Operator[] => near.filter(({ name }) => !inside.has(name)).slice(0, perSide);
    const around = names.flatMap((name) => [...some(this.predecessors(name)), ...some(this.successors(name))]);
    return this.subgraph([...names, ...around.map(({ name }) => name)]).highlight(names);
  }

  private keyOf(name: string): number {
    const key = this.keys.get(name);
    if (key === undefined) throw new UsageError(`the graph has no node "${name}"`);
    return key;
  }
}
