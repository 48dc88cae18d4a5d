import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { ScratchHome } from "../test/support/scratch-home.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const TURNS = 30;
const WARM_UP = 5;
/** An agent's hooks come apart, so none shares a look at the rule files with the one before it. */
const PAUSE = 40;

/** Five kinds of condition in turn. Only the first rule ever fires, and only at the end. */
function ruleText(n: number): string {
  const fields = [
    `on: prompt.submitted\nif: { text: '(?i)ticket ${n}\\b.*urgent' }`,
    `on: tool.finished\nif: { command: git task-${n} --force* }`,
    `on: tool.finished\nif: { tool: edit, path: "src/area-${n}/**" }\nunless: { path: "*.md" }`,
    `on: tool.finished\nif: { output: 'error E${n}: \\w+' }`,
    `on: tool.finished\nif: { command: '/^deploy-${n} .*prod/', branch: main }`,
  ];
  return `---\n${fields[n % fields.length]}\nto: agent\non_interrupt: skip\nmid_turn: true\n---\nNote ${n}.\n`;
}

const STEPS = {
  prompt: (turn: number) => ({ hook_event_name: "UserPromptSubmit", prompt: `Make the parser take case ${turn} too` }),
  "shell call": (turn: number) => ({
    hook_event_name: "PostToolUse",
    tool_name: "Bash",
    tool_use_id: `c${turn}`,
    tool_input: { command: `cd src && git diff --stat HEAD~${turn} | tail -5; cat area/parser.ts` },
    tool_response: { stdout: "src/area/parser.ts | 12 ++++++++----\n".repeat(50), stderr: "" },
  }),
};

/** Installs the hook beside this many rules, and returns the way to run it. */
async function hookIn(box: ScratchHome, rules: number): Promise<(turn: number, fields: object) => string> {
  for (let n = 0; n < rules; n++) box.rule(`rule_${n}.md`, ruleText(n));
  await box.json(["install", "claude-code"]);
  await box.json(["list"]);
  const { hooks } = JSON.parse(readFileSync(join(box.root, "home/.claude/skills/tactful/hooks/hooks.json"), "utf8"));
  return (turn, fields) => {
    const input = JSON.stringify({ session_id: "s", prompt_id: `p${turn}`, cwd: box.project, ...fields });
    return spawnSync("/bin/sh", ["-c", hooks.Stop[0].hooks[0].command], { env: box.env, input, encoding: "utf8" })
      .stdout;
  };
}

export default async function measure(): Promise<Figure[]> {
  const boxes = [new ScratchHome(), new ScratchHome()] as const;
  try {
    const [ten, thousand] = [await hookIn(boxes[0], 10), await hookIn(boxes[1], 1000)];
    const node = (): unknown => spawnSync(process.execPath, ["-e", "0"], { env: boxes[0].env });
    const samples = new Map<string, number[]>();
    for (let turn = -WARM_UP; turn < TURNS; turn++) {
      for (const [step, fieldsOf] of Object.entries(STEPS)) {
        for (const [name, run] of Object.entries({ ten, thousand, node })) {
          await delay(PAUSE);
          const time = await millisecondsOf(() => run(turn, fieldsOf(turn)));
          if (turn >= 0) samples.set(`${name} ${step}`, [...(samples.get(`${name} ${step}`) ?? []), time]);
        }
      }
    }
    // A hook fails silently, and a failure would be fast.
    for (const hook of [ten, thousand]) {
      const answer = hook(TURNS, { hook_event_name: "UserPromptSubmit", prompt: "Ticket 0 is urgent" });
      if (!answer.includes("Note 0.")) throw new Error(`The rule that should have fired did not: ${answer}`);
    }
    const timeOf = (name: string, step: string): number => median(samples.get(`${name} ${step}`) ?? []);
    return Object.keys(STEPS).flatMap((step): Figure[] => [
      {
        name: `installed command hook with ten conditional rules, ${step}`,
        unit: "ms",
        value: timeOf("ten", step),
        baseline: { name: "node -e 0", value: timeOf("node", step) },
        target: { atMost: 0.5 },
      },
      {
        name: `1,000 conditional rules, against ten, ${step}`,
        unit: "ms",
        value: timeOf("thousand", step),
        baseline: { name: "ten", value: timeOf("ten", step) },
        target: { atMost: 1.25 },
      },
    ]);
  } finally {
    await Promise.all(boxes.map((box) => box.remove()));
  }
}
