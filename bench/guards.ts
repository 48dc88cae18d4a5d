import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { createEngine } from "../src/engine/create.ts";
import { addressOf } from "../src/hosts/address.ts";
import { guardsAt } from "../src/hosts/guards/in-process.ts";
import { hosts } from "../src/hosts/index.ts";
import { parseMarkdownRule } from "../src/rules/markdown.ts";
import { ScratchHome } from "../test/support/scratch-home.ts";
import { type Figure, median, millisecondsOf } from "./figure.ts";

const PEER = join(
  dirname(createRequire(import.meta.url).resolve("cc-safety-net/package.json")),
  "dist/bin/cc-safety-net.js",
);

const GUARDS = [
  ...["command: git push --force*", "command: git reset --hard", "command: git clean -f", "command: git stash clear"],
  ...["command: git branch -D", "command: rm -rf /*", "command: find -delete", "command: '/^(mkfs|dd) .*dev/'"],
  ...['path: [.env, "*.pem"]', "line: 'curl .*\\| *(ba)?sh'"],
].map((condition) => `---\non: tool.requested\nif:\n  ${condition}\nverdict: deny\n---\nNo.\n`);

/** Only text: both sides judge these, and nothing runs them. `#` differs each time, so that no cache could help. */
const DENIED = ["git push --force origin topic-#", "bash -c 'git reset --hard HEAD~#'"];
const COMMANDS = [
  ...["git status --short src/#", "npm test -- case-# 2>&1 | tail -20", "cd src && grep -rn 'word#' . | head"],
  ...["for f in src/*.ts; do wc -l $f; done | sort -n | tail -#", "git add -A && git commit -m 'Mend case #'"],
  ...["cat > notes-#.md <<'END'\nrm -rf is only text here\nEND", "env CI=1 npx vitest run t#", "sed -n 1,#p README.md"],
  ...DENIED,
];

type Contender = (command: string) => unknown;

/** The median time of each over the same commands, in alternation, after a tenth as many to warm up. */
async function race<Name extends string>(
  rounds: number,
  contenders: Record<Name, Contender>,
): Promise<Record<Name, number>> {
  const samples = new Map(Object.keys(contenders).map((name) => [name, [] as number[]]));
  for (let round = -Math.ceil(rounds / 10); round < rounds; round++) {
    for (const command of COMMANDS) {
      for (const [name, judge] of Object.entries<Contender>(contenders)) {
        const time = await millisecondsOf(() => judge(command.replaceAll("#", String(round + 100))));
        if (round >= 0) samples.get(name)?.push(time);
      }
    }
  }
  return Object.fromEntries([...samples].map(([name, times]) => [name, median(times)])) as Record<Name, number>;
}

function runner(box: ScratchHome, hook: string): (command: string) => string {
  return (command) => {
    const call = { tool_name: "Bash", tool_input: { command } };
    const input = JSON.stringify({ session_id: "s", cwd: box.project, hook_event_name: "PreToolUse", ...call });
    return spawnSync("/bin/sh", ["-c", hook], { env: box.env, cwd: box.project, input, encoding: "utf8" }).stdout;
  };
}

async function installedHook(box: ScratchHome): Promise<(command: string) => string> {
  await box.json(["install", "claude-code"]);
  const { hooks } = JSON.parse(readFileSync(join(box.env.HOME, ".claude/skills/tactful/hooks/hooks.json"), "utf8"));
  return runner(box, hooks.PreToolUse[1].hooks[0].command);
}

export default async function measure(): Promise<Figure[]> {
  const [box, bare] = [new ScratchHome(), new ScratchHome()];
  const { project: cwd } = box;
  const rules = GUARDS.map((text, n) =>
    parseMarkdownRule(text, { path: box.rule(`guard_${n}.md`, text), name: `guard_${n}` }, { kinds: [], hosts }),
  );
  const engine = createEngine();
  engine.setRules("bench", { rules, level: 1 });
  const home = process.env.HOME;
  try {
    // The peer reads its settings from the home folder.
    process.env.HOME = box.env.HOME;
    const { checkCommand } = await import("cc-safety-net/api");
    const [hook, unguarded] = [await installedHook(box), await installedHook(bare)];
    const peerHook = runner(box, `'${process.execPath}' '${PEER}' hook --claude-code`);
    const requestOf = (command: string) => ({
      host: "pi",
      session: "s",
      cwd,
      call: { tool: "bash", command },
      canAsk: true,
    });
    const askGuards = guardsAt(addressOf(box.paths, "pi"));
    const inProcess = {
      engine: (command: string) => engine.guards.judge(requestOf(command), () => true),
      adapter: (command: string) => askGuards(requestOf(command)),
      peer: (command: string) => checkCommand({ command, cwd }),
    };
    // Each fails silently, and a failure would be fast.
    for (const judge of [hook, peerHook, ...Object.values(inProcess)]) {
      const answer = JSON.stringify(await judge("git reset --hard"));
      if (!answer.includes("deny")) throw new Error(`A contender let a command go that it should deny: ${answer}`);
    }

    const hooks = await race(5, { hook, peerHook, unguarded, shell: runner(bare, "true") });
    const verdicts = await race(100, inProcess);
    // Some shells compare dates by the second, so the first second after an install may still see a request.
    await delay(1000);
    unguarded("ls");
    const started = bare.write("started", "");
    for (const program of ["curl", "cat", "head", "sleep"])
      bare.write(`bin/${program}`, `#!/bin/sh\necho >> '${started}'\n`, 0o755);
    unguarded("ls");

    const beside = (name: string, value: number, peer: string, baseline: number, atMost?: number): Figure => ({
      ...{ name, unit: "ms", value, baseline: { name: peer, value: baseline } },
      target: atMost === undefined ? undefined : { atMost },
    });
    return [
      beside(
        "installed hook before a shell call, with ten guards",
        hooks.hook,
        "cc-safety-net's hook",
        hooks.peerHook,
        0.2,
      ),
      beside("in-process verdict", verdicts.engine, "its checkCommand", verdicts.peer, 0.5),
      beside("the same from an adapter, by way of the daemon", verdicts.adapter, "its checkCommand", verdicts.peer),
      beside("installed hook with no guard", hooks.unguarded, "the host's shell alone", hooks.shell),
      { name: "programs that it starts", unit: "programs", value: readFileSync(started).length, target: { atMost: 0 } },
    ];
  } finally {
    process.env.HOME = home;
    await Promise.all([engine.close(), box.remove(), bare.remove()]);
  }
}
