import { closeSync, constants, openSync, readSync } from "node:fs";
import { fields } from "./fields.ts";
import { Transcriber, type TranscriptFormat } from "./transcriber.ts";

const HEAD_BYTES = 512 * 1024;

function readHead(path: string): string {
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const head = Buffer.allocUnsafe(HEAD_BYTES);
    return head.toString("utf8", 0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

/** The size of a conversation's first request, if the start of its transcript can be read and tells. */
export function startingSize(format: TranscriptFormat, path: string): number | undefined {
  const transcriber = new Transcriber(format);
  try {
    for (const row of readHead(path).split("\n")) {
      transcriber.read(fields(JSON.parse(row.trim() || "{}")));
      if (transcriber.details.contextTokens) break;
    }
  } catch {
    // A file that is missing or half written only leaves the size to be estimated.
  }
  return transcriber.details.contextTokens;
}
