import { defineRule } from "../../core/rule.ts";
import { plural, printable } from "../../core/text.ts";
import { selfCommand } from "../../system/self.ts";
import { fileKinds } from "./files.ts";
import { docSettings } from "./settings.ts";
import { branchSnapshot, unlessPartial } from "./snapshot.ts";

export const docsStale = defineRule({
  name: "docs_stale",
  label: "Stale docs",
  description: "This branch changes much source and no docs.",
  enabled: false,
  every: "30m",
  cooldown: "4h",
  priority: "low",
  between_turns: true,
  async check(context) {
    const snapshot = await branchSnapshot(context);
    if (!snapshot) return;
    const { branch, head } = snapshot.checkout;
    const fork = await context.git.forkPoint();
    if (!fork) return context.explain("there is no default branch to compare with");

    const { isDoc, isSource, isTest } = fileKinds(context);
    const changed = await unlessPartial(context, snapshot, context.git.diff(fork));
    if (!changed) return;
    if ([...changed, ...snapshot.work].some(({ path }) => isDoc(path)))
      return context.explain("the branch changes docs");
    const source = changed.filter(({ path }) => isSource(path) && !isTest(path));
    const lines = source.reduce((sum, { added, removed }) => sum + added + removed, 0);
    const size = `${plural(lines, "line")} in ${plural(source.length, "source file")}`;
    const { source_lines, source_files } = context.settings(docSettings);
    if (lines < source_lines && source.length < source_files) return context.explain(`the branch changes only ${size}`);
    return {
      text: `${printable(branch)} changes ${size}, and no docs.`,
      evidence: [branch, head],
      actions: [{ id: "list", label: "List the files", harmless: true, handler: "list", args: fork }],
    };
  },
  handlers: {
    list: ({ root }, { args }) => ({ argv: selfCommand("step", "files", String(args)), cwd: root }),
  },
});
