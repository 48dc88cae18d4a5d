import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { Client, type CommandName, type InputOf, type OutputOf } from "../../../src/client/index.ts";
import { stopDaemon } from "../../../src/client/lifecycle.ts";
import { resolvePaths } from "../../../src/system/paths.ts";
import { Agent } from "./agent.ts";
import { ScriptedModel } from "./model.ts";
import type { HostName } from "./profiles.ts";
import { untilSettled } from "./settled.ts";
import { Terminal } from "./terminal.ts";

/** Where `.ci/install-hosts` put the hosts and their Node. */
export const LIVE_DIR = process.env.TACTFUL_LIVE_DIR ?? join(tmpdir(), "tactful-live");

const TACTFUL = fileURLToPath(new URL("../../../bin/tactful.js", import.meta.url));

/** The only system programs on a lab's PATH, so that no agent installed on this machine can be found there. */
const PROGRAMS = `awk base64 basename bash cat chmod cp curl cut date dirname env false find git grep head id kill ln ls
  mkdir mktemp mv pgrep printf ps readlink rm sed sh sleep sort stty tail tee test tmux touch tr true uname wc which xargs`;

/** A home folder, a git project and a scripted model that belong to one test. */
export class Lab {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "lab-")));
  readonly home = join(this.root, "home");
  readonly project = join(this.root, "project");
  readonly tactfulHome = join(this.root, "tactful");
  readonly tmuxSocket = join(this.root, "tmux.sock");
  readonly model = new ScriptedModel();
  /** Nothing is inherited from the test runner. Add to it before asking for an agent. */
  readonly env: Record<string, string> = {
    HOME: this.home,
    TACTFUL_HOME: this.tactfulHome,
    TACTFUL_SYSTEM_ROOT: join(this.root, "system"),
    TMPDIR: join(this.root, "tmp"),
    PATH: join(this.root, "bin"),
    SHELL: join(this.root, "bin/bash"),
    LANG: "C.UTF-8",
    // The one thing that labs share: it spares each host the compiling of its code.
    NODE_COMPILE_CACHE: join(LIVE_DIR, "compile-cache"),
  };
  readonly agents: Agent[] = [];

  /** Makes a lab that is cleared away when the running test ends. */
  static async create(): Promise<Lab> {
    const lab = new Lab();
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") await lab.#tellWhatHappened();
      await lab.#close();
    });
    for (const folder of ["home", "project", "tactful", "tmp", "bin"]) mkdirSync(join(lab.root, folder), 0o700);
    lab.#fillPath();
    lab.write(join(lab.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
    await lab.exec("git", ["init", "--quiet", "--initial-branch=main"]);
    await lab.exec("git", ["commit", "--quiet", "--allow-empty", "--message=Start"]);
    await lab.model.start();
    return lab;
  }

  agent(host: HostName): Agent {
    const agent = new Agent(this, host);
    this.agents.push(agent);
    return agent;
  }

  /** Writes a file; a relative path is in the project. */
  write(path: string, content: string): void {
    const file = resolve(this.project, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }

  /** Writes one of the user's global rules, such as `tests.md`. */
  rule(file: string, source: string): void {
    this.write(join(this.tactfulHome, "rules", file), source);
  }

  config(toml: string): void {
    this.write(join(this.tactfulHome, "config.toml"), toml);
  }

  /** Runs the built command in the project. */
  tactful(...args: string[]): Promise<string> {
    return this.exec("tactful", args);
  }

  /** Asks the running daemon directly. For polling, since it starts no process. */
  call<Name extends CommandName>(name: Name, input = {} as InputOf<Name>): Promise<OutputOf<Name>> {
    return new Client({ cwd: this.project, env: this.env, start: "never" }).call(name, input);
  }

  /** The barrier before a claim that nothing happened: no turn runs, and nothing is on its way to an agent. */
  settled(): Promise<void> {
    return untilSettled(this);
  }

  /** Runs a program in the project and returns its output. It throws unless the program succeeds. */
  exec(program: string, args: string[], env = this.env): Promise<string> {
    return new Promise((done, fail) => {
      const options = { cwd: this.project, env: { ...env, PWD: this.project }, timeout: 120_000 };
      execFile(program, args, options, (error, stdout) =>
        error ? fail(new Error(`${error.message}\n${stdout}`)) : done(stdout),
      ).stdin?.end();
    });
  }

  terminal(argv: string[], env = this.env, size?: { columns?: number; rows?: number }): Terminal {
    return new Terminal({ socket: this.tmuxSocket, cwd: this.project, env }, argv, size);
  }

  #fillPath(): void {
    const link = (target: string, name: string) => symlinkSync(target, join(this.root, "bin", name));
    const folders = (process.env.PATH ?? "").split(":");
    for (const name of PROGRAMS.split(/\s+/)) {
      const found = folders.map((folder) => resolve(folder, name)).find(existsSync);
      if (found) link(found, name);
    }
    for (const name of ["node", "npm"]) link(join(LIVE_DIR, "node/bin", name), name);
    link(TACTFUL, "tactful");
  }

  async #tellWhatHappened(): Promise<void> {
    const requests = this.model.requests.map(({ kind, fresh }) => `${kind}: ${JSON.stringify(fresh.slice(-160))}`);
    const told = [this.tactful("why"), readFile(join(this.tactfulHome, "state/daemon.log"), "utf8")];
    console.error([...requests, ...(await Promise.all(told.map((text) => text.catch(String))))].join("\n"));
  }

  async #close(): Promise<void> {
    if (existsSync(this.tmuxSocket))
      await Promise.allSettled([this.exec("tmux", ["-S", this.tmuxSocket, "kill-server"])]);
    await Promise.allSettled(this.agents.map((agent) => agent.stop()));
    // A stopped daemon is not started again by the hooks of a host that is still on its way out.
    await Promise.allSettled([stopDaemon(resolvePaths(this.env))]);
    this.model.stop();
    await rm(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
