// The names of vendors and frameworks become roles here, once, so that the analysis knows none of them.
import type { Profile } from "../model/profile.js";
import { accelerators } from "./accelerators.js";
import { ascend, ascendDevice } from "./ascend.js";
import { type DeviceDialect, type Dialect, HostRole, type HostRoleName } from "./dialect.js";
import { gpu, gpuDevice } from "./gpu.js";
import { jax } from "./jax.js";
import { python } from "./python.js";
import { pytorch } from "./pytorch.js";

/** The first pattern that fits a name gives its role. */
const dialects: Dialect[] = [pytorch, jax, python, gpu, ascend, accelerators];

export function deviceDialectOf({ meta }: Profile): DeviceDialect {
  return meta.vendor === "ascend" ? ascendDevice : gpuDevice;
}

/** Tells the `HostRole` of a name: of a runtime call, or of any other host event. */
export function roleFinder(ofCalls: boolean): (name: string) => number {
  const patterns = dialects.flatMap(({ names, calls }) =>
    Object.entries({ ...names }).concat(ofCalls ? Object.entries({ ...calls }) : []),
  );
  // Most names have no role, and one test tells.
  const any = new RegExp(patterns.map(([, { source }]) => source).join("|"));
  return (name) => {
    const found = any.test(name) && patterns.find(([, pattern]) => pattern.test(name));
    return found ? HostRole[found[0] as HostRoleName] : HostRole.None;
  };
}
