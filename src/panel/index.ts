import type { Key } from "node:readline";
import { Client } from "../client/index.ts";
import { followView, reportInput, type View } from "../client/stream.ts";
import { formatRelative, SECOND } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import { Dialog, type Outcome, type Work } from "./dialog.ts";
import { drawFrame, type FrameLine, MARGINS } from "./frame.tsx";
import { type Cell, type Item, linesOf, wrapped } from "./lines.ts";
import { List } from "./list.ts";
import { Screen } from "./screen.ts";
import { dismiss, interrupt, open, snooze, tell, toggle, why } from "./verbs.ts";

const HINTS = "enter open · s snooze · d dismiss · x toggle · w why · tab section · q quit";
const AGENT_HINTS = "enter open · t tell · i interrupt · tab section · q quit";
const VERBS: Record<string, (item: Item, screen: Screen) => Promise<Outcome>> = {
  ...{ return: open, enter: open },
  ...{ s: snooze, d: dismiss, x: toggle, w: why, t: tell, i: interrupt },
};
/** Keeps "5m ago" true. */
const REDRAW_EVERY = 5 * SECOND;
const REPORT_KEYS_EVERY = 10_000;
const SLOW_AFTER = 400;
const MOST_MESSAGE_LINES = 3;

class Panel {
  readonly #screen: Screen;
  readonly #list = new List();
  readonly #quit: () => void;
  #view: View | { lost: string } = { lost: "Connecting…" };
  #dialog: Dialog | undefined;
  #message: Cell | undefined;
  #isDrawDue = false;
  #keyReportedAt = 0;
  /** The dialogs with a choice under way, which take no other until it ends. */
  readonly #busy = new Set<Dialog>();

  constructor(quit: () => void) {
    this.#quit = quit;
    this.#screen = new Screen({
      key: (key) => {
        this.#press(key);
        this.#drawSoon();
      },
      paste: (text) => {
        this.#dialog?.paste(text);
        this.#drawSoon();
      },
      resized: () => this.show(),
    });
    this.#screen.take();
  }

  show(view = this.#view): void {
    this.#view = view;
    this.#list.set("lost" in view ? [] : linesOf(view, this.#screen.columns - MARGINS, Date.now()));
    this.#drawSoon();
  }

  #press(key: Key): void {
    const { name = "", ctrl, shift, meta } = key;
    this.#message = undefined;
    if (Date.now() - this.#keyReportedAt > REPORT_KEYS_EVERY) {
      this.#keyReportedAt = Date.now();
      void reportInput();
    }
    if (ctrl && name === "c") this.#quit();
    else if (ctrl && name === "z") this.#screen.suspend();
    else if (this.#dialog) this.#pressInDialog(this.#dialog, key);
    else if (name === "tab") this.#list.jump(shift ? -1 : 1);
    else if (!ctrl && !meta) this.#pressInList(shift ? name.toUpperCase() : name);
  }

  #pressInList(name: string): void {
    const page = Math.max(1, Math.floor(this.#screen.rows / 2));
    const moves: Record<string, number> = {
      ...{ j: 1, down: 1, pagedown: page, G: Infinity, end: Infinity },
      ...{ k: -1, up: -1, pageup: -page, g: -Infinity, home: -Infinity },
    };
    const [steps, verb, item] = [moves[name], VERBS[name], this.#list.selected];
    if (name === "q") this.#quit();
    else if (steps) this.#list.move(steps);
    else if (verb && item) {
      this.#list.hold();
      void this.#run(() => verb(item, this.#screen));
    }
  }

  #pressInDialog(dialog: Dialog, key: Key): void {
    const next = dialog.press(key);
    if (next === "close") this.#dialog = undefined;
    else if (next && !this.#busy.has(dialog)) void this.#run(next);
  }

  /** A dialog whose choice fails stays open, with whatever was typed in it. */
  async #run(work: Work): Promise<void> {
    const dialog = this.#dialog;
    if (dialog) this.#busy.add(dialog);
    const slow = setTimeout(() => this.#say({ text: "Working…", tone: "dim" }), SLOW_AFTER);
    try {
      const outcome = await work();
      if (this.#dialog === dialog) this.#dialog = outcome instanceof Dialog ? outcome : undefined;
      this.#say(typeof outcome === "string" ? { text: outcome } : undefined);
    } catch (error) {
      this.#say({ text: messageOf(error), tone: "bad" });
    }
    clearTimeout(slow);
    if (dialog) this.#busy.delete(dialog);
  }

  #say(message: Cell | undefined): void {
    this.#message = message;
    this.show();
  }

  /** A run of keys costs one frame. */
  #drawSoon(): void {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    setImmediate(() => {
      this.#isDrawDue = false;
      this.#screen.paint(drawFrame(this.#frame().slice(0, this.#screen.rows), this.#screen.columns));
    });
  }

  #frame(): FrameLine[] {
    const width = this.#screen.columns - MARGINS;
    const said = wrapped(this.#message?.text.slice(0, width * MOST_MESSAGE_LINES) ?? "", width);
    const message = said.slice(0, MOST_MESSAGE_LINES).map((text) => ({ cells: [{ ...this.#message, text }] }));
    const height = Math.max(1, this.#screen.rows - message.length - 3);
    const { lines, above, below } = this.#body(width, height);
    const more = (arrow: string, count: number): Cell => ({
      text: count ? ` ${arrow} ${count} more` : "",
      tone: "dim",
    });
    return [
      { cells: [{ text: "Tactful  ", tone: "bold" }, ...this.#banner()] },
      { cells: [], aside: more("↑", above) },
      ...Array.from({ length: height }, (_, row) => lines[row] ?? { cells: [] }),
      ...message.map((line, row) => (row === 0 && !this.#message ? { ...line, aside: more("↓", below) } : line)),
      { cells: [{ text: this.#dialog?.hints ?? (this.#list.selected?.agent ? AGENT_HINTS : HINTS), tone: "dim" }] },
    ];
  }

  #body(width: number, height: number): { lines: FrameLine[]; above: number; below: number } {
    if (this.#dialog) {
      const { lines, selected } = this.#dialog.layout(width, height);
      return { lines: lines.map((line) => ({ ...line, selected: line === selected })), above: 0, below: 0 };
    }
    const { lines, ...hidden } = this.#list.window(height);
    const { selected } = this.#list;
    return { lines: lines.map((line) => ({ ...line, selected: selected && line.item === selected })), ...hidden };
  }

  #banner(): Cell[] {
    const view = this.#view;
    if ("lost" in view) return [{ text: view.lost, tone: "busy" }];
    if (!view.enabled) return [{ text: "It is off. `tactful enable` turns it on.", tone: "bad" }];
    const ends = view.focusUntil ? `ends ${formatRelative(view.focusUntil, Date.now())}` : "until `tactful unfocus`";
    return view.focused ? [{ text: `Focus mode: on (${ends})`, tone: "focus" }] : [];
  }
}

/** Has the terminal until the person quits, and then ends the process. */
export async function runPanel(): Promise<void> {
  const panel = new Panel(() => process.exit());
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));
  setInterval(() => panel.show(), REDRAW_EVERY).unref();
  panel.show();
  for await (const view of followView(new Client({ cwd: process.cwd() }))) panel.show(view);
}
