// The page's script: brings the markup that is already there to life.

import { hydrate } from "preact";
import { App } from "./app.js";
import { documentIn, type PageData } from "./data.js";

function start(data: PageData): void {
  hydrate(<App document={documentIn(data)} />, document.getElementById("report") as HTMLElement);
}

const { type, text } = document.getElementById("data") as HTMLScriptElement;
if (type === "application/json") start(JSON.parse(text));
else {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json().then(start);
}
