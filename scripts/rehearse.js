// Plays a minute of everyday use in a scratch home, and saves the code that V8 compiles for it. Compiling a whole bundle
// ahead would cost each start more than it saves. Where a step fails, less is saved, and all still works.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";

const COMMANDS = [[], ["todo", "add", "Write it"], ["todo", "list"], ["inbox"], ["statusline"], ["agents"], ["--help"]];
const TURN = [
  { hook_event_name: "SessionStart", source: "startup" },
  { hook_event_name: "UserPromptSubmit", prompt: "Make the parser accept a trailing comma" },
  { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "npm test" } },
  { hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: { command: "npm test" }, tool_response: {} },
  { hook_event_name: "Stop", last_assistant_message: "Done. Shall I commit it?" },
];
const SAVING = ["--require", resolve("scripts/save-compiled.cjs")];

export async function rehearse() {
  // Under a long path, the daemon would make its socket a folder elsewhere, which would be left behind.
  const home = mkdtempSync(join(Buffer.byteLength(tmpdir()) > 60 ? "/tmp" : tmpdir(), "tactful-build-"));
  const cwd = join(home, "project");
  const options = { cwd, env: { HOME: home, TACTFUL_HOME: home, PATH: process.env.PATH }, timeout: 60_000 };
  const tactful = (args, input) =>
    spawnSync(process.execPath, [...SAVING, resolve("bin/tactful.js"), ...args], { ...options, input });
  writeFileSync(join(home, "config.toml"), "desktop_notifications = false\n");
  mkdirSync(cwd);
  spawnSync("git", ["init"], options);

  // V8 takes saved code only under the same flags, so these are those of src/system/launch.ts.
  const daemon = spawn(process.execPath, ["--max-semi-space-size=4", ...SAVING, resolve("dist/daemon.js")], options);
  const exit = once(daemon, "exit");
  if ((await text(daemon.stdout)) === "launched") {
    for (const command of COMMANDS) tactful(command);
    for (const event of TURN) tactful(["hook", "claude-code"], JSON.stringify({ session_id: "s", cwd, ...event }));
  }
  daemon.kill();
  await exit;
  rmSync(home, { recursive: true });
}
