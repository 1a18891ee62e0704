// Finds the user's rule files, and tells by its outer shape which kind each one is.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { onFile } from "../io/files.js";
import { packageFile } from "../io/package.js";
import type { YamlFile } from "../io/yaml.js";
import { FileError } from "../model/errors.js";

export type RuleKind = "affinity" | "aicpu" | "environment" | "fusion" | "devices" | "kernels" | "engines";

export interface RuleFile extends YamlFile {
  path: string;
  kind: RuleKind;
}

/** The keys that give a kind away: at the top of the file, or in the items of a list. */
const marks: Record<RuleKind, { top: string[]; item: string[] }> = {
  affinity: { top: ["affinity"], item: ["operator_rules"] },
  aicpu: { top: ["aicpu"], item: [] },
  environment: { top: ["environment"], item: [] },
  fusion: { top: ["graphfusion", "ubfusion"], item: ["chain", "nodes"] },
  devices: { top: ["devices"], item: [] },
  kernels: { top: ["kernels"], item: [] },
  engines: { top: ["engines"], item: [] },
};

function keysOf(value: unknown): string[] {
  return value !== null && typeof value === "object" ? Object.keys(value).map((key) => key.toLowerCase()) : [];
}

function kindOf({ value, errorAt }: YamlFile): RuleKind {
  const place = Array.isArray(value) ? "item" : "top";
  const keys = new Set(Array.isArray(value) ? value.flatMap(keysOf) : keysOf(value));
  const kinds = (Object.keys(marks) as RuleKind[]).filter((kind) => marks[kind][place].some((key) => keys.has(key)));
  if (kinds.length === 1) return kinds[0];
  throw errorAt(
    [],
    kinds.length > 1
      ? `holds ${kinds.join(" and ")} rules; give each kind a file of its own`
      : "is not a rule file: expected `affinity:`, `aicpu:`, `environment:`, `devices:`, `kernels:`, `engines:`, or a list of fusion patterns with `chain` or `nodes`",
  );
}

function filesAt(path: string): string[] {
  if (!onFile(path, () => statSync(path)).isDirectory()) return [path];
  const names = onFile(path, () => readdirSync(path)).filter((name) => /^[^.].*\.ya?ml$/i.test(name));
  if (names.length === 0) throw new FileError(path, "holds no .yaml or .yml rule file");
  return names.sort().map((name) => join(path, name));
}

export async function readRuleFile(path: string): Promise<RuleFile> {
  const { readYaml } = await import("../io/yaml.js");
  const file = readYaml(path);
  return { ...file, path, kind: kindOf(file) };
}

/** The files at `paths`, in order; only those of `kind`, if given. The caller checks them against its schema. */
export async function userRuleFiles(paths: readonly string[], kind?: RuleKind): Promise<RuleFile[]> {
  const files = await Promise.all([...new Set(paths.flatMap(filesAt))].map(readRuleFile));
  return files.filter((file) => kind === undefined || file.kind === kind);
}

/** A file of `rules/`. Tests hold these to their schemas, so a run need not load the validator for them. */
export function builtInRuleFile(name: string): Promise<RuleFile> {
  return readRuleFile(packageFile("rules", name));
}

/** The content of such a file. The build has parsed it, which spares a run the YAML parser unless it was edited since. */
export async function builtInRules(name: string): Promise<unknown> {
  const parsed = JSON.parse(readFileSync(packageFile("dist", "rules", `${name}.json`), "utf8"));
  return parsed.source === readFileSync(packageFile("rules", name), "utf8")
    ? parsed.value
    : (await builtInRuleFile(name)).value;
}
