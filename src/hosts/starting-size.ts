import { readStart } from "../system/files.ts";
import { fields } from "./fields.ts";
import { Transcriber, type TranscriptFormat } from "./transcriber.ts";

const HEAD_BYTES = 512 * 1024;

/** The size of a conversation's first request, if the start of its transcript can be read and tells. */
export function startingSize(format: TranscriptFormat, path: string): number | undefined {
  const transcriber = new Transcriber(format);
  try {
    for (const row of readStart(path, HEAD_BYTES).toString().split("\n")) {
      transcriber.read(fields(JSON.parse(row.trim() || "{}")));
      if (transcriber.details.contextTokens) break;
    }
  } catch {
    // A file that is missing or half written only leaves the size to be estimated.
  }
  return transcriber.details.contextTokens;
}
