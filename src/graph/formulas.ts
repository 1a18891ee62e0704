// Whether a match computes what its pattern is named for. Its operators are run on a few numbers, which tests their
// constants, the order of their operands and that they read the same input, however an exporter spells the formula.
import type { Operand, Operator, OperatorGraph } from "../model/operator-graph.js";
import type { Formula } from "../model/pattern.js";
import { mean } from "../stats/descriptive.js";

type Values = number[];

const each = (of: (a: number) => number) => (a: Values) => a.map(of);
const pairs = (of: (a: number, b: number) => number) => (a: Values, b: Values) => a.map((one, at) => of(one, b[at]));
const meanOf = (a: Values): Values => a.map(() => mean(a));
const sigmoid = (a: number): number => 1 / (1 + Math.exp(-a));
/** Within 0.0004. */
const erf = (a: number): number => Math.tanh(1.12838 * a + 0.10091 * a ** 3);

const SPELLINGS: [types: string, run: (a: Values, b: Values) => Values][] = [
  ["add adds", pairs((a, b) => a + b)],
  ["sub", pairs((a, b) => a - b)],
  ["mul muls", pairs((a, b) => a * b)],
  ["div realdiv", pairs((a, b) => a / b)],
  ["pow", pairs((a, b) => a ** b)],
  ["square", each((a) => a * a)],
  ["sqrt", each(Math.sqrt)],
  ["rsqrt", each((a) => 1 / Math.sqrt(a))],
  ["reciprocal", each((a) => 1 / a)],
  ["erf", each(erf)],
  ["tanh", each(Math.tanh)],
  ["sigmoid", each(sigmoid)],
  ["reducemean reducemeand", meanOf],
  ["cast", (a) => a],
];
const ARITHMETIC = new Map(SPELLINGS.flatMap(([types, run]) => types.split(" ").map((type) => [type, run] as const)));

/** These hand on the value of their first operand. */
const COPYING = /^(const|constant|identity|cast|castlike|reshape|squeeze|unsqueeze|expand|broadcastto|transdata)$/i;
/** A constant lies behind no more operators than this. */
const DEEPEST = 4;

const NEAR_ZERO = [-2.5, -1.5, -0.5, 1, 2, 3];
/** So large that a norm's epsilon makes no difference. */
const LARGE = NEAR_ZERO.map((a) => 1000 * a);
/** Allows for constants of 16 bits, and for those typed with few digits. */
const TOLERANCE = 0.005;

function byRms(a: Values): Values {
  const rms = Math.sqrt(mean(a.map((one) => one * one)));
  return a.map((one) => one / rms);
}

const FORMULAS: Record<Formula, [input: Values, run: (a: Values) => Values]> = {
  gelu: [NEAR_ZERO, each((a) => 0.5 * a * (1 + erf(a / Math.SQRT2)))],
  silu: [NEAR_ZERO, each((a) => a * sigmoid(a))],
  "layer-norm": [LARGE, (a) => byRms(a.map((one) => one - mean(a)))],
  "rms-norm": [LARGE, byRms],
};

/** The number behind an operand that a `Constant` makes, or a cast of one. Null if it is worked out from constants. */
function resolved(graph: OperatorGraph, operand: Operand, depth = 0): Operand {
  const maker = typeof operand === "string" && depth < DEEPEST ? graph.node(operand) : undefined;
  if (!maker?.operands?.length) return operand;
  if (COPYING.test(maker.type)) {
    const source = resolved(graph, maker.operands[0], depth + 1);
    return typeof source === "string" ? operand : source;
  }
  return maker.operands.some((own) => typeof resolved(graph, own, depth + 1) === "string") ? operand : null;
}

interface Operation {
  name: string;
  run(a: Values, b: Values): Values;
  operands: (string | number)[];
}

/** Undefined for an operator that is no arithmetic, and null where the graph does not say what it reads. */
function operationOf(
  graph: OperatorGraph,
  { name, type, operands: stated = [] }: Operator,
): Operation | null | undefined {
  const run = ARITHMETIC.get(type.toLowerCase());
  if (!run) return undefined;
  const operands = stated.slice(0, run.length).map((operand) => resolved(graph, operand));
  return operands.length < run.length || operands.includes(null)
    ? null
    : { name, run, operands: operands as Operation["operands"] };
}

/** What some operations read from outside. */
function inputsOf(operations: Operation[]): string[] {
  const isInput = (operand: Operand): operand is string =>
    typeof operand === "string" && operations.every(({ name }) => name !== operand);
  return [...new Set(operations.flatMap(({ operands }) => operands.filter(isInput)))];
}

/** Every value that follows from one input. */
function evaluated(operations: Operation[], source: string, input: Values): Map<string, Values> {
  const known = new Map([[source, input]]);
  for (let size = 0; size < known.size; ) {
    size = known.size;
    for (const { name, run, operands } of operations) {
      if (known.has(name)) continue;
      const values = operands.map((own) => (typeof own === "number" ? input.map(() => own) : known.get(own)));
      if (!values.includes(undefined)) known.set(name, run(...(values as [Values, Values])));
    }
  }
  return known;
}

/** Whether one of the operators gives the formula of some input, or the graph does not hold enough to tell. */
export function mayCompute(graph: OperatorGraph, operators: Operator[], formula: Formula): boolean {
  const stated = operators.map((operator) => operationOf(graph, operator));
  if (stated.includes(null)) return true;
  const own = stated.flatMap((operation) => operation ?? []);
  // The formula may begin just outside, with a cast or with the first product of `x * x * x`.
  const before = inputsOf(own).flatMap((name) => {
    const maker = graph.node(name);
    return (maker && operationOf(graph, maker)) ?? [];
  });
  const [input, run] = FORMULAS[formula];
  const wanted = run(input);
  return [...new Set([...inputsOf(own), ...inputsOf(before)])].some((source) => {
    const known = evaluated([...before, ...own], source, input);
    return own.some(({ name }) => known.get(name)?.every((value, at) => Math.abs(value - wanted[at]) <= TOLERANCE));
  });
}
