import { lowerBound, rowsWhere } from "../model/table.js";
import { issueTimesOf } from "./device-steps.js";
import { type Edit, keepsByName } from "./edit.js";
import type { Facts } from "./facts.js";
import { stepsOf } from "./steps.js";

/** The device rows of an earlier step that are still queued when the steps after warm-up begin. */
function queuedRowsOf(facts: Facts): number[] {
  const { startNs, durationNs } = facts.profile.device;
  const [first] = facts.of(stepsOf).steady;
  const issuedNs = facts.whole.of(issueTimesOf);
  return rowsWhere(
    lowerBound(startNs, first.device.startNs),
    (row) => issuedNs[row] < first.startNs && startNs[row] + durationNs[row] > first.startNs,
  );
}

/** The device rows, as a range, that run in the first step after warm-up ahead of all its own. No step that counts launched them. */
export function earlierRowsOf(facts: Facts): [from: number, to: number] {
  const { startNs, durationNs } = facts.profile.device;
  const [{ window, device }] = facts.whole.of(stepsOf).steady;
  const [first, to] = [lowerBound(startNs, window.startNs), lowerBound(startNs, device.startNs)];
  if (window.startNs >= device.startNs) return [to, to];
  return [startNs[first - 1] + durationNs[first - 1] > window.startNs ? first - 1 : first, to];
}

/**
 * A check cannot see whose work was queued before the recording, but its fix would shorten that too, and a lone step
 * may spend much of its time waiting for it. So each such event shrinks as those of its name do in the first step.
 */
export function withEarlierWork<E extends Edit>(facts: Facts, edit: E): E {
  const rows = edit.device?.length ? facts.of(queuedRowsOf) : [];
  if (rows.length === 0) return edit;
  const [{ device: window }] = facts.of(stepsOf).steady;
  const keepOf = keepsByName(facts.profile, edit.device, window);
  const keep = rows.map((row) => keepOf(facts.profile.device.name[row]));
  return { ...edit, device: [...(edit.device ?? []), { rows, keep }] };
}
