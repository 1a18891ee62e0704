// Takes off one wrapping after another, until a reader can have what is left.
import { createHash } from "node:crypto";
import { createReadStream, mkdirSync, mkdtempSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { addAbortSignal } from "node:stream";
import { fileError } from "../../io/files.js";
import { FileError } from "../../model/errors.js";
import { Candidate } from "../candidate.js";
import { wholeChunksOf } from "../chunks.js";
import { filesToExport, innermost } from "../recognise.js";
import { exportBeside } from "./exports.js";
import { type Input, STDIN } from "./input.js";
import { Unpacked } from "./unpacked.js";
import { isPipe, type Wrapping, wrappingOf } from "./wrapping.js";

/** A CI's zip of a tar of a compressed report has four. */
const MAX_WRAPPINGS = 4;
const STDIN_NAME = "stdin";

/** Returns a hash of what came through. */
async function savePipe(path: string, copy: string, unpacked: Unpacked): Promise<string> {
  const isStdin = path === STDIN || path === "/dev/stdin";
  if (isStdin && process.stdin.isTTY)
    throw new FileError(STDIN_NAME, "is a terminal; pipe a profile in, or name a file");
  const hash = createHash("sha256");
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for await (const chunk of addAbortSignal(unpacked.signal, isStdin ? process.stdin : createReadStream(path))) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await unpacked.save(copy, chunks()).catch((error) => Promise.reject(fileError(path, error)));
  return hash.digest("hex");
}

/** Returns the file or folder that was made; null if the tool for it is missing. */
async function takeOff(wrapping: Wrapping, path: string, folder: string, unpacked: Unpacked): Promise<string | null> {
  if (typeof wrapping === "object") return wrapping.run(path, folder, unpacked.signal);
  // Names tell ranks and formats, so the stand-in keeps its original's.
  const made = join(folder, basename(path).replace(/(?<=.)(\.tar)?\.(gz|zstd?|zip|tar|tgz|tzst)$/i, ""));
  if (wrapping === "compressed") await unpacked.save(made, wholeChunksOf(path), statSync(path).mtime);
  else {
    mkdirSync(made);
    const unpack = wrapping === "zip" ? (await import("./zip.js")).unpackZip : (await import("./tar.js")).unpackTar;
    await unpack(path, made, unpacked);
  }
  return made;
}

/** Points `input` at a stand-in within `parent`. */
export async function unwrap(input: Input, parent: string, signal: AbortSignal): Promise<void> {
  const newFolder = (): string => mkdtempSync(join(parent, "in-"));
  const name = input.path === STDIN ? STDIN_NAME : input.path;
  const unpacked = new Unpacked(name, signal);
  try {
    if (isPipe(input.path)) {
      const copy = join(newFolder(), basename(name));
      input.standIns.push({ path: copy, original: name });
      input.stamp = await savePipe(input.path, copy, unpacked);
      input.path = copy;
    }
    const stats = statSync(input.path);
    if (stats.isFile()) input.stamp ??= `${stats.size}-${Math.floor(stats.mtimeMs)}`;
    unpacked.packedBytes = stats.size;
    for (let count = 0; statSync(input.path).isFile(); count++) {
      const wrapping = wrappingOf(new Candidate(input.path));
      if (!wrapping) return;
      if (count === MAX_WRAPPINGS)
        throw new FileError(name, `is packed more than the limit of ${MAX_WRAPPINGS} times over`);
      const folder = newFolder();
      const made = await takeOff(wrapping, input.path, folder, unpacked).catch((error) => {
        // The fault may be in an entry, which is named as lying in the archive.
        for (const path of readdirSync(folder)) input.standIns.push({ path: join(folder, path), original: input.path });
        throw error;
      });
      if (!made) return;
      input.standIns.push({ path: made, original: input.path });
      input.path = statSync(made).isFile() ? made : innermost(made);
    }
    await exportBeside(input, filesToExport(input.path), newFolder, signal);
  } finally {
    unpacked.dispose();
  }
}
