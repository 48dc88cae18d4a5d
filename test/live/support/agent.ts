import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect } from "vitest";
import { type Lab, LIVE_DIR } from "./lab.ts";
import type { Reply } from "./model.ts";
import { type HostName, type Profile, profiles } from "./profiles.ts";
import type { Terminal } from "./terminal.ts";

/** One real host, set up in a lab's home folder to talk to the lab's model. */
export class Agent {
  readonly host: HostName;
  readonly program: string;
  /** The whole environment of the host. Tests may add to it. */
  readonly env: Record<string, string>;
  /** When a turn was last interrupted without Tactful being told. */
  hidEscapeAt = 0;
  readonly #lab: Lab;
  readonly #profile: Profile;
  #opened = false;

  constructor(lab: Lab, host: HostName) {
    this.host = host;
    this.#lab = lab;
    this.#profile = profiles[host];
    const bin = join(LIVE_DIR, "hosts", host, "bin");
    this.program = join(bin, this.#profile.command);
    if (!existsSync(this.program)) throw new Error(`${host} is missing: run .ci/install-hosts ${LIVE_DIR}`);
    this.env = { ...lab.env, ...this.#profile.env(lab.model.url), PATH: `${bin}:${lab.env.PATH}` };
    for (const [path, content] of Object.entries(this.#profile.files(lab.model.url, lab.project))) {
      lab.write(join(lab.home, path), typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`);
    }
  }

  /** Runs `tactful install` for this host, and does what it then asks of the person. */
  async install(): Promise<void> {
    await this.tactful("install", this.host);
    if (this.host === "codex") await this.trustHooks();
  }

  /** Codex runs no hook until the person has said so in its terminal. */
  async trustHooks(): Promise<void> {
    const config = () => readFileSync(join(this.#lab.home, ".codex/config.toml"), "utf8");
    const trusted = () => config().split("trusted_hash").length;
    const before = trusted();
    const terminal = this.#lab.terminal([this.program, "--no-daemon"], this.env);
    await terminal.waitFor("Trust all and continue");
    await delay(500);
    terminal.press("Down", "Enter");
    await expect.poll(trusted).toBeGreaterThan(before);
    terminal.close();
  }

  /** Runs Tactful with this host on its PATH. */
  tactful(...args: string[]): Promise<string> {
    return this.#lab.exec("tactful", args, this.env);
  }

  /** Runs the host's own command line, and returns what it printed. */
  exec(...args: string[]): Promise<string> {
    return this.#lab.exec(this.program, args, this.env);
  }

  /** Runs one prompt in a new conversation, without a terminal. */
  run(prompt: string): Promise<string> {
    return this.exec(...this.#profile.run(prompt));
  }

  /** Runs one prompt in the latest conversation, without a terminal. */
  resume(prompt: string): Promise<string> {
    return this.exec(...this.#profile.resume(prompt));
  }

  /** Starts the host in a real terminal, and waits until it takes a prompt. */
  async open(...args: string[]): Promise<Terminal> {
    this.#opened = true;
    const terminal = this.#lab.terminal([this.program, ...args], this.env);
    await terminal.waitFor(this.#profile.ready);
    return terminal;
  }

  /** Presses Esc as often as this host needs to stop a turn. */
  async interrupt(terminal: Terminal): Promise<void> {
    for (let press = 0; press < this.#profile.escapes; press++) {
      terminal.press("Escape");
      // Sooner than this, the next key would be read as the rest of an escape sequence.
      await delay(600);
    }
    if (this.#profile.hidesEscape) this.hidEscapeAt = Date.now();
  }

  /** Waits until the host has obeyed an order to start a new conversation with this text. */
  async startedAfresh(terminal: Terminal, opening: string): Promise<void> {
    // OpenCode shows the text, but reports no conversation before its first prompt.
    await (this.host === "opencode" ? terminal.waitFor(opening) : this.#lab.settled());
  }

  /** A scripted reply that runs a command with the host's own shell tool. */
  shell(command: string): Reply {
    return this.#profile.shell(command);
  }

  /** As `shell`, and sets the host up to ask the person first. Call it before the host starts. */
  askingPermission(command: string): Reply {
    const { cautious, shell } = this.#profile;
    if (!cautious) throw new Error(`${this.host} never asks for permission.`);
    const file = join(this.#lab.home, cautious.file);
    this.#lab.write(file, readFileSync(file, "utf8").replace(cautious.replace, cautious.by));
    const { tool, input } = shell(command);
    return { tool, input: { ...input, ...cautious.input } };
  }

  /** A scripted reply that creates a file in the project with the host's own editing tool. */
  write(path: string, content: string): Reply {
    return this.#profile.write(join(this.#lab.project, path), content);
  }

  async stop(): Promise<void> {
    if (this.#opened && this.#profile.stop) await this.exec(...this.#profile.stop);
  }
}
