import { createInterface, type Interface, type Key } from "node:readline";
import { PassThrough } from "node:stream";
import { widthOf } from "../system/columns.ts";
import { type Line, wrapped } from "./lines.ts";

/** What comes of a key: a line for the footer, or a dialog. */
export type Outcome = string | Dialog | undefined;
export type Work = () => Outcome | Promise<Outcome>;

export interface Choice {
  label: string;
  run: Work;
}

export interface Question {
  asks: string;
  submit(text: string): Promise<Outcome>;
}

/** Takes the place of the list: some text and, below it, choices or a line to type. */
export class Dialog {
  readonly #title: string;
  readonly #text: string;
  readonly #choices: Choice[];
  readonly #field: (Question & { editor: Interface }) | undefined;
  #index = 0;
  #top = 0;
  #page = 1;

  constructor(title: string, text: string, below: Choice[] | Question = []) {
    this.#title = title;
    this.#text = text;
    this.#choices = Array.isArray(below) ? below : [];
    // Node's own line editor, with no terminal behind it, supplies the usual editing keys.
    this.#field = Array.isArray(below)
      ? undefined
      : { ...below, editor: createInterface({ input: new PassThrough(), terminal: true }) };
  }

  get hints(): string {
    if (this.#field) return "enter send · esc back";
    return this.#choices.length > 0 ? "↑↓ move · enter or a number choose · esc back" : "↑↓ scroll · esc back";
  }

  paste(text: string): void {
    this.#field?.editor.write(text.replace(/\p{Cc}+/gu, " "));
  }

  /** Gives what the key sets off: a function to run, or the end of the dialog. */
  press(key: Key): Work | "close" | undefined {
    const { name, sequence = "" } = key;
    if (name === "escape") return "close";
    if (name === "pageup" || name === "pagedown") this.#top += name === "pageup" ? -this.#page : this.#page;
    else if (this.#field) return this.#edit(this.#field, key);
    else if (sequence === "q") return "close";
    else if (name === "return" || name === "enter") return this.#choices[this.#index]?.run ?? "close";
    else if (/^[1-9]$/.test(sequence)) return this.#choices[Number(sequence) - 1]?.run;

    const step = { down: 1, j: 1, up: -1, k: -1 }[name ?? ""] ?? 0;
    if (this.#choices.length === 0) this.#top += step;
    else this.#index = (this.#index + step + this.#choices.length) % this.#choices.length;
    return undefined;
  }

  /** `selected` is the line of the choice under the cursor. */
  layout(width: number, height: number): { lines: Line[]; selected?: Line } {
    const choices = this.#choices.map(({ label }, index): Line => {
      return { cells: [{ text: index < 9 ? `  ${index + 1}` : "", tone: "dim", width: 5 }, { text: label }] };
    });
    const most = Math.max(1, height - 4);
    const from = Math.max(0, this.#index + 1 - most);
    const below = this.#field ? this.#fieldLines(this.#field, width) : choices.slice(from, from + most);
    const text = wrapped(this.#text, width - 2);
    this.#page = Math.max(1, height - below.length - 2);
    this.#top = Math.max(0, Math.min(this.#top, text.length - this.#page));
    const shown = text.slice(this.#top, this.#top + this.#page);
    const rest = text.length - this.#top - shown.length;
    const lines: Line[] = [
      { cells: [{ text: this.#title, tone: "heading" }] },
      ...shown.map((line) => ({ cells: [{ text: `  ${line}` }] })),
      { cells: rest > 0 ? [{ text: `  ↓ ${rest} more (page down)`, tone: "dim" }] : [] },
      ...below,
    ];
    return { lines: lines.slice(-height), selected: choices[this.#index] };
  }

  #edit({ editor, submit }: Question & { editor: Interface }, key: Key): Work | undefined {
    if (key.name === "return" || key.name === "enter")
      return editor.line.trim() ? () => submit(editor.line) : undefined;
    // On an empty line, Ctrl-D would close the editor.
    if (!(key.ctrl && key.name === "d" && editor.line === "")) editor.write(key.sequence ?? "", key);
    return undefined;
  }

  /** Shows as much before the cursor as fits. */
  #fieldLines({ asks, editor: { line, cursor } }: Question & { editor: Interface }, width: number): Line[] {
    const before = [...line.slice(0, cursor)].slice(-width);
    while (before.length > 0 && widthOf(before.join("")) > width - 8) before.shift();
    const cells = [
      { text: `  > ${before.join("")}` },
      { text: "▏", tone: "focus" },
      { text: line.slice(cursor) },
    ] as const;
    return [{ cells: [{ text: `  ${asks}`, tone: "bold" }] }, { cells: [...cells] }];
  }
}
