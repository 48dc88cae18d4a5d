import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { freePort } from "../../support/free-port.ts";

const PROGRAM = join(process.env.TACTFUL_LIVE_DIR ?? join(tmpdir(), "tactful-live"), "bin/ntfy");

/** Starts real ntfy on loopback. `settings` are lines of its `server.yml`, with its scratch folder as the working one. */
export async function startNtfy(settings = "") {
  const dir = mkdtempSync(join(tmpdir(), "ntfy-"));
  const address = `127.0.0.1:${await freePort()}`;
  const [url, config] = [`http://${address}`, join(dir, "server.yml")];
  writeFileSync(config, `listen-http: "${address}"\ncache-file: cache.db\n${settings}`);
  const options = { cwd: dir, env: { HOME: dir, NTFY_CONFIG_FILE: config, NTFY_PASSWORD: "test-pass-1234" } };

  async function start() {
    const server = spawn(PROGRAM, ["serve"], { ...options, stdio: "ignore" });
    await once(server, "spawn");
    while (!(await fetch(`${url}/v1/health`).catch(() => {}))) {
      if (server.exitCode !== null) throw new Error("ntfy did not start.");
      await delay(50);
    }
    return server;
  }
  let server = await start();
  const halt = async () => void (server.kill("SIGKILL") && (await once(server, "exit")));
  return {
    url,
    halt,
    async resume() {
      server = await start();
    },
    /** Runs one of its commands for users and access. */
    admin: (...args: string[]) => execFileSync(PROGRAM, args, { ...options, encoding: "utf8", stdio: "pipe" }),
    async stop() {
      await halt();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

export interface PhoneNotice {
  sequence_id?: string;
  title?: string;
  message: string;
  actions?: { label: string; url: string; method?: string; headers?: Record<string, string>; body: string }[];
}

/** Does what the ntfy app does with one topic. */
export class Phone {
  /** Every notice that has arrived, but for the test. */
  readonly received: PhoneNotice[] = [];
  readonly #deleted = new Set<string>();
  readonly #topic: string;
  readonly #headers: Record<string, string>;
  onNotice = () => {};

  constructor(topic: string, token?: string) {
    this.#topic = topic;
    this.#headers = token ? { authorization: `Bearer ${token}` } : {};
  }

  /** Follows the topic until the server stops. */
  async subscribe(): Promise<this> {
    const { body } = await fetch(`${this.#topic}/json?since=all`, { headers: this.#headers });
    this.received.length = 0;
    createInterface({ input: Readable.fromWeb(body) })
      .on("error", () => {})
      .on("line", (line) => {
        const news = JSON.parse(line);
        if (news.event === "message_delete") this.#deleted.add(news.sequence_id);
        if (!news.title || news.message.startsWith("This is a test.")) return;
        this.received.push(news);
        this.onNotice();
      });
    return this;
  }

  shown(): PhoneNotice[] {
    return this.received.filter(({ sequence_id }) => !this.#deleted.has(sequence_id));
  }

  async press({ actions = [] }: PhoneNotice, label: string): Promise<void> {
    const button = actions.find((action) => action.label === label);
    if (!button) throw new Error(`The notice has no button ${label}, only ${actions.map((action) => action.label)}.`);
    await this.#post(button.url, button.body, button.headers);
  }

  type(text: string): Promise<void> {
    return this.#post(this.#topic, text, this.#headers);
  }

  async #post(url: string, body: string, headers?: Record<string, string>): Promise<void> {
    const response = await fetch(url, { method: "POST", body, headers });
    const said = await response.text();
    if (!response.ok) throw new Error(said);
  }
}
