import { execFileSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";

export interface Place {
  /** The socket of a tmux server that belongs to this test alone. */
  socket: string;
  cwd: string;
  env: Record<string, string>;
}

/** A program in a real terminal. */
export class Terminal {
  readonly pane: string;
  readonly #place: Place;

  constructor(place: Place, argv: string[], { columns = 120, rows = 50 } = {}) {
    this.#place = place;
    const variables = Object.entries(place.env).map(([name, value]) => `${name}=${value}`);
    const session = ["new-session", "-d", "-P", "-F", "#{pane_id}", "-x", `${columns}`, "-y", `${rows}`];
    const outlastPrograms = "start-server ; set -g remain-on-exit on ; set -g exit-empty off ;".split(" ");
    this.pane = this.#tmux(...outlastPrograms, ...session, "-c", place.cwd, "env", ...variables, ...argv).trim();
  }

  /** The screen and its scrollback; with `colour`, as escape sequences. */
  screen({ colour = false } = {}): string {
    return this.#tmux("capture-pane", "-p", "-J", "-S", "-500", "-t", this.pane, ...(colour ? ["-e"] : []));
  }

  async waitFor(text: string | RegExp): Promise<void> {
    await expect.poll(() => this.screen(), { interval: 100 }).toMatch(text);
  }

  /** Presses keys by their tmux names, such as `Enter` and `C-c`. */
  press(...keys: string[]): void {
    this.#tmux("send-keys", "-t", this.pane, ...keys);
  }

  /** Types a line and submits it. */
  async type(line: string): Promise<void> {
    // Pasted, since some hosts take a typed "?" for a shortcut.
    this.#tmux("set-buffer", "--", line, ";", "paste-buffer", "-d", "-p", "-t", this.pane);
    await this.waitFor(line.slice(0, 20));
    // An Enter that comes hard on the heels of text is taken for part of a paste.
    await delay(400);
    this.press("Enter");
  }

  /** Hangs up on the program, as closing its window would. */
  close(): void {
    this.#tmux("kill-pane", "-t", this.pane);
  }

  #tmux(...args: string[]): string {
    const { socket, env } = this.#place;
    return execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", socket, ...args], { env, encoding: "utf8" });
  }
}
