import type { Dialect } from "./dialect.js";

/** Meta's MTIA, and Intel's XPU with its Unified Runtime and Level Zero. */
export const accelerators: Dialect = {
  calls: {
    Launch: /^runFunction\b|^urEnqueueKernelLaunch/,
    Drain: /^(synchronizeStream|urQueueFinish|zeCommand(ListHost|Queue)Synchronize)$/,
    EventWait: /^(urEventWait|zeEventHostSynchronize)$/,
  },
};
