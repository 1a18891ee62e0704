// The code behind a host event.

import { type Code, frameCode, rangeCode } from "../dialects/python.js";
import { HostKind } from "../model/events.js";
import type { Facts } from "./facts.js";

export function frameCodeOf({ profile }: Facts, frame: string): Code {
  return frameCode(frame, profile.source.format === "xplane");
}

function codeFinderOf(facts: Facts): (row: number) => Code {
  const { host, strings } = facts.profile;
  const ofFrame = strings.memo((name) => frameCodeOf(facts, name));
  const ofRange = strings.memo(rangeCode);
  const ofOther = strings.memo((name): Code => ({ name, location: null, origin: "framework" }));
  return (row) => {
    const kind = host.kind[row];
    return (kind === HostKind.Python ? ofFrame : kind === HostKind.Annotation ? ofRange : ofOther)(host.name[row]);
  };
}

export function codeOf(facts: Facts, row: number): Code {
  return facts.whole.of(codeFinderOf)(row);
}
