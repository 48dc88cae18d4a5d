import { createReadStream, statSync } from "node:fs";
import { Refusal } from "../core/errors.ts";
import { isTable } from "../core/validation.ts";
import type { Fields } from "../hosts/fields.ts";
import { hosts } from "../hosts/index.ts";
import { type TimedReport, Transcriber } from "../hosts/transcriber.ts";
import { type Line, LONGEST_LINE_MB, linesOf } from "./lines.ts";

export interface UnreadableRows {
  count: number;
  first: { line: number; reason: string }[];
}

const FORMATS = hosts.flatMap(({ transcript }) => transcript ?? []);
/** A transcript may open with bookkeeping, but not with more than this. */
const MOST_UNRECOGNISED = 1000;
const MOST_LISTED = 20;

/** One transcript file, read once, as a stream of reports. */
export class Transcript {
  readonly path: string;
  /** Zero for a pipe. */
  readonly size: number;
  readonly unreadable: UnreadableRows = { count: 0, first: [] };
  rows = 0;
  #transcriber: Transcriber | undefined;

  constructor(path: string) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || stats.isDirectory()) throw new Refusal(`${path} is ${stats ? "a folder" : "not there"}.`);
    this.path = path;
    this.size = stats.size;
  }

  /** Refuses a file that is no known host's transcript. */
  async *reports(onProgress?: (bytes: number) => void): AsyncGenerator<TimedReport> {
    const stream = createReadStream(this.path);
    for await (const line of linesOf(stream)) {
      onProgress?.(stream.bytesRead);
      if (line.text?.trim() === "") continue;
      this.rows++;
      yield* this.#read(line);
      if (!this.#transcriber && this.rows >= MOST_UNRECOGNISED) break;
    }
    if (!this.#transcriber) {
      const titles = new Intl.ListFormat("en", { type: "disjunction" }).format(FORMATS.map(({ title }) => title));
      throw new Refusal(
        this.rows === 0
          ? `${this.path} is empty.`
          : `${this.path} is not a transcript of ${titles} (JSON Lines, UTF-8).`,
      );
    }
    yield* this.#transcriber.finish();
  }

  #read({ number, text }: Line): TimedReport[] {
    try {
      const row = rowOf(text);
      const format = this.#transcriber ? undefined : FORMATS.find(({ recognises }) => recognises(row));
      if (format) this.#transcriber = new Transcriber(format);
      return this.#transcriber?.read(row) ?? [];
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof SyntaxError)) throw error;
      const reason = error instanceof Refusal ? error.message : "it is not valid JSON";
      if (this.unreadable.count++ < MOST_LISTED) this.unreadable.first.push({ line: number, reason });
      return [];
    }
  }
}

function rowOf(text: string | undefined): Fields {
  if (text === undefined) throw new Refusal(`it is over the limit of ${LONGEST_LINE_MB} MB`);
  const row: unknown = JSON.parse(text);
  if (!isTable(row) || typeof row.type !== "string") throw new Refusal("it is not an object with a type");
  return row;
}
