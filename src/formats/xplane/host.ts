// The host's threads, which all devices of a file share.

import { HostKind, hostSchema } from "../../model/events.js";
import { sortTable, startOrder } from "../../model/order.js";
import type { RankSource } from "../../model/profile.js";
import { DraftBuilder } from "../draft-builder.js";
import { IdIndex } from "../id-index.js";
import { Clock } from "./clock.js";
import type { Event, Plane } from "./planes.js";

export interface Host {
  /** Its host events are sorted. */
  builder: DraftBuilder;
  /** The host row of each correlation id. */
  launches: IdIndex;
  originNs: bigint | undefined;
}

function hostKind({ type: { name }, stats }: Event): number {
  if (name.startsWith("$")) return HostKind.Python;
  if (stats.has("correlation_id")) return HostKind.Runtime;
  if (stats.has("step_num")) return HostKind.Step;
  return stats.has("hlo_op") ? HostKind.Operator : HostKind.Annotation;
}

export function readHost(source: RankSource, plane: Plane | undefined): Host {
  const eventCount = plane?.lines.reduce((count, line) => count + line.eventCount, 0) ?? 0;
  const [builder, clock] = [new DraftBuilder(source, "cpu", 2 * eventCount), new Clock()];
  const { strings } = builder.profile;
  // Frames are spelt `$file.py:12 name`; everywhere else they are `file.py(12): name`.
  const frameOf = strings.memo((name) => strings.intern(name.slice(1).replace(/^(\S+):(\d+) /, "$1($2): ")));
  const calls = { ids: [] as number[], rows: [] as number[] };
  for (const line of plane?.lines ?? []) {
    clock.forEach(plane as Plane, line, (event, startNs, durationNs) => {
      const kind = hostKind(event);
      const id = strings.intern(kind === HostKind.Step ? `step ${event.stats.get("step_num")}` : event.type.name);
      const thread = builder.thread(line.id, line.name || line.id);
      // The operator's own range lies on another line than its launches, so each launch gets one around it.
      const operator = kind === HostKind.Runtime && event.stats.get("hlo_op");
      if (operator) builder.addHost(startNs, durationNs, HostKind.Operator, strings.intern(`${operator}`), thread);
      const row = builder.addHost(startNs, durationNs, kind, kind === HostKind.Python ? frameOf(id) : id, thread);
      if (kind !== HostKind.Runtime) return;
      calls.ids.push(Number(event.stats.get("correlation_id")));
      calls.rows.push(row);
    });
  }
  const [events, rows] = [builder.host.build(), Int32Array.from(calls.rows)];
  sortTable(hostSchema, events, startOrder(events.startNs, events.durationNs), [rows]);
  const launches = new IdIndex();
  for (let at = 0; at < rows.length; at++) launches.set(calls.ids[at], rows[at]);
  return { builder, launches, originNs: clock.originNs };
}
