import { groupBy } from "../model/collections.js";
import { type Notice, noticeOf, noticeText } from "../model/errors.js";
import { text } from "../model/text.js";

const MAX_NOTICES = 2000;
/** Up to this many files with one message are each named. */
const MAX_REPEATS = 3;

/** Says once what is said of many files. */
export function foldNotices(notices: Notice[], path: string): Notice[] {
  const folded = [...groupBy(notices, ({ message }) => message)].flatMap(([, same]) => {
    const [first] = same;
    const files = [...new Set(same.map(({ file }) => file))];
    if (files.length <= MAX_REPEATS) return files.map((file) => ({ ...first, file }));
    const { en, cn } = noticeText(first);
    const more = files.length - 1;
    return noticeOf(
      first.code,
      first.file,
      text(`${en} (The same for ${more} more files.)`, `${cn}（另有 ${more} 个文件相同。）`),
    );
  });
  if (folded.length <= MAX_NOTICES) return folded;
  const said = text(
    `${folded.length - MAX_NOTICES} more notices are not listed.`,
    `另有 ${folded.length - MAX_NOTICES} 条提示未列出。`,
  );
  return [...folded.slice(0, MAX_NOTICES), noticeOf("more-notices", path, said)];
}
