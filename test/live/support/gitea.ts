import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { chromium } from "playwright-core";
import { freePort } from "../../support/free-port.ts";

const PASSWORD = "test-pass-1234";
const NOBODY = 65534;

export function onPath(program: string) {
  return execFileSync("sh", ["-c", 'command -v "$0" || { echo "$0 is not on PATH" >&2; exit 1; }', program], {
    encoding: "utf8",
  }).trim();
}

const settings = (dir: string, port: number, webhooks: string) => `WORK_PATH = ${dir}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${dir}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
${webhooks}
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
`;

/** Starts the `gitea` on PATH in a scratch folder, on loopback. With its stock settings, it sends no webhook there. */
export async function startGitea({ deliversToLoopback = false } = {}) {
  const program = onPath("gitea");
  const dir = mkdtempSync(join(tmpdir(), "gitea-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const ini = join(dir, "app.ini");
  writeFileSync(ini, settings(dir, port, deliversToLoopback ? "[webhook]\nALLOWED_HOST_LIST = external,loopback" : ""));

  // Gitea refuses to run as root.
  const root = process.getuid?.() === 0;
  if (root) for (const path of [dir, ini]) chownSync(path, NOBODY, NOBODY);
  const env = { PATH: process.env.PATH, HOME: dir, USER: root ? "nobody" : process.env.USER };
  const options = { cwd: dir, env, ...(root && { uid: NOBODY, gid: NOBODY }) };
  const args = (words: string) => ["-c", ini, "-w", dir, ...words.split(" ")];
  const run = (words: string) => execFileSync(program, args(words), { ...options, encoding: "utf8" }).trim();
  run("migrate");
  run(`admin user create --admin --username siteadmin --password ${PASSWORD} --email siteadmin@example.test`);
  const admin = run("admin user generate-access-token --username siteadmin --scopes all --raw");

  const server = spawn(program, args("web"), { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error(`gitea exited with ${server.exitCode}`);
    await delay(100);
  }

  async function request(authorization: string, method: string, path: string, body?: unknown) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization, "content-type": "application/json" },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return response.headers.get("content-type")?.includes("json") && text ? JSON.parse(text) : text;
  }

  async function addUser(name: string, scopes = ["all"]) {
    const account = { username: name, email: `${name}@example.test`, password: PASSWORD, must_change_password: false };
    await request(`token ${admin}`, "POST", "/admin/users", account);
    const basic = `Basic ${btoa(`${name}:${PASSWORD}`)}`;
    const { sha1: token } = await request(basic, "POST", `/users/${name}/tokens`, { name: "test", scopes });
    const api = (method: string, path: string, body?: unknown) => request(`token ${token}`, method, path, body);
    return { name, token: token as string, api };
  }

  async function stop() {
    server.kill("SIGKILL");
    await exited;
    rmSync(dir, { recursive: true, force: true });
  }

  return { url, addUser, stop };
}

/** Starts the `chromium` on PATH. */
export async function startBrowser(giteaUrl: string) {
  const browser = await chromium.launch({ executablePath: onPath("chromium") });

  async function signIn(name: string) {
    const page = await (await browser.newContext()).newPage();
    await page.goto(`${giteaUrl}/user/login`);
    await page.fill("#user_name", name);
    await page.fill("#password", PASSWORD);
    await page.press("#password", "Enter");
    await page.waitForURL(`${giteaUrl}/`);

    /** Opens a page and clicks the boxes with these labels, each once the last click is saved. */
    return async function click(path: string, ...labels: string[]) {
      await page.goto(giteaUrl + path);
      for (const label of labels) {
        const saved = page.waitForResponse((response) => response.request().method() === "POST");
        await page.locator(".task-list-item", { hasText: label }).locator("input:enabled").click();
        if (!(await saved).ok()) throw new Error(`Gitea refused the click on "${label}"`);
      }
    };
  }

  return { signIn, stop: () => browser.close() };
}
