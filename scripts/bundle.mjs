// Bundles the libraries in: one file loads several times faster than a tree of them.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Ajv } from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";
import { build } from "esbuild";
import { parse } from "yaml";
import { noticesFor } from "./notices.mjs";

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const sources = readdirSync("src", { recursive: true });
const shared = { outdir: "dist", bundle: true, metafile: true, logLevel: "warning" };
const nativeDeflate = {
  name: "native-deflate",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^fflate$/ }, ({ importer }) =>
      importer.includes("write-excel-file") ? { path: resolve("scripts/native-deflate.mjs") } : undefined,
    ),
};
/** Heavy, and of no use to most runs. One whose ES module is imported by its default export cannot be among them. */
const RARE_PACKAGES = ["zod", "yaml", "execa", "graphology", "jstat", "@dagrejs/dagre"];
const libraryName = (path) => `${path.replace(/\W+/g, "")}.library`;
/** Keeps those and each `*.library.ts` out of the command's script, whose whole text is read at every start. */
const librariesApart = {
  name: "libraries-apart",
  setup({ onResolve }) {
    const apart = (name) => ({ path: `./${name}.cjs`, external: true });
    onResolve({ filter: /\.library\.js$/ }, ({ path }) => apart(basename(path, ".js")));
    onResolve({ filter: new RegExp(`^(${RARE_PACKAGES.join("|")})$`) }, ({ path }) => apart(libraryName(path)));
  },
};
/** Turns a JSON schema into the code that checks a value against it. */
const validators = {
  name: "validators",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.v\d+\.json$/ }, ({ path }) => {
      const ajv = new Ajv({
        meta: false,
        validateSchema: false,
        strict: false,
        inlineRefs: false,
        code: { optimize: false, source: true },
      });
      return { contents: standaloneCode(ajv, ajv.compile(JSON.parse(readFileSync(path, "utf8")))) };
    }),
};
const forNode = {
  ...shared,
  platform: "node",
  target: "node20.19",
  // piscina asks for the native module only to lower its threads' priority.
  external: [...Object.keys(dependencies), "@napi-rs/nice"],
  plugins: [nativeDeflate],
};

/** Each `name.<role>.ts` under `src` becomes `dist/name.<role>.js`. */
function entries(role) {
  const files = sources.filter((file) => new RegExp(`\\.${role}\\.(tsx?|css)$`).test(file));
  return files.map((file) => ({ in: join("src", file), out: basename(file).replace(/\.\w+$/, "") }));
}

/** The shipped rules, parsed, so that a run need not load the YAML parser. */
function storeRules() {
  mkdirSync("dist/rules");
  for (const name of readdirSync("rules")) {
    const source = readFileSync(join("rules", name), "utf8");
    writeFileSync(`dist/rules/${name}.json`, JSON.stringify({ source, value: parse(source, { merge: true }) }));
  }
}

/** For the page's security policy. Loading Node's cryptography would take a run longer than drawing the page. */
function storeHash(path) {
  writeFileSync(`${path}.sha256`, createHash("sha256").update(readFileSync(path)).digest("base64"));
}

/** esbuild escapes all but regular expressions, where an escape means the same. Text of one byte a character needs no decoding, and half the memory. */
function makeAscii(path) {
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(path, readFileSync(path, "utf8").replace(/[\u0080-\uffff]/g, escaped));
}

rmSync("dist", { recursive: true, force: true });
const bundles = await Promise.all([
  build({
    ...forNode,
    // piscina starts its threads from the `worker.js` beside its own code.
    entryPoints: [
      { in: "src/index.ts", out: "index" },
      { in: "node_modules/piscina/dist/worker.js", out: "worker" },
      ...entries("worker"),
    ],
    define: { __dirname: "import.meta.dirname" },
    format: "esm",
    splitting: true,
    // Bundled CommonJS libraries still require Node's own modules.
    banner: {
      js: 'import { createRequire as __require_of } from "node:module"; const require = __require_of(import.meta.url);',
    },
  }),
  build({ ...forNode, entryPoints: { cli: "src/cli/start.ts" }, format: "esm" }),
  build({
    ...forNode,
    entryPoints: { command: "src/cli/main.ts" },
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    minifyWhitespace: true,
    plugins: [nativeDeflate, librariesApart],
    supported: { "dynamic-import": false },
    // One function, which is both the script's value and the module's export.
    banner: { js: '(typeof module === "object" ? module : {}).exports = (require, __meta) => { "use strict";' },
    footer: { js: "}" },
    define: { "import.meta": "__meta", __dirname: "__meta.dirname" },
    // The ES module build of yargs breaks its help in the middle of words.
    alias: { yargs: "./node_modules/yargs/yargs.cjs" },
  }),
  build({
    ...forNode,
    entryPoints: [...entries("library"), ...RARE_PACKAGES.map((path) => ({ in: path, out: libraryName(path) }))],
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    minify: true,
  }),
  build({
    ...forNode,
    entryPoints: ["schemas/*.json"],
    outdir: "dist/schemas",
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    minifyWhitespace: true,
    plugins: [validators],
  }),
  build({ ...shared, entryPoints: entries("browser"), minify: true, target: "es2022" }),
]);
chmodSync("dist/cli.js", 0o755);
makeAscii("dist/command.cjs");
storeRules();
for (const type of ["js", "css"]) storeHash(`dist/report.browser.${type}`);
writeFileSync(
  "dist/THIRD-PARTY-NOTICES.txt",
  noticesFor(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);
execFileSync(process.execPath, ["scripts/store-bytecode.mjs"], { stdio: "pipe", env: {} });
