import { defineRule } from "../../core/rule.ts";
import { plural } from "../../core/text.ts";
import { findMarkers } from "../../git/markers.ts";
import { selfCommand } from "../../system/self.ts";
import { todoSettings } from "./settings.ts";

export const openTodos = defineRule({
  name: "open_todos",
  label: "Open markers",
  description: "Files hold markers such as TODO or FIXME (todos.patterns).",
  enabled: false,
  every: "30m",
  cooldown: "4h",
  timeout: "60s",
  priority: "low",
  between_turns: true,
  async check(context) {
    const { threshold, patterns } = context.settings(todoSettings);
    const { found, truncated } = await findMarkers(context.git.run, patterns);
    if (found.length < threshold) return context.explain(`${found.length} of ${threshold} markers`);
    const files = new Set(found.map(({ path }) => path));
    const anyOf = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(patterns);
    const count = `${truncated ? "At least " : ""}${plural(found.length, `${anyOf} marker`)}`;
    return {
      text: `${count} in ${plural(files.size, "file")}.`,
      evidence: found.length,
      actions: [{ id: "list", label: "List them", harmless: true, handler: "list" }],
    };
  },
  handlers: {
    list: ({ root, settings }) => ({
      argv: selfCommand("step", "markers", "--", ...settings(todoSettings).patterns),
      cwd: root,
      shows: "locations",
    }),
  },
});
