import { defineFeatureRule } from "../../core/feature.ts";
import { plural } from "../../core/text.ts";
import { outputOf, records } from "../../git/quiet.ts";
import { printStep } from "./actions.ts";
import { todoSettings } from "./settings.ts";
import type { Context } from "./snapshot.ts";

export const openTodos = defineFeatureRule({
  name: "open_todos",
  label: "Open markers",
  description: "Files that git does not ignore hold todos.threshold TODO, FIXME, HACK or XXX markers.",
  enabled: false,
  every: "30m",
  cooldown: "4h",
  timeout: "60s",
  priority: "low",
  between_turns: true,
  async check(context) {
    const found = await context.git.run(await search(context, "--only-matching", "--no-line-number", "--null"));
    // Exit code 1 means no match.
    const matches = found.code === 1 ? [] : records(outputOf(found), "\n");
    const { threshold } = context.settings(todoSettings);
    if (matches.length < threshold) return context.explain(`${matches.length} of ${threshold} markers`);
    const files = new Set(matches.map((match) => match.split("\0")[0]));
    const count = `${found.truncated ? "At least " : ""}${plural(matches.length, "TODO, FIXME, HACK or XXX marker")}`;
    return {
      text: `${count} in ${plural(files.size, "file")}.`,
      evidence: matches.length,
      actions: [{ id: "list", label: "List them", harmless: true, handler: "list" }],
    };
  },
  handlers: {
    list: async (context) => printStep(context.root, await search(context, "--line-number"), "locations"),
  },
});

async function search({ git }: Context, ...flags: string[]): Promise<string[]> {
  const isRepository = (await git.run(["rev-parse", "--git-dir"])).code === 0;
  const files = [isRepository ? "--untracked" : "--no-index", "--exclude-standard", "--no-recurse-submodules", "-I"];
  const pattern = ["--word-regexp", "--extended-regexp", "TODO|FIXME|HACK|XXX"];
  return ["-c", "core.quotePath=false", "grep", "--no-color", "--no-column", ...files, ...flags, ...pattern];
}
