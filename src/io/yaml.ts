import { type Document, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { ZodType } from "zod";
import { FileError } from "../model/errors.js";
import { readText } from "./text.js";

const MAX_YAML_BYTES = 4 * 2 ** 20;

export interface YamlFile {
  value: unknown;
  /** An error at the line of the value that `keys` lead to, or of its nearest parent. */
  errorAt(keys: readonly PropertyKey[], reason: string): FileError;
  /** The value, if it fits the schema; else throws, naming the line. */
  as<T>(schema: ZodType<T>): T;
}

/** Where a map repeats a key. The library's own check compares each key with all before it, for minutes in a large file. */
function repeatedKeyOffset(document: Document): number | undefined {
  let offset: number | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      const keys = items.map(({ key }) => key).filter(isScalar);
      offset = keys.find(({ value }) => seen.size === seen.add(value).size)?.range?.[0];
      return offset === undefined ? undefined : visit.BREAK;
    },
  });
  return offset;
}

export function readYaml(path: string): YamlFile {
  const lineCounter = new LineCounter();
  const document = parseDocument(readText(path, MAX_YAML_BYTES), {
    lineCounter,
    prettyErrors: false,
    merge: true,
    uniqueKeys: false,
  });
  const [fault] = document.errors;
  if (fault) throw new FileError(path, fault.message, lineCounter.linePos(fault.pos[0]).line);
  const repeated = repeatedKeyOffset(document);
  if (repeated !== undefined) throw new FileError(path, "Map keys must be unique", lineCounter.linePos(repeated).line);

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: 1000 });
  } catch (error) {
    throw new FileError(path, (error as Error).message);
  }

  function errorAt(keys: readonly PropertyKey[], reason: string): FileError {
    const node = document.getIn(keys, true);
    if (isNode(node) && node.range) return new FileError(path, reason, lineCounter.linePos(node.range[0]).line);
    return keys.length > 0 ? errorAt(keys.slice(0, -1), reason) : new FileError(path, reason, 1);
  }

  function as<T>(schema: ZodType<T>): T {
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    const key = issue.path.findLast((part) => typeof part === "string");
    throw errorAt(issue.path, key ? `${key}: ${issue.message}` : issue.message);
  }

  return { value, errorAt, as };
}
