import { expect, it } from "vitest";
import { unknownWord } from "./errors.ts";

const RULES = [
  ...["budget", "timer", "tell", "health", "stuck", "untested_changes", "uncommitted_changes", "unpushed_commits"],
  ...["tests_stale", "review_incoming", "forge_checks"],
];

it.each([
  ["unpushed", "unpushed_commits"],
  ["tests", "tests_stale"],
  ["incoming", "review_incoming"],
  ["Unpushed-Commits", "unpushed_commits"],
  ["stale_tests", "tests_stale"],
  ["pushed", "unpushed_commits"],
  ["uncomitted", "uncommitted_changes"],
  ["tiemr", "timer"],
  ["timers", "timer"],
])("takes %s for %s", (word, meant) => {
  expect(unknownWord("rule", word, RULES)).toBe(`Unknown rule "${word}". Did you mean "${meant}"?`);
});

it.each(["banana", "lint", "git", "x", "", "deploy_checks_daily"])("makes no guess at %j", (word) => {
  expect(unknownWord("rule", word, RULES)).toBe(`Unknown rule "${word}".`);
});
