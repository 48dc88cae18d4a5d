import { defineFeatureRule } from "../../core/feature.ts";
import { plural } from "../../core/text.ts";
import { findMarkers } from "../../git/markers.ts";
import { selfCommand } from "../../system/self.ts";
import { todoSettings } from "./settings.ts";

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
<<<<<<< ours
    const { found, truncated } = await findMarkers(context.git.run);
    const { threshold } = context.settings(todoSettings);
    if (found.length < threshold) return context.explain(`${found.length} of ${threshold} markers`);
    const files = new Set(found.map(({ path }) => path));
    const count = `${truncated ? "At least " : ""}${plural(found.length, "TODO, FIXME, HACK or XXX marker")}`;
=======
    const found = await context.git.run(await search(context, "--only-matching", "--no-line-number", "--null"));
    // Exit code 1 means no match.
    const matches = found.code === 1 ? [] : records(outputOf(found), "\n");
    const { threshold, patterns } = context.settings(todoSettings);
    if (matches.length < threshold) return context.explain(`${matches.length} of ${threshold} markers`);
    const files = new Set(matches.map((match) => match.split("\0")[0]));
    const count = `${found.truncated ? "At least " : ""}${plural(matches.length, `${anyOf(patterns)} marker`)}`;
>>>>>>> theirs
    return {
      text: `${count} in ${plural(files.size, "file")}.`,
      evidence: found.length,
      actions: [{ id: "list", label: "List them", harmless: true, handler: "list" }],
    };
  },
  handlers: {
    list: ({ root }) => ({ argv: selfCommand("step", "markers"), cwd: root, shows: "locations" }),
  },
});
<<<<<<< ours
=======

function anyOf(words: string[]): string {
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(words);
}

async function search({ git, settings }: Context, ...flags: string[]): Promise<string[]> {
  const isRepository = (await git.run(["rev-parse", "--git-dir"])).code === 0;
  const files = [isRepository ? "--untracked" : "--no-index", "--exclude-standard", "--no-recurse-submodules", "-I"];
  const pattern = ["--word-regexp", "--extended-regexp", "-e", settings(todoSettings).patterns.join("|")];
  return ["-c", "core.quotePath=false", "grep", "--no-color", "--no-column", ...files, ...flags, ...pattern];
}
>>>>>>> theirs
