// A fault in a file that the result can do without becomes a notice.

import { FileError, type Notice, noticeOf } from "../model/errors.js";
import { text } from "../model/text.js";

const PREFIX = "Left out: ";

/** Errors that are not about a file are thrown on. */
export function leftOut(error: unknown): Notice {
  if (!(error instanceof FileError)) throw error;
  const said = text(
    `${PREFIX}${error.line ? `row ${error.line}: ` : ""}${error.reason}`,
    `已略去：${error.line ? `第 ${error.line} 行：` : ""}${error.reason}`,
  );
  return noticeOf("left-out", error.file, said);
}

export function optionally<T>(notices: Notice[], read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    notices.push(leftOut(error));
    return undefined;
  }
}

/** The faults behind those of the notices that `leftOut` made. */
export function faultsAmong(notices: Notice[]): { file: string; reason: string }[] {
  return notices
    .filter(({ code }) => code === "left-out")
    .map(({ file, message }) => ({ file, reason: message.replace(PREFIX, "") }));
}

/** The error for when nothing is left: the first notice tells why, if there is one. */
export function nothingLeft([first]: Notice[], otherwise: FileError): FileError {
  return first ? new FileError(first.file, first.message.replace(PREFIX, "")) : otherwise;
}
