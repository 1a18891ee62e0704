import { noticeOf } from "../../model/errors.js";
import type { Profile } from "../../model/profile.js";
import { text } from "../../model/text.js";

/**
 * Tests whether a row's device is another than the one being read. With no device chosen all rows count, and a
 * second device in them is a notice.
 */
export function otherDeviceTest({ source, notices }: Profile, file: string): (device: number) => boolean {
  const chosen = Number(source.part);
  const message =
    "The file holds several devices, which are counted as one. Name its PROF_* folder to have them apart.";
  let first = Number.NaN;
  return (device) => {
    if (Number.isNaN(device) || device === first) return false;
    if (source.part !== undefined) return device !== chosen;
    if (!Number.isNaN(first) && !notices.some((notice) => notice.message === message)) {
      const said = text(message, "该文件包含多个设备，已合并计算。指定其 PROF_* 目录即可分开。");
      notices.push(noticeOf("other-recordings", file, said));
    }
    first = device;
    return false;
  };
}
