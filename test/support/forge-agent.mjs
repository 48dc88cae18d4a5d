// A stand-in agent: `forge-agent.mjs <folder> [acp]`. It records each run in <folder>/runs, waits while <folder>/hold
// exists, and then does what <folder>/script.json says.
import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";

const [folder, mode] = process.argv.slice(2);
const file = (name) => join(folder, name);
const script = existsSync(file("script.json")) ? JSON.parse(readFileSync(file("script.json"), "utf8")) : {};

async function begin(prompt) {
  const run = { prompt, pid: process.pid, cwd: process.cwd(), files: readdirSync("."), env: process.env };
  appendFileSync(file("runs"), `${JSON.stringify(run)}\n`);
  while (existsSync(file("hold"))) await delay(10);
  if (script.complaint) {
    console.error(script.complaint);
    process.exit(1);
  }
}

if (mode === "acp") {
  const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  const receive = async () => JSON.parse((await lines.next()).value);
  const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const update = (update) => send({ method: "session/update", params: { sessionId: "s", update } });
  send({ id: (await receive()).id, result: { protocolVersion: 1 } });
  send({ id: (await receive()).id, result: { sessionId: "s", _meta: script.sessionInfo } });
  const { id, params } = await receive();
  await begin(params.prompt[0].text);
  for (const step of script.steps) {
    if (step.ask) {
      const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({
        kind,
        name: kind,
        optionId: kind,
      }));
      const toolCall = { toolCallId: "call", kind: step.ask };
      send({ id: "ask", method: "session/request_permission", params: { sessionId: "s", toolCall, options } });
      const { optionId } = (await receive()).result.outcome;
      if (!step.silent) update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: optionId } });
    } else update(step);
  }
  send({ id, result: { stopReason: script.stopReason ?? "end_turn" } });
} else {
  await begin(await text(process.stdin));
  console.log(script.reply ?? "On it.");
}
