import { type Text, text } from "./text.js";

/** A fault in how whyslow was called. The message is written for the user; the command exits 2. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** A file that cannot be read or written. The message names it and the cause. */
export class FileError extends UsageError {
  override name = "FileError";

  constructor(
    readonly file: string,
    readonly reason: string,
    readonly line?: number,
  ) {
    super(`${file}${line === undefined ? "" : `:${line}`}: ${reason}`);
  }
}

export type NoticeCode =
  /** The file ends before the recording does. */
  | "cut-short"
  /** The device's work was not recorded for part of the time. */
  | "lost-records"
  /** A fault in the file was mended, and nothing is missing. */
  | "repaired"
  /** Single events or rows could not be used. */
  | "skipped-events"
  /** Hardware counters that cannot be true were left out. */
  | "impossible-counters"
  /** A file could not be read. */
  | "left-out"
  /** The path holds recordings besides those that were read. */
  | "other-recordings"
  /** A server's front end, or the capture of its graphs: neither is a rank's run. */
  | "not-a-run"
  /** The recording has less detail than it could have. */
  | "coarse-recording"
  /** The devices of one process are shown as ranks. */
  | "several-devices"
  | "missing-ranks"
  | "unknown-rank"
  | "no-steps"
  /** The sides of a comparison run passes with other numbers of tokens. */
  | "other-load"
  /** The first steps count in no verdict. */
  | "warm-up"
  /** A benchmark or a program did not run to its end. */
  | "run-failed"
  /** Something that was asked for could not be timed or judged. */
  | "not-measured"
  /** A check or an analysis met a fault in whyslow, and is left out. */
  | "internal-error"
  | "baseline-kept"
  | "unused-budget"
  | "more-notices"
  /** Stored before notices had codes. */
  | "other";

/** Something that was repaired, left out or cut off while a file was read. */
export interface Notice {
  /**
   * For programs to branch on. A release may add codes.
   * @asType string
   */
  code: NoticeCode;
  file: string;
  message: string;
  /** The message in Chinese. It is absent where the message only quotes another program or an older release. */
  messageCn?: string;
}

export function noticeText({ message, messageCn }: Notice): Text {
  return text(message, messageCn ?? message);
}

/** A notice after the name of its file. */
export function noticeLine(notice: Notice): Text {
  const { en, cn } = noticeText(notice);
  return text(`${notice.file}: ${en}`, `${notice.file}：${cn}`);
}

/** A plain string is a quote, which has no translation. */
export function noticeOf(code: NoticeCode, file: string, said: Text | string): Notice {
  return typeof said === "string"
    ? { code, file, message: said }
    : { code, file, message: said.en, messageCn: said.cn };
}

export function cutShort(file: string, items: "events" | "records"): Notice {
  const said = text(`The file is cut short; its whole ${items} were read.`, "文件被截断；已读取其中完整的记录。");
  return noticeOf("cut-short", file, said);
}

/** Called during long work with the share done so far, from 0 to 1. */
export type OnProgress = (done: number) => void;
