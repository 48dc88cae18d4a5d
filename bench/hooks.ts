import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import Database from "libsql";
import type { Signal } from "../src/core/agent.ts";
import { addressOf } from "../src/hosts/address.ts";
import { nodeLink } from "../src/hosts/node-link.ts";
import { selfCommand } from "../src/system/self.ts";
import { ScratchHome } from "../test/support/scratch-home.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const RULES = 100;
/** The rules are spread evenly over these, so a report meets ten of them, and the built-in ones. */
const KINDS = [
  ...["prompt.submitted", "tool.finished", "turn.ended", "file.written", "conversation.started"],
  ...["conversation.ended", "context.compacted", "permission.requested", "todo.changed", "topic.shifted"],
];
/** One turn, in the proportions of an agent at work. */
const TURN = ["prompt", ...Array.from({ length: 8 }, () => "tool"), "stop"] as const;
const PROMPT = "Now make the parser accept a trailing comma, and add a test for it";

type Step = (typeof TURN)[number];

function hookPayload(session: string, step: Step, turn: number, call: number, cwd: string): string {
  const tool = { tool_name: "Read", tool_use_id: `c${call}`, tool_input: { file_path: "a.ts" }, tool_response: "text" };
  const fields = {
    prompt: { hook_event_name: "UserPromptSubmit", prompt: PROMPT },
    tool: { hook_event_name: "PostToolUse", ...tool },
    stop: { hook_event_name: "Stop", last_assistant_message: "Done." },
  };
  return JSON.stringify({ session_id: session, prompt_id: `p${turn}`, cwd, ...fields[step] });
}

function signalOf(step: Step, call: number): Signal {
  if (step === "prompt") return { type: "prompt", text: PROMPT };
  if (step === "stop") return { type: "stop", reply: "Done." };
  return { type: "tool.finished", tool: "read", call: `c${call}`, ok: true, output: "text", takesContext: true };
}

/** Times the work and its baseline in alternation, over whole turns, after a tenth as many to warm up. */
async function race(turns: number, work: (step: Step, turn: number, call: number) => unknown, baseline: () => unknown) {
  const samples: { step: Step; work: number; baseline: number }[] = [];
  for (let turn = -Math.ceil(turns / 10); turn < turns; turn++) {
    for (const [call, step] of TURN.entries()) {
      const sample = {
        step,
        work: await millisecondsOf(() => work(step, turn, call)),
        baseline: await millisecondsOf(baseline),
      };
      if (turn >= 0) samples.push(sample);
    }
  }
  return (name: string, against: string, atMost?: Record<Step, number>): Figure[] =>
    (["tool", "prompt", "stop"] as const).map((step) => ({
      name: `${name}, ${step}`,
      unit: "ms",
      value: median(samples.filter((sample) => sample.step === step).map((sample) => sample.work)),
      baseline: { name: against, value: median(samples.map((sample) => sample.baseline)) },
      target: atMost && { atMost: atMost[step] },
    }));
}

/** A request to an idle server in another process, and then one durable commit. */
async function bareRoundTrip(folder: string): Promise<{ run(): Promise<void>; close(): void }> {
  const socketPath = join(folder, "bare.sock");
  const source = `require("http").createServer((q, r) => q.resume().on("end", () => r.end("{}"))).listen(process.argv[1], console.log)`;
  const server = spawn(process.execPath, ["-e", source, socketPath], { env: {} });
  await once(server.stdout, "data");
  const agent = new Agent({ keepAlive: true });
  const database = new Database(join(folder, "bare.db"));
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (body TEXT)");
  const insert = database.prepare("INSERT INTO rows VALUES (?)");
  return {
    async run() {
      const [response] = await once(request({ agent, socketPath, method: "POST" }).end("{}"), "response");
      await once(response.resume(), "end");
      insert.run(PROMPT);
    },
    close() {
      server.kill();
      database.close();
    },
  };
}

export default async function measure(): Promise<Figure[]> {
  const box = new ScratchHome();
  const { env, project: cwd } = box;
  for (let n = 0; n < RULES; n++) {
    box.rule(`rule_${n}.md`, `---\non: ${KINDS[n % KINDS.length]}\npriority: low\ncooldown: 1h\n---\nReminder ${n}.\n`);
  }
  const bare = await bareRoundTrip(box.root);
  try {
    await box.json(["install", "claude-code"]);
    const { hooks } = JSON.parse(readFileSync(join(box.root, "home/.claude/skills/tactful/hooks/hooks.json"), "utf8"));
    const raceHook = (session: string, [program = "", ...args]: string[]) =>
      race(
        15,
        (step, turn, call) => spawnSync(program, args, { env, input: hookPayload(session, step, turn, call, cwd) }),
        () => spawnSync(process.execPath, ["-e", "0"], { env }),
      );
    const command = await raceHook("curl", ["/bin/sh", "-c", hooks.Stop[0].hooks[0].command]);
    const withoutCurl = await raceHook("node", selfCommand("hook", "claude-code"));
    const link = nodeLink(addressOf(box.paths, "pi"));
    const inProcess = await race(
      300,
      (step, _, call) => link.report({ host: "pi", session: "link", cwd, signal: signalOf(step, call) }),
      bare.run,
    );

    // Adapters fail silently, and a failure would be fast.
    const prompts = (await box.json(["agents"])).map((agent: { prompts: number }) => agent.prompts);
    if (String(prompts.sort()) !== "17,17,330") throw new Error(`The daemon missed some prompts: it saw ${prompts}.`);
    return [
      ...command("installed command hook", "node -e 0", { tool: 0.6, stop: 0.6, prompt: 0.6 }),
      ...withoutCurl("tactful hook", "node -e 0"),
      ...inProcess("in-process call", "bare round trip and commit", { tool: 4, stop: 4, prompt: 3 }),
    ];
  } finally {
    bare.close();
    await box.remove();
  }
}
