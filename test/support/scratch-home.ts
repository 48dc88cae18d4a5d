import { spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "../../src/client/index.ts";
import { daemonStatus } from "../../src/client/lifecycle.ts";
import { writeHookRequest } from "../../src/hosts/hook-request.ts";
import { type Paths, resolvePaths } from "../../src/system/paths.ts";
import { selfCommand } from "../../src/system/self.ts";

export interface RunOptions {
  cwd?: string;
  input?: string;
  env?: Record<string, string>;
}

/** The built product with a home of its own. */
export class ScratchHome {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "tactful-test-")));
  readonly home: string;
  /** A project by its root marker. Commands run here by default. */
  readonly project = join(this.root, "project");
  readonly env: Record<string, string> = {
    HOME: join(this.root, "home"),
    PATH: [
      join(this.root, "bin"),
      dirname(process.execPath),
      "/usr/local/bin",
      "/opt/homebrew/bin",
      "/usr/bin",
      "/bin",
    ].join(":"),
    GIT_CONFIG_NOSYSTEM: "1",
    TACTFUL_SYSTEM_ROOT: join(this.root, "system"),
  };
  readonly paths: Paths;

  constructor({ homeName = "tactful" } = {}) {
    this.home = join(this.root, homeName);
    this.env.TACTFUL_HOME = this.home;
    this.paths = resolvePaths(this.env);
    this.write("home/.keep", "");
    this.write("project/package.json", "{}");
    for (const notifier of ["notify-send", "osascript"]) {
      this.write(`bin/${notifier}`, `#!/bin/sh\nprintf '%s\\n' "$*" >> "${this.root}/desktop"\n`, 0o755);
    }
  }

  async remove() {
    await this.kill();
    for (const folder of [dirname(this.paths.socket), this.root])
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** The path is relative to the sandbox. Returns the whole path. */
  write(path: string, content: string, mode?: number) {
    const file = join(this.root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { mode });
    return file;
  }

  config(toml: string) {
    return this.write("tactful/config.toml", toml);
  }

  rule(file: string, content: string) {
    return this.write(`tactful/rules/${file}`, content);
  }

  /** The desktop notifications so far. */
  desktop() {
    const log = join(this.root, "desktop");
    return existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
  }

  async run(args: string[], { cwd = this.project, input, env }: RunOptions = {}) {
    const [node, ...argv] = selfCommand(...args);
    const child = spawn(node, argv, { cwd, env: { ...this.env, ...env } });
    child.stdin.on("error", () => {}).end(input);
    const exit = new Promise<number | null>((resolve) => child.on("exit", resolve));
    const [code, stdout, stderr] = await Promise.all([exit, text(child.stdout), text(child.stderr)]);
    return { code, stdout, stderr };
  }

  /** Runs a command that must succeed, with `--json`, and parses its output. */
  async json(args: string[], options?: RunOptions) {
    const { code, stdout, stderr } = await this.run([...args, "--json"], options);
    if (code !== 0) throw new Error(`tactful ${args.join(" ")} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** The daemon's answer to a command hook. A real hook would give up on a busy machine, and this one waits. */
  async hook(host: string, payload: object) {
    const deadline = String(Date.now() + 60_000);
    const request = writeHookRequest({ deadline, payload: JSON.stringify({ cwd: this.project, ...payload }) });
    return text(await this.client().post(`/hooks/${host}`, request));
  }

  client(cwd = this.project) {
    return new Client({ cwd, env: this.env });
  }

  /** What `tactful trust` does once the person has said yes. */
  async trust(cwd = this.project) {
    const client = this.client(cwd);
    await client.call("trust.grant", await client.call("trust.review", {}));
  }

  /** `kill -9`, if the daemon runs. */
  async kill() {
    const { pid } = daemonStatus(this.paths);
    if (pid === null) return;
    process.kill(pid, "SIGKILL");
    while (daemonStatus(this.paths).pid === pid) await delay(10);
  }
}
