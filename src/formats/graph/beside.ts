import { dirname, resolve } from "node:path";
import { FileError, type Notice, noticeOf } from "../../model/errors.js";
import type { OperatorGraph } from "../../model/operator-graph.js";
import type { RankSource } from "../../model/profile.js";
import { text } from "../../model/text.js";
import { lastDump } from "./find.js";

/** The last dump under an Ascend profile's folder, or else right next to it. */
export function dumpBeside(source: RankSource, suffix: string): string | undefined {
  if (!source.format.startsWith("ascend")) return undefined;
  return (
    lastDump(source.path, (name) => name.endsWith(suffix)) ??
    lastDump(dirname(resolve(source.path)), (name) => name.startsWith("ge_proto_") && name.endsWith(suffix), 0)
  );
}

/** A dump that cannot be read is a notice. */
export async function readGraphBeside(
  source: RankSource,
  suffix: string,
  notices: Notice[],
): Promise<OperatorGraph | null> {
  const dump = dumpBeside(source, suffix);
  if (!dump) return null;
  const { readGraph } = await import("./file.js");
  try {
    return readGraph(dump);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    const where = error.line ? ` (line ${error.line})` : "";
    const said = text(
      `The graph dump was left out: ${error.reason}${where}.`,
      `已略去图文件：${error.reason}${where}。`,
    );
    notices.push(noticeOf("left-out", dump, said));
    return null;
  }
}
