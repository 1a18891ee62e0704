// A server's folder holds more than ranks: the front end's trace, graph captures, and a file for each stage.

import { basename, dirname } from "node:path";
import { CAPTURE_FILE, FRONT_END_FILE, STAGE_FILE } from "../dialects/engines.js";
import { groupBy } from "../model/collections.js";
import { type Notice, noticeOf } from "../model/errors.js";
import type { RankSource } from "../model/profile.js";
import { text } from "../model/text.js";

/** Makes one source of each rank's stages, and leaves out what is no rank unless there is nothing else. */
export function serverRanks(found: RankSource[], notices: Notice[]): RankSource[] {
  const isNamed = (pattern: RegExp, { format, path }: RankSource): boolean =>
    format === "kineto" && pattern.test(basename(path));
  const workers = found.filter((source) => !isNamed(FRONT_END_FILE, source) && !isNamed(CAPTURE_FILE, source));
  if (workers.length === 0) return found;
  for (const { path } of found.filter((source) => isNamed(FRONT_END_FILE, source))) {
    const said = text(
      "Left out: it is the server's front end, which runs no model.",
      "已略去：这是服务的前端，不运行模型。",
    );
    notices.push(noticeOf("other-recordings", path, said));
  }
  const recordingOf = (source: RankSource): unknown => {
    const stem = source.part === undefined && STAGE_FILE.exec(basename(source.path));
    return stem ? [dirname(source.path), stem[1], stem[3]].join("\0") : source;
  };
  return [...groupBy(workers, recordingOf).values()].map((stages) =>
    // Prefills come first.
    stages.length === 1
      ? stages[0]
      : {
          ...stages[0],
          files: stages
            .map(({ path }) => path)
            .sort()
            .reverse(),
        },
  );
}
