import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { type Fields, fields } from "./fields.ts";

export const TAIL_BYTES = 512 * 1024;

/**
 * The last row near the end of a JSON Lines transcript that matches every one of `marks`. It supplies what a
 * host leaves out of its hooks, so a file that is missing or half written is no error.
 */
export function lastRow(path: unknown, ...marks: (string | RegExp)[]): Fields {
  try {
    const rows = readTail(String(path)).split("\n");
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
