// Runs the daemon through a start, a check and a turn, and saves the code that V8 compiled for those. Compiling all of
// it ahead would cost each start more than it saves. The build gives this a scratch home, and the daemon's flags.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { compile, run } from "../bin/precompiled.js";

const [cache, tactful] = process.argv.slice(2);
const TURN = [
  { hook_event_name: "SessionStart", source: "startup" },
  { hook_event_name: "UserPromptSubmit", prompt: "Make the parser accept a trailing comma" },
  { hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: { command: "npm test" }, tool_response: {} },
  { hook_event_name: "Stop", last_assistant_message: "Done. Shall I commit it?" },
];

const script = compile("daemon");
// Also where no socket may be opened, and the daemon gives up.
process.on("exit", () => writeFileSync(cache, script.createCachedData()));
await run(script).started;

function command(args, input = "") {
  const running = promisify(execFile)(process.execPath, [tactful, ...args]);
  running.child.stdin.end(input);
  return running;
}

try {
  await command([]);
  for (const event of TURN)
    await command(["hook", "claude-code"], JSON.stringify({ session_id: "rehearsal", cwd: process.cwd(), ...event }));
} finally {
  process.exit();
}
