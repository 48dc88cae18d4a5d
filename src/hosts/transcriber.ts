import type { Abilities, AgentReport, ConversationDetails, Signal } from "../core/agent.ts";
import { Refusal } from "../core/errors.ts";
import { type Fields, text } from "./fields.ts";
import { ownWords } from "./own-words.ts";

/** How to read one host's JSON Lines transcript. */
export interface TranscriptFormat {
  host: string;
  title: string;
  /** What the host can do in a terminal. */
  abilities: Partial<Abilities>;
  /** The folders, within the host's own, below which it keeps this project's transcripts and perhaps others. */
  foldersOf(hostFolder: string, project: string): string[];
  recognises(row: Fields): boolean;
  /** Most rows are bookkeeping, and say nothing. It throws a `Refusal` for a row that should, and cannot be read. */
  read(row: Fields, transcriber: Transcriber): void;
}

export interface TimedReport {
  at: number;
  report: AgentReport;
}

export interface OpenCall {
  tool: string;
  input: unknown;
}

type Prompt = Omit<Extract<Signal, { type: "prompt" }>, "type">;

const MOST_OPEN_CALLS = 1000;
/** Milliseconds. Nobody interrupts and prompts again as fast. */
const ONE_MESSAGE_WITHIN = 1000;

/** Turns what a format finds in the rows into the reports that the host's adapter would have sent. */
export class Transcriber {
  session = "transcript";
  /** Rules need a project, even if the rows that name it are missing. */
  cwd = "/project";
  readonly details: ConversationDetails = {};
  readonly #format: TranscriptFormat;
  readonly #calls = new Map<string, OpenCall>();
  #reports: TimedReport[] = [];
  #at: number | undefined;
  #identity: string | undefined;
  #running = false;
  #cue: Prompt | undefined;
  /** The latest prompt, until the model speaks. */
  #unanswered: { at: number; words: string } | undefined;
  #lastWord: TimedReport | undefined;

  constructor(format: TranscriptFormat) {
    this.#format = format;
  }

  read(row: Fields): TimedReport[] {
    const at = Date.parse(text(row.timestamp) ?? "");
    if (at > 0) this.#at = at;
    this.#format.read(row, this);
    return this.#reports.splice(0);
  }

  /** The file has ended. */
  finish(): TimedReport[] {
    this.settle();
    return this.#reports.splice(0);
  }

  /** A turn is under way, and waits for no tool: a prompt now would join it. */
  get isBetweenSteps(): boolean {
    return this.#running && !this.#lastWord && this.#calls.size === 0;
  }

  get isRunning(): boolean {
    return this.#running;
  }

  /** One message can take several rows: the editor's text in one, the person's words or a picture in the next. */
  prompt(prompt: Prompt): void {
    const words = ownWords(prompt.text);
    const opened = this.#running ? this.#unanswered : undefined;
    const isSameMessage = opened !== undefined && Math.abs((this.#at ?? 0) - opened.at) <= ONE_MESSAGE_WITHIN;
    if (isSameMessage && (words === "" || words === opened.words)) return;
    if (words === "" && prompt.text !== "") this.cue(prompt);
    else this.#open(isSameMessage ? { ...prompt, steers: true } : prompt);
  }

  #open(prompt: Prompt): void {
    this.settle();
    const report = this.#timed({ type: "prompt", ...prompt });
    this.#reports.push(report);
    if (!prompt.steers) this.#calls.clear();
    this.#running = true;
    this.#cue = undefined;
    this.#unanswered = { at: report.at, words: ownWords(prompt.text) };
  }

  /** Something that may or may not have started a turn. It is a prompt if the model answers it. */
  cue(prompt: Prompt): void {
    this.settle();
    if (!this.#running) this.#cue = prompt;
  }

  /** The model has spoken, so what it said before was not its last word. */
  working(): void {
    this.#lastWord = undefined;
    if (this.#cue) this.#open(this.#cue);
    this.#unanswered = undefined;
    this.#running = true;
  }

  /** The turn ends here, unless the model goes on. */
  lastWord(reply: string | undefined, failed: boolean): void {
    this.#unanswered = undefined;
    this.#lastWord = this.#timed({ type: "stop", reply, failed });
  }

  /** The model has not gone on. */
  settle(): void {
    if (!this.#lastWord) return;
    this.#reports.push(this.#lastWord);
    this.abandon();
  }

  interrupt(): void {
    this.#reports.push(this.#timed({ type: "interrupt" }));
    this.abandon();
  }

  /** Forgets the turn. If no end was reported, the engine infers one. */
  abandon(): void {
    this.#running = false;
    this.#lastWord = undefined;
    this.#calls.clear();
  }

  toolStarted(id: unknown, name: unknown, input: unknown): void {
    const [call, tool] = [text(id), text(name)];
    if (!call || !tool) throw new Refusal("its tool call has no id or no name");
    if (this.#calls.size < MOST_OPEN_CALLS) this.#calls.set(call, { tool, input });
  }

  /** A result whose call is unknown, or has finished already, is passed over. */
  toolFinished(id: unknown, signalOf: (call: OpenCall) => Signal | undefined): void {
    const call = this.#calls.get(String(id));
    const signal = call && signalOf(call);
    this.#calls.delete(String(id));
    if (signal?.type === "tool.finished") this.#reports.push(this.#timed({ ...signal, takesContext: true }));
  }

  /** Where the transcript does not say why, a compaction within a turn was the host's own idea. */
  compacted(trigger?: "manual" | "auto"): void {
    this.settle();
    this.#reports.push(this.#timed({ type: "compacting", trigger: trigger ?? (this.#running ? "auto" : "manual") }));
    this.details.contextTokens = undefined;
    this.#reports.push(this.#timed({ type: "compacted", takesContext: true }));
  }

  #timed(signal: Signal): TimedReport {
    if (this.#at === undefined) throw new Refusal("it has no timestamp");
    // A resumed or forked conversation keeps its earlier rows under their earlier id.
    this.#identity ??= this.session;
    const { host, abilities } = this.#format;
    const details = { ...this.details };
    return { at: this.#at, report: { host, session: this.#identity, cwd: this.cwd, abilities, details, signal } };
  }
}

/** The content of a row's message: a string or a list of blocks. */
export function contentOf({ content }: Fields): unknown {
  if (typeof content !== "string" && !Array.isArray(content)) throw new Refusal("its message has no content");
  return content;
}
