import type { Label } from "./text.js";

export interface PatternNode {
  id: string;
  /** Any of these operator types, in any letter case. */
  types: string[];
  /** Where it is absent, its producers feed its consumers directly. */
  optional?: boolean;
}

export const FORMULA_NAMES = ["gelu", "silu", "layer-norm", "rms-norm"] as const;
export type Formula = (typeof FORMULA_NAMES)[number];

/** Operators that one kernel could replace. Connected and without cycles, whichever optional nodes are absent. */
export interface Pattern {
  name: string;
  /** What to do about a match. */
  fix?: Label;
  /** What one of its nodes must give, where the graph holds the constants to tell. */
  computes?: Formula;
  nodes: PatternNode[];
  /** From producer to consumer, as positions in `nodes`. */
  edges: [number, number][];
}

/** Why a match cannot become one kernel. */
export type Obstacle = "inner-value-used-elsewhere" | "spans-graphs";

export interface Match {
  pattern: string;
  /** Node names, in the order of the pattern's nodes. */
  nodes: string[];
  obstacle: Obstacle | null;
}

function withoutNode(pattern: Pattern, gone: number): Pattern {
  const producers = [...new Set(pattern.edges.filter(([, to]) => to === gone).map(([from]) => from))];
  const moved = (node: number): number => (node > gone ? node - 1 : node);
  return {
    ...pattern,
    nodes: pattern.nodes.toSpliced(gone, 1),
    edges: pattern.edges
      .filter(([, to]) => to !== gone)
      .flatMap(([from, to]) =>
        (from === gone ? producers : [from]).map((source): [number, number] => [moved(source), moved(to)]),
      ),
  };
}

/** The pattern with each choice of its optional nodes, longest first. */
export function formsOf(pattern: Pattern): Pattern[] {
  const forms = [pattern];
  // From the back, so that the positions still to come stay valid.
  for (let node = pattern.nodes.length - 1; node >= 0; node--) {
    if (pattern.nodes[node].optional) forms.push(...forms.map((form) => withoutNode(form, node)));
  }
  return forms.sort((a, b) => b.nodes.length - a.nodes.length);
}

/**
 * The nodes that are connected to the pattern's result, each after a neighbour. Producers come before consumers
 * wherever there is a choice, because an operator has few inputs but may have thousands of readers.
 */
export function searchOrder({ nodes, edges }: Pattern): number[] {
  const order = [nodes.findLastIndex((_, node) => edges.every(([from]) => from !== node))];
  for (;;) {
    const next =
      edges.find(([from, to]) => order.includes(to) && !order.includes(from))?.[0] ??
      edges.find(([from, to]) => order.includes(from) && !order.includes(to))?.[1];
    if (next === undefined) return order;
    order.push(next);
  }
}

function hasCycle({ edges }: Pattern): boolean {
  for (let left = edges; left.length > 0; ) {
    const fed = new Set(left.map(([, to]) => to));
    const rest = left.filter(([from]) => fed.has(from));
    if (rest.length === left.length) return true;
    left = rest;
  }
  return false;
}

const MAX_NODES = 64;
const MAX_EDGES = 256;
const MAX_OPTIONAL_NODES = 8;

/** Why a pattern cannot be matched, or null if it can. */
export function patternFault(pattern: Pattern): string | null {
  const optional = pattern.nodes.filter((node) => node.optional).length;
  if (pattern.nodes.length > MAX_NODES) return `has more than the limit of ${MAX_NODES} nodes`;
  if (pattern.edges.length > MAX_EDGES) return `has more than the limit of ${MAX_EDGES} edges`;
  if (optional > MAX_OPTIONAL_NODES) return `has more than the limit of ${MAX_OPTIONAL_NODES} optional nodes`;
  if (optional === pattern.nodes.length) return "needs a node that is not optional";
  if (hasCycle(pattern)) return "has edges that form a cycle";
  for (const form of formsOf(pattern)) {
    const reached = searchOrder(form);
    const apart = form.nodes.find((_, node) => !reached.includes(node));
    if (!apart) continue;
    const when = form === pattern ? "" : " when optional nodes are absent";
    return `has no edges that join "${apart.id}" to "${form.nodes[reached[0]].id}"${when}`;
  }
  return null;
}
