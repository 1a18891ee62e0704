import { maskOf, rowsLabelled } from "../model/columns.js";
import { DeviceKind } from "../model/events.js";
import type { Facts } from "./facts.js";

/** The driver sends a copy up to this size along with the command, so pinning does nothing for it. */
const SMALL_BYTES = 64 * 1024;
/** Stands in for the size where that is not recorded. */
const SMALL_NS = 20_000;

/** The copies to or from pageable memory that are large enough for it to matter. */
export function pageableRowsOf({ profile: { device, strings } }: Facts): number[] {
  const isPageable = strings.memo((name) => name.includes("Pageable"));
  const isLarge = (row: number): boolean =>
    device.bytes[row] > 0 ? device.bytes[row] > SMALL_BYTES : device.durationNs[row] > SMALL_NS;
  return rowsLabelled(device.kind, maskOf(DeviceKind.Copy)).filter(
    (row) => isPageable(device.name[row]) && isLarge(row),
  );
}
