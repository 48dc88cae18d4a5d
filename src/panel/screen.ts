import { once } from "node:events";
import { writeSync } from "node:fs";
import { emitKeypressEvents, type Interface, type Key } from "node:readline";
import { printable } from "../core/text.ts";

/** The alternate screen, no cursor, no wrapping, and pastes in brackets. */
const TAKE = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const GIVE_BACK = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";
/** How long a lone Esc waits to become the start of another key. */
const ESCAPE_WAIT = 30;

export interface ScreenListener {
  key(key: Key): void;
  paste(text: string): void;
  resized(): void;
}

/**
 * The terminal, while the panel has it. It paints frames itself, because ink's own full-screen mode erases the
 * scrollback and draws nothing when `CI` is set.
 */
export class Screen {
  #isTaken = false;
  #pasted: string | undefined;

  constructor(listener: ScreenListener) {
    emitKeypressEvents(process.stdin, { escapeCodeTimeout: ESCAPE_WAIT } as unknown as Interface);
    process.stdin.on("keypress", (_, key: Key) => this.#isTaken && this.#read(key, listener));
    process.stdout.on("resize", () => listener.resized());
    process.on("exit", () => this.giveBack());
  }

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  take(): void {
    this.#isTaken = true;
    process.stdin.setRawMode(true).resume();
    process.stdout.write(TAKE);
  }

  giveBack(): void {
    if (!this.#isTaken) return;
    this.#isTaken = false;
    writeSync(process.stdout.fd, GIVE_BACK);
    process.stdin.setRawMode(false).pause();
  }

  paint(lines: string[]): void {
    if (this.#isTaken) process.stdout.write(lines.map((line, row) => `\x1b[${row + 1};1H\x1b[2K${line}`).join(""));
  }

  /** Lends the terminal to a program. If that resolves with a note, its output stays in sight until a key is pressed. */
  async lend(work: () => Promise<string | undefined>): Promise<void> {
    this.giveBack();
    try {
      const note = await work();
      if (note === undefined) return;
      process.stdin.setRawMode(true).resume();
      process.stdout.write(`\r\n${printable(note)} Press a key to return to the panel.\r\n`);
      await once(process.stdin, "keypress");
    } finally {
      this.take();
    }
  }

  /** Ctrl-Z. It returns when the shell continues the job. */
  suspend(): void {
    this.giveBack();
    process.kill(0, "SIGTSTP");
    this.take();
  }

  /** A paste is text, never keys: its line breaks choose nothing and its letters dismiss nothing. */
  #read(key: Key, listener: ScreenListener): void {
    if (key.name === "paste-start") this.#pasted = "";
    else if (this.#pasted === undefined) listener.key(key);
    else if (key.name !== "paste-end") this.#pasted += key.sequence ?? "";
    else {
      listener.paste(this.#pasted);
      this.#pasted = undefined;
    }
  }
}
