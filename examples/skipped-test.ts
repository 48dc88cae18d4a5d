import { defineRule } from "tactful";

const SKIP = /\b(?:it|test|describe)\.(?:skip|only)\(|@pytest\.mark\.skip|\bt\.Skip\(|#\[ignore\]/g;

/** Each host names an edit's arguments in its own way, but all of them call the replaced text "old…". */
function skipsAdded(value: unknown, name = ""): number {
  if (typeof value === "object" && value)
    return Object.entries(value).reduce((sum, [key, part]) => sum + skipsAdded(part, key), 0);
  if (typeof value !== "string") return 0;
  const count = (text: string): number => text.match(SKIP)?.length ?? 0;
  if (!value.includes("*** Begin Patch")) return name.startsWith("old") ? -count(value) : count(value);
  return count(value.replace(/^[^+].*/gm, "")) - count(value.replace(/^[^-].*/gm, ""));
}

export default defineRule({
  description: "An agent's edit switches a test off.",
  on: "tool.finished",
  cooldown: "10m",
  check({ event: { data, content } }) {
    if (!data.ok || !/edit|write|patch|replace/i.test(data.tool) || skipsAdded(content.input) <= 0) return;
    return {
      text: "An agent has switched a test off. Make sure that it is not hiding a failure.",
      actions: [{ id: "diff", label: "Review the changes", harmless: true, argv: ["git", "diff"], shows: "diff" }],
    };
  },
});
