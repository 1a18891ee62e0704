#!/usr/bin/env node
// Runs the bundled command from bytecode: compiling it costs more than reading a small profile.
import { createRequire } from "node:module";
import { tuneEngine } from "./engine.js";

const require = createRequire(import.meta.url);
// Importing a built-in module would first evaluate all of its lazy parts.
const { existsSync, readFileSync } = require("node:fs") as typeof import("node:fs");
const { Script } = require("node:vm") as typeof import("node:vm");

const filename = `${import.meta.dirname}/command.cjs`;
const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}.bin`;

/** The build's bytecode suits only the Node that made it. From 22.8, any other keeps its own after the first run. */
function loadCommand(): (load: NodeJS.Require, meta: ImportMeta) => void {
  if (existsSync(bytecode)) {
    return new Script(readFileSync(filename, "latin1"), {
      filename,
      cachedData: readFileSync(bytecode),
    }).runInThisContext();
  }
  (require("node:module") as { enableCompileCache?(): unknown }).enableCompileCache?.();
  return require(filename);
}

// Not within the bundle: the build runs that to store its bytecode, which V8 accepts only under unchanged flags.
tuneEngine();
loadCommand()(require, import.meta);
