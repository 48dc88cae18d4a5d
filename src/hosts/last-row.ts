import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { type Fields, fields } from "./fields.ts";

export const TAIL_BYTES = 512 * 1024;

/**
 * The last row near the end of a JSON Lines transcript that matches every one of `marks`. It supplies what a
 * host leaves out of its hooks, so a file that is missing or half written is no error.
 */
export function lastRow(path: unknown, ...marks: (string | RegExp)[]): Fields {
  return lastRowWithin(TAIL_BYTES, path, marks);
}

/** As `lastRow`, for a row that a long turn may have left far behind. */
export function lastRowFarBack(path: unknown, mark: string): Fields {
  for (let bytes = TAIL_BYTES; bytes <= 64 * TAIL_BYTES; bytes *= 8) {
    const row = lastRowWithin(bytes, path, [mark]);
    if (Object.keys(row).length > 0) return row;
  }
  return {};
}

function lastRowWithin(bytes: number, path: unknown, marks: (string | RegExp)[]): Fields {
  try {
    const rows = readTail(String(path), bytes).split("\n");
    const found = rows.findLast((row) =>
      marks.every((mark) => (typeof mark === "string" ? row.includes(mark) : mark.test(row))),
    );
    return fields(JSON.parse(found ?? "{}"));
  } catch {
    return {};
  }
}

export function readTail(path: string, bytes = TAIL_BYTES): string {
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { size } = fstatSync(file);
    const tail = Buffer.allocUnsafe(Math.min(size, bytes));
    return tail.toString("utf8", 0, readSync(file, tail, 0, tail.length, size - tail.length));
  } finally {
    closeSync(file);
  }
}
