import { spawnSync } from "node:child_process";
import { chownSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { resolvePaths } from "../../system/paths.ts";
import { addressOf } from "../address.ts";
import { hostScript } from "../install/script.ts";
import { claudeCode } from "./index.ts";
import { register } from "./mod.ts";

/** Submits a prompt to the mod, with the socket in the folder that `place` gives, and returns what it sent. */
async function sentWith(place: (root: string) => string) {
  const root = mkdtempSync(join(tmpdir(), "tactful-mod-"));
  onTestFinished(() => {
    vi.unstubAllGlobals();
    rmSync(root, { recursive: true });
  });
  const env = { HOME: root, TACTFUL_HOME: root };
  const paths = { ...resolvePaths(env), socket: join(place(root), "daemon.sock") };
  const address = addressOf(paths, "claude-code");
  mkdirSync(dirname(address.script), { recursive: true });
  writeFileSync(address.script, hostScript(claudeCode, paths, env));
  writeFileSync(paths.stopped, "");
  vi.stubGlobal("TACTFUL_ADDRESS", address);

  const sent: string[] = [];
  const engine = {
    env: { get: async () => undefined, set: async () => {} },
    clock: { sleep: async () => {} },
    session: { usage: async () => ({ context: { window: 1000 } }) },
    process: {
      hookEnv: async () => ({}),
      run: async ([program, ...args]) => ({ exitCode: spawnSync(program, args).status }),
    },
    http: {
      async fetch(_url, { body }) {
        sent.push(JSON.parse(body).report.signal.text);
        return { status: 200, text: "{}" };
      },
    },
  };
  const hooks = {};
  register((event, hook) => Object.assign(hooks, { [event]: hook }));
  const payload = { hook_event_name: "UserPromptSubmit", session_id: "s", prompt: "A secret" };
  expect(await hooks["classic.UserPromptSubmit"](engine, payload, async () => ({}))).toEqual({});
  return sent;
}

function ownFolder(root: string) {
  return mkdtempSync(join(root, "own-"));
}

function othersFolder(root: string) {
  if (process.getuid() !== 0) return "/";
  const folder = ownFolder(root);
  chownSync(folder, 65534, 65534);
  return folder;
}

function link(root: string) {
  symlinkSync(ownFolder(root), join(root, "link"));
  return join(root, "link");
}

it.each([
  ["the state folder", (root) => join(root, "state"), ["A secret"]],
  ["another folder of the person's", ownFolder, ["A secret"]],
  ["another user's folder", othersFolder, []],
  ["a link, which its owner could point elsewhere", link, []],
  ["a folder that anyone could still make", (root) => join(root, "missing"), []],
])("the mod sends a prompt to nobody but the person: the socket is in %s", async (_, place, expected) => {
  expect(await sentWith(place)).toEqual(expected);
});
