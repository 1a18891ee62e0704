// Which kernels communicate, and which call each one serves. The same for every format.
import { collectiveSchema, DeviceKind } from "../model/events.js";
import { ruleTest, typeOrName } from "../model/kernel-class.js";
import { sortTable } from "../model/order.js";
import type { Profile } from "../model/profile.js";
import { lowerBound, NONE, rowsWhere } from "../model/table.js";

/** A collective is described on its host operator and, in newer files, again on its kernel. Keeps one row. */
function joinCollectives(profile: Profile): void {
  const { host, device, collectives } = profile;
  const described = rowsWhere(collectives.length, (row) => collectives.host[row] !== NONE);
  if (described.length === 0) return;
  described.sort((a, b) => collectives.host[a] - collectives.host[b]);
  const hostRows = described.map((row) => collectives.host[row]);
  const ownRow = new Map(
    rowsWhere(collectives.length, (row) => collectives.device[row] !== NONE).map((row) => [
      collectives.device[row],
      row,
    ]),
  );
  const repeated = new Set<number>();

  for (const kernel of rowsWhere(device.length, (row) => device.kind[row] === DeviceKind.Communication)) {
    const launch = device.launch[kernel];
    const after = lowerBound(hostRows, launch);
    const around = described.slice(Math.max(0, after - 8), after).findLast((row) => {
      const operator = collectives.host[row];
      return (
        host.thread[operator] === host.thread[launch] &&
        host.startNs[operator] + host.durationNs[operator] >= host.startNs[launch]
      );
    });
    if (around === undefined) continue;
    const own = ownRow.get(kernel);
    if (own !== undefined) {
      collectives.host[own] = collectives.host[around];
      repeated.add(around);
    } else if (collectives.device[around] === NONE) collectives.device[around] = kernel;
  }
  sortTable(
    collectiveSchema,
    collectives,
    Uint32Array.from(rowsWhere(collectives.length, (row) => !repeated.has(row))),
  );
}

/** A reader calls a kernel compute unless its format says otherwise; here the rules decide. Events must be sorted. */
export function findCommunication(profile: Profile): void {
  const { device, strings, kernelRules } = profile;
  const communicates = strings.memo(ruleTest(kernelRules, "class", "communication"));
  for (let row = 0; row < device.length; row++) {
    if (device.kind[row] === DeviceKind.Compute && communicates(typeOrName(profile, row)))
      device.kind[row] = DeviceKind.Communication;
  }
  joinCollectives(profile);
}
