import { UsageError } from "../model/errors.js";
import { formatNumber } from "../model/format.js";
import type { OperatorGraph } from "../model/operator-graph.js";
import { formsOf, type Match, type Obstacle, type Pattern, patternFault } from "../model/pattern.js";
import { detourFinder } from "./detours.js";
import { forEachEmbedding } from "./embeddings.js";
import { mayCompute } from "./formulas.js";
import { type GraphIndex, indexGraph } from "./graph-index.js";

const MAX_MATCHES = 1_000_000;
/** Candidates that one pattern may try: far more than any needs, short of a combinatorial explosion. */
const maxTries = (nodeCount: number): number => 20_000_000 + 1000 * nodeCount;

interface Placement {
  nodes: number[];
  obstacle: Obstacle | null;
}

function obstacleOf({ operators, consumers }: GraphIndex, nodes: readonly number[], inner: number[]): Obstacle | null {
  const { scope } = operators[nodes[0]];
  if (nodes.some((node) => operators[node].scope !== scope)) return "spans-graphs";
  for (const slot of inner) {
    const node = nodes[slot];
    if (operators[node].isOutput) return "inner-value-used-elsewhere";
    for (let i = consumers.starts[node]; i < consumers.starts[node + 1]; i++) {
      if (!nodes.includes(consumers.nodes[i])) return "inner-value-used-elsewhere";
    }
  }
  return null;
}

/** One pattern's matches. A set of nodes counts once, and not at all inside a longer match that is as fusible. */
function placementsOf(graph: OperatorGraph, index: GraphIndex, pattern: Pattern, room: number): Placement[] {
  const placements: Placement[] = [];
  const byNode: (Placement[] | undefined)[] = new Array(index.operators.length);
  let triesLeft = maxTries(index.operators.length);

  function spend(tries: number): void {
    triesLeft -= tries;
    if (triesLeft >= 0 && placements.length <= room) return;
    throw new UsageError(
      `pattern "${pattern.name}" fits this graph in too many ways (at most ${formatNumber(MAX_MATCHES)} matches are listed); make it more specific`,
    );
  }

  function holdersOf(nodes: readonly number[]): Placement[] {
    let fewest: Placement[] | undefined;
    for (const node of nodes) {
      const others = byNode[node];
      if (!others) return [];
      if (!fewest || others.length < fewest.length) fewest = others;
    }
    spend(fewest?.length ?? 0);
    return (fewest ?? []).filter((other) => nodes.every((node) => other.nodes.includes(node)));
  }

  function add(nodes: readonly number[], obstacle: Obstacle | null): void {
    const holders = holdersOf(nodes);
    if (holders.some((other) => obstacle || !other.obstacle)) return;
    const { computes } = pattern;
    if (
      computes &&
      !mayCompute(
        graph,
        nodes.map((node) => index.operators[node]),
        computes,
      )
    )
      return;
    const placement = { nodes: [...nodes], obstacle };
    // The same nodes in other roles, which only this way can be fused.
    const twin = holders.find((other) => other.nodes.length === nodes.length);
    if (twin) {
      Object.assign(twin, placement);
      return;
    }
    placements.push(placement);
    for (const node of nodes) {
      const others = byNode[node];
      if (others) others.push(placement);
      else byNode[node] = [placement];
    }
  }

  const hasDetour = detourFinder(index, spend);
  for (const form of formsOf(pattern)) {
    const inner = [...new Set(form.edges.map(([from]) => from))];
    // Only a result may be read outside, and a lone result comes after all the other nodes.
    const hasSeveralResults = form.nodes.length - inner.length > 1;
    const found = (nodes: readonly number[]): void =>
      add(
        nodes,
        obstacleOf(index, nodes, inner) ??
          (hasSeveralResults && hasDetour(nodes) ? "inner-value-used-elsewhere" : null),
      );
    forEachEmbedding(index, form, found, spend);
  }
  return placements.sort((a, b) => a.nodes[0] - b.nodes[0]);
}

/** Every match of every pattern, in the order of the patterns and then of the graph. Matches may share nodes. */
export function findMatches(graph: OperatorGraph, patterns: readonly Pattern[]): Match[] {
  const index = indexGraph(graph);
  const matches: Match[] = [];
  for (const pattern of patterns) {
    const fault = patternFault(pattern);
    if (fault) throw new UsageError(`pattern "${pattern.name}" ${fault}`);
    for (const { nodes, obstacle } of placementsOf(graph, index, pattern, MAX_MATCHES - matches.length)) {
      matches.push({ pattern: pattern.name, nodes: nodes.map((node) => index.operators[node].name), obstacle });
    }
  }
  return matches;
}

/** The matches to act on: without an obstacle, and each node in at most one. Greater `worth` wins, then the earlier. */
export function chooseDisjoint<T extends Match>(matches: readonly T[], worth: (match: T) => number): T[] {
  const taken = new Set<string>();
  return matches
    .filter((match) => !match.obstacle && worth(match) > 0)
    .sort((a, b) => worth(b) - worth(a))
    .filter(({ nodes }) => {
      if (nodes.some((name) => taken.has(name))) return false;
      for (const name of nodes) taken.add(name);
      return true;
    });
}
