// The GPUs of one process share a host and wait for each other, so some facts of each are those of them all.
import { DeviceKind, isKernel } from "../model/events.js";
import { max, sum } from "../stats/descriptive.js";
import { Facts } from "./facts.js";

/** GPUs that take turns still overlap a little, as in the optimizer's step. */
const MOST_OVERLAP_SHARE = 0.1;

/** Of all the GPUs of the rank's process; null where it has only one. */
export function processFactsOf(facts: Facts): Facts | null {
  return facts.profile.process ? facts.ofHost(newProcessFacts) : null;
}

/**
 * The same, where the rank has the process's steps and is replayed in its graph. Ranks that work side by side and run
 * collectives have their own, which the job's replay joins.
 */
export function jointFactsOf(facts: Facts): Facts | null {
  const { source, device } = facts.profile;
  const process = processFactsOf(facts);
  if (!process || source.part === undefined || !device.kind.includes(DeviceKind.Communication)) return process;
  return process.of(takeTurns) ? process : null;
}

function newProcessFacts({ profile: { process } }: Facts): Facts | null {
  return process ? new Facts(process.profile) : null;
}

/** Of a process's facts: whether its GPUs hardly ever run kernels at the same time, as when each holds some of the layers. */
export function takeTurns({ profile: { gpus, device, streams } }: Facts): boolean {
  if (!gpus) return false;
  const places = streams.map((stream) => 1 + gpus.findIndex(({ number }) => number === stream.device));
  // The first entries are for all GPUs together.
  const busyNs = new Float64Array(1 + gpus.length);
  const untilNs = busyNs.map(() => -Infinity);
  function add(place: number, startNs: number, endNs: number): void {
    busyNs[place] += Math.max(0, endNs - Math.max(startNs, untilNs[place]));
    untilNs[place] = Math.max(untilNs[place], endNs);
  }
  for (let row = 0; row < device.length; row++) {
    if (!isKernel(device.kind[row])) continue;
    const endNs = device.startNs[row] + device.durationNs[row];
    add(0, device.startNs[row], endNs);
    add(places[device.stream[row]], device.startNs[row], endNs);
  }
  const [anyNs, ...eachNs] = busyNs;
  return sum(eachNs) - anyNs <= MOST_OVERLAP_SHARE * (sum(eachNs) - max(eachNs));
}
