// Which step an event belongs to.

import { NONE } from "../../model/table.js";
import { busyKindsOf } from "../../rank/busy.js";
import { issuerOf, stepSlots } from "../../rank/device-steps.js";
import type { Facts } from "../../rank/facts.js";
import { stepFinder, stepsOf } from "../../rank/steps.js";
import { type Columns, integer, string, through } from "../table.js";

/** By index into `Steps.all`. */
export const stepColumns: Columns<Facts> = {
  step: integer("The step's number; NULL outside the steps", (facts) => {
    const { all } = facts.of(stepsOf);
    return (index) => all[index].number;
  }),
  kind: string("The step's kind, such as step, prefill or decode; NULL in warm-up", (facts) => {
    const { all } = facts.of(stepsOf);
    return (index) => all[index].kind;
  }),
  warmup: integer("1 in a warm-up step, 0 in a step that counts", (facts) => {
    const { all } = facts.of(stepsOf);
    return (index) => Number(all[index].warmup);
  }),
};

/** For rows with a time on the host. */
export function hostStepColumns(timesOf: (facts: Facts) => Float64Array): Columns<Facts> {
  return through(stepColumns, (facts) => {
    const [timesNs, stepAt] = [timesOf(facts), stepFinder(facts, "host")];
    return (row) => stepAt(timesNs[row]);
  });
}

/** Work belongs to the step that launched it. Without a recorded launch, its own time decides. */
export const deviceStepColumns = through(stepColumns, (facts) => {
  const { profile } = facts;
  const { all, source } = facts.of(stepsOf);
  const [onHost, onDevice] = [stepFinder(facts, "host"), stepFinder(facts, "device")];
  const [slots, busyKinds] = [stepSlots(facts, all), busyKindsOf(profile)];
  return (row) => {
    const issuer = issuerOf(profile, row);
    if (issuer === NONE || source === "none") return onDevice(profile.device.startNs[row]);
    return (busyKinds >> profile.device.kind[row]) & 1 ? slots[row] - 1 : onHost(profile.host.startNs[issuer]);
  };
});
