// The one reader of whyslow's own files. They may come from anyone, so each is held against its published schema.
import { createRequire } from "node:module";
import type { ErrorObject, ValidateFunction } from "ajv";
import { FileError } from "../model/errors.js";
import { type StoredKind, schemaPath, storedVersions } from "../model/stored.js";
import { upgrade } from "../stored/upgrade.js";
import { packageFile } from "./package.js";
import { readJson } from "./text.js";

const MAX_DEPTH = 32;

/** A file from a later whyslow, which must be neither read nor replaced. */
export class NewerVersionError extends FileError {}

export interface StoredFormat<T extends { kind: StoredKind }> {
  kind: T["kind"];
  /** For messages: "digest". */
  name: string;
  /** What is wrong beyond the schema's reach, such as an index past its list. */
  faultOf?(stored: T): string | undefined;
}

/** The build compiles each schema, which takes longer than checking a hundred digests. */
function validatorOf(schema: string): ValidateFunction {
  return createRequire(import.meta.url)(packageFile("dist", schema.replace(/\.json$/, ".cjs")));
}

/** Each branch of a union has a complaint. The one that got furthest is about the branch that was meant. */
function describe(errors: ErrorObject[]): string {
  const depth = ({ instancePath, keyword }: ErrorObject): number =>
    instancePath.split("/").length - (keyword === "const" ? 2 : 0);
  const { instancePath, message } = errors.reduce((best, error) => (depth(error) > depth(best) ? error : best));
  return `${instancePath.slice(1, 200).replaceAll("/", ".") || "it"} ${message}`;
}

function nestsWithin(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  const items = Array.isArray(value) ? value : Object.values(value);
  return depth > 0 && items.every((item) => nestsWithin(item, depth - 1));
}

/** Returns what was parsed from `path`, in the current version and with any fields that this version does not know, or throws a `FileError`. */
export function checkStored<T extends { kind: StoredKind }>(path: string, value: unknown, format: StoredFormat<T>): T {
  const { kind, schemaVersion } = (value ?? {}) as { kind?: unknown; schemaVersion?: unknown };
  const invalid = (fault: string): FileError => new FileError(path, `is not a valid ${format.name}: ${fault}`);
  if (kind !== format.kind) throw invalid(`its kind is not "${format.kind}"`);
  if (typeof schemaVersion !== "number" || !Number.isInteger(schemaVersion) || schemaVersion < 1) {
    throw invalid("it has no schemaVersion from 1 up");
  }
  const known = storedVersions[format.kind];
  if (schemaVersion > known) {
    const reason = `is of version ${schemaVersion} of the ${kind} format, but this whyslow reads up to ${known}`;
    throw new NewerVersionError(path, `${reason}; upgrade whyslow`);
  }
  if (!nestsWithin(value, MAX_DEPTH)) {
    throw new FileError(path, `is nested deeper than the limit of ${MAX_DEPTH} levels`);
  }
  const validate = validatorOf(schemaPath(format.kind, schemaVersion));
  if (!validate(value)) throw invalid(describe(validate.errors ?? []));
  const current = upgrade(value as object, format.kind, schemaVersion, known) as T;
  const fault = format.faultOf?.(current);
  if (fault) throw invalid(fault);
  return current;
}

export function readStored<T extends { kind: StoredKind }>(path: string, format: StoredFormat<T>): T {
  return checkStored(path, readJson(path), format);
}
