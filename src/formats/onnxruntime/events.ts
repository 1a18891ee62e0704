// ONNX Runtime writes one JSON list of events, each as it ends, with times in microseconds.

import { cutShort, FileError, type Notice, noticeOf } from "../../model/errors.js";
import { text } from "../../model/text.js";
import { chunksNow } from "../chunks.js";
import { fieldsOf } from "../loose-json.js";
import { TraceFault } from "../trace/limits.js";
import { ValueStream } from "../trace/value-stream.js";
import { CLOSE_LIST } from "../trace/values.js";

export interface Event {
  category: unknown;
  name: string;
  thread: number;
  startNs: number;
  durationNs: number;
  args: Record<string, unknown>;
}

function eventOf(json: string): Event | null {
  try {
    const { cat, name, tid, ts, dur, args } = fieldsOf(JSON.parse(json));
    const [startNs, durationNs] = [ts, dur].map((time) => Math.round(Number(time ?? Number.NaN) * 1000));
    return { category: cat, name: String(name), thread: Number(tid) || 0, startNs, durationNs, args: fieldsOf(args) };
  } catch {
    // The runtime escapes nothing in the names that a model gives its nodes.
    return null;
  }
}

export function forEachEvent(file: string, notices: Notice[], visit: (event: Event) => void): void {
  const chunks = chunksNow(file);
  const values = new ValueStream(chunks);
  let invalid = 0;
  try {
    for (values.enter(); values.peek() !== CLOSE_LIST; ) {
      const json = values.take("utf8");
      const event = eventOf(json) ?? eventOf(json.replaceAll("\\", "\\\\"));
      if (event) visit(event);
      else invalid++;
    }
  } catch (error) {
    if (!(error instanceof TraceFault)) throw error;
    if (!values.isCutShort) throw new FileError(file, error.message);
    notices.push(cutShort(file, "events"));
  } finally {
    chunks.return(undefined);
  }
  if (invalid > 0) {
    const said = text(
      `${invalid} event(s) that are not valid JSON were left out.`,
      `已略去 ${invalid} 个不是合法 JSON 的事件。`,
    );
    notices.push(noticeOf("skipped-events", file, said));
  }
}
