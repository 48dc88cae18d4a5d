import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ScratchHome } from "../test/support/scratch-home.ts";

const WORDS =
  "parser cache token retry schema index queue socket header branch render upload invoice session locale".split(" ");

/** A sentence that differs with `n`. */
export function sentence(n: number): string {
  const word = (step: number): string | undefined => WORDS[(n * step + (n >> 3)) % WORDS.length];
  return `Make the ${word(1)} keep its ${word(7)} when the ${word(11)} in src/${word(4)}/part${n}.ts fails.`;
}

export function times<Item>(count: number, make: (n: number) => Item): Item[] {
  return Array.from({ length: count }, (_, n) => make(n));
}

/** A home after some weeks of use, with `size` times as much of everything. */
export class LivedInHome extends ScratchHome {
  readonly size: number;
  /** The installed commands for Claude Code. */
  commands = { hook: "", guard: "" };
  /** Stands for the host's process. If that were the bench's own, each command would count as an agent's. */
  readonly host = spawn("cat");

  constructor(size: number) {
    super();
    this.size = size;
  }

  override async remove(): Promise<void> {
    this.host.kill();
    await super.remove();
  }

  async fill(): Promise<void> {
    const [{ size }, client] = [this, this.client()];
    this.#fillRepository();
    for (let n = 0; n < 10 * size; n++) {
      this.rule(`news_${n}.md`, `---\non: ci.step${n}\npriority: low\n---\n${sentence(n)}\n`);
      this.rule(`guard_${n}.md`, `---\non: tool.requested\nif: { command: deploy-${n} * }\nverdict: deny\n---\nNo.\n`);
    }
    await this.json(["install", "claude-code"]);
    const { hooks } = JSON.parse(readFileSync(join(this.root, "home/.claude/skills/tactful/hooks/hooks.json"), "utf8"));
    const commands = Object.values<{ hooks: { command: string }[] }[]>(hooks)
      .flat()
      .map(({ hooks }) => hooks[0]?.command ?? "");
    this.commands = {
      hook: hooks.Stop[0].hooks[0].command,
      guard: commands.find((each) => / guard /.test(each)) ?? "",
    };

    for (let n = 0; n < 10 * size; n++) {
      await client.call("emit", { kind: `ci.step${n}` });
      await client.call("reminders.add", { words: [`${n + 1}h`, sentence(n)] });
      await client.call("todo.add", { text: sentence(n) });
    }
    for (let n = 0; n < 30 * size; n++) {
      const turn = { session_id: `conversation-${n % (3 * size)}`, prompt_id: `p${n}` };
      await this.hook("claude-code", { ...turn, hook_event_name: "UserPromptSubmit", prompt: sentence(n) });
      await this.hook("claude-code", { ...turn, hook_event_name: "Stop", last_assistant_message: "Done." });
    }
  }

  /** 1,000 files, 20 of them changed, and five branches with a commit each. */
  #fillRepository(): void {
    const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "maintenance.auto=false"];
    const git = (...args: string[]) =>
      execFileSync("git", [...identity, ...args], { cwd: this.project, env: this.env });
    const change = (n: number, text: string) => this.write(`project/src/${n % 50}/part${n}.ts`, `// ${text}\n`);
    times(1000 * this.size, (n) => change(n, sentence(n)));
    git("init", "-q", "--bare", "../remote");
    git("init", "-qb", "main");
    git("add", ".");
    git("commit", "-qm", "Start");
    git("remote", "add", "origin", "../remote");
    git("push", "-qu", "origin", "main");
    for (let n = 0; n < 5 * this.size; n++) {
      git("switch", "-qc", `work-${n}`, "main");
      change(n, "On a branch");
      git("commit", "-qam", sentence(n));
    }
    times(20 * this.size, (n) => change(n + 500, "Changed"));
  }
}
