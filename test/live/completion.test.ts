import { join } from "node:path";
import { test } from "vitest";
import { Lab } from "./support/index.ts";
import { LIVE_DIR } from "./support/lab.ts";

const shell = (name: string) => join(LIVE_DIR, "shells/bin", name);

test.each([
  { name: "bash", argv: ["bash", "--norc"], load: "source <(tactful completion bash)" },
  { name: "zsh", argv: [shell("zsh"), "-f"], load: "autoload compinit; compinit -u; source <(tactful completion zsh)" },
  {
    name: "zsh, from its fpath",
    argv: [shell("zsh"), "-f"],
    load: "tactful completion zsh > ~/_tactful; fpath=(~ $fpath); autoload compinit; compinit -u",
  },
  { name: "fish", argv: [shell("fish"), "--no-config"], load: "tactful completion fish | source" },
])("$name completes commands, options, rule names and paths", async ({ argv, load }) => {
  const lab = await Lab.create();
  lab.rule("zebra crossing.md", "---\non: manual\n---\nLook both ways.\n");
  lab.write("session.jsonl", "");
  await lab.tactful("list");
  const terminal = lab.terminal(argv);
  await terminal.type(`${load}; echo loaded-$HOME`);
  await terminal.waitFor("loaded-/");

  for (const [typed, completed] of [
    ["tactful unrem", "tactful unremind"],
    ["tactful daemon start --fore", "tactful daemon start --foreground"],
    ["tactful snooze zeb", "tactful snooze zebra\\ crossing"],
    ["tactful replay ses", "tactful replay session.jsonl"],
  ]) {
    terminal.press("C-u");
    terminal.press("-l", typed);
    terminal.press("Tab");
    await terminal.waitFor(completed);
  }
});
