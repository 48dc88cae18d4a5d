import { setTimeout as delay } from "node:timers/promises";
import { SECOND } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import { clip, plural, printable } from "../core/text.ts";
import { createExec } from "../system/exec.ts";
import type { Environments } from "./environments.ts";
import type { SettingsBook } from "./settings-book.ts";

export interface DesktopNote {
  title: string;
  text: string;
  project: string | undefined;
}

const APPLE_SCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
/** Notes that arrive together become one, so that a burst cannot bury the screen. */
const GATHER_FOR = 200;

export const NOTIFIER = process.platform === "darwin" ? "osascript" : "notify-send";

/** Desktop notifications. A failure is only logged, since the inbox has the nudge anyway. */
export class Desktop {
  readonly #settings: SettingsBook;
  readonly #environments: Environments;
  readonly #log: (message: string) => void;
  #gathered: DesktopNote[] = [];
  #shown = Promise.resolve(false);

  constructor(settings: SettingsBook, environments: Environments, log: (message: string) => void) {
    this.#settings = settings;
    this.#environments = environments;
    this.#log = log;
  }

  /** Resolves with whether it was shown. */
  async notify(note: DesktopNote): Promise<boolean> {
    if (!this.#settings.for(note.project).desktop_notifications) return false;
    if (this.#gathered.push(note) === 1) {
      this.#shown = delay(GATHER_FOR, undefined, { ref: false }).then(() => this.#show(this.#gathered.splice(0)));
    }
    return this.#shown;
  }

  async #show(notes: DesktopNote[]): Promise<boolean> {
    const [first] = notes;
    if (!first) return false;
    const title = notes.length === 1 ? printable(first.title) : `Tactful: ${plural(notes.length, "nudge")}`;
    const body = notes
      .slice(0, 5)
      .map(({ text }) => clip(printable(text), 300))
      .join("\n");
    const exec = createExec({ cwd: "/", env: this.#environments.for(first.project) });
    try {
      return (await exec(argvFor(title, body), { timeout: 10 * SECOND })).code === 0;
    } catch (error) {
      this.#log(`No desktop notification: ${messageOf(error)}`);
      return false;
    }
  }
}

function argvFor(title: string, body: string): string[] {
  if (NOTIFIER === "osascript") return [NOTIFIER, ...APPLE_SCRIPT.flatMap((line) => ["-e", line]), "--", title, body];
  // notify-send expands backslashes in the body, and servers read it as markup.
  const literal = body
    .replaceAll("\\", "\\\\")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
  return [NOTIFIER, "--app-name=Tactful", "--", title, literal];
}
