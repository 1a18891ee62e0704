// Puts a page together as one file: markup, styles, script and data.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { renderToString } from "preact-render-to-string";
import { packageFile } from "../../io/package.js";
import { UsageError } from "../../model/errors.js";
import { sum } from "../../stats/descriptive.js";
import { App, languageTags, titleOf } from "./app.js";
import { dataOf } from "./data.js";
import type { ReportDocument } from "./document.js";
import { shrink } from "./shrink.js";

const MAX_BYTES = 10_000_000;
/** Unpacking more than this would keep the reader waiting. */
const MAX_DATA_LENGTH = 40_000_000;
/** Rows in a table, tried in turn until the file fits. */
const ROW_LIMITS = [200_000, 100_000, 50_000, 20_000, 5000, 1000, 100];

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath fill='%233a6fe0' d='M1 2h14v3H1zM1 6.5h9v3H1zM1 11h5v3H1z'/%3E%3C/svg%3E";

const built = (name: string): string => readFileSync(packageFile("dist", `report.browser.${name}`), "utf8");

/** The text before the data, and after it. */
function frameOf(document: ReportDocument): [head: string, tail: string] {
  const [scriptHash, styleHash] = ["js", "css"].map((type) => `'sha256-${built(`${type}.sha256`)}'`);
  const policy = `default-src 'none'; script-src ${scriptHash}; style-src ${styleHash}; img-src data:; base-uri 'none'; form-action 'none'`;
  const head = `<!doctype html>
<html lang="${languageTags[document.language]}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
${renderToString(<title>{titleOf(document, document.language)}</title>)}
<link rel="icon" href="${ICON}">
<style>${built("css")}</style>
</head>
<body>
<div id="report">${renderToString(<App document={document} />)}</div>
`;
  return [head, `\n<script>${built("js")}</script>\n</body>\n</html>\n`];
}

function plainData(json: string[]): string[] {
  return ['<script id="data" type="application/json">', ...json.map((part) => part.replaceAll("<", "\\u003c"))];
}

function packedData(json: string[]): string[] {
  return ['<script id="data" type="application/gzip">', gzipSync(json.join(""), { level: 2 }).toString("base64")];
}

/** The page, in parts. */
export function htmlFile(whole: ReportDocument): string[] {
  for (const limit of ROW_LIMITS) {
    const document = shrink(whole, limit);
    const json = dataOf(document);
    const length = sum(json.map((part) => part.length));
    if (length > MAX_DATA_LENGTH) continue;
    const [head, tail] = frameOf(document);
    // Compressing takes longer than all the other work, so it is left until nothing else fits.
    for (const data of length < MAX_BYTES ? [plainData, packedData] : [packedData]) {
      const parts = [head, ...data(json), "</script>", tail];
      if (sum(parts.map((part) => Buffer.byteLength(part))) <= MAX_BYTES) return parts;
    }
  }
  throw new UsageError("the result does not fit in an HTML report of 10 MB; use --json");
}
