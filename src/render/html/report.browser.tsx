// The page's script: brings the markup that is already there to life.
import { hydrate } from "preact";
import type { Timeline } from "../../model/timeline.js";
import { App } from "./app.js";
import type { ReportDocument } from "./document.js";

function start([data, ...timelines]: [ReportDocument, ...(Timeline | null)[]]): void {
  if (data.kind === "advisor") for (const [at, detail] of data.details.entries()) detail.timeline = timelines[at];
  hydrate(<App document={data} />, document.getElementById("report") as HTMLElement);
}

const { type, text } = document.getElementById("data") as HTMLScriptElement;
if (type === "application/json") start(JSON.parse(text));
else {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
  new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json().then(start);
}
