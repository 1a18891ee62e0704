import type { OnProgress } from "../model/errors.js";
import type { Profile } from "../model/profile.js";

export interface ReadOptions {
  /** How many threads one rank's reader may keep busy. By default, the machine's cores. */
  threads?: number;
  /** The user's rule files or folders, whose `kernels` rules add to the built-in ones. */
  rulePaths?: string[];
  onProgress?: OnProgress;
  /** Given to all reads of one file's parts. The reader keeps in it what they have in common. */
  common?: { value?: unknown; process?: Profile };
}
