import { describe, expect, it } from "vitest";
import * as z from "zod";
import { defineSection, duration } from "../core/settings.ts";
import { ConfigFormat } from "./parse.ts";

const format = new ConfigFormat([
  defineSection("git", { commit_after: duration.prefault("1h"), auto_fetch: z.boolean().default(true) }),
  defineSection("forge", { port: z.int().default(1) }, { userOnly: true }),
]);
const parse = (text: string, options = {}) =>
  format.parse(text, "config.toml", { ruleNames: ["tests_stale"], ...options });

describe("a mistake names the file, the line and the nearest valid value", () => {
  it.each([
    ['\ntick_intervall = "1m"', /^config.toml:2: .*Did you mean "tick_interval"\?/],
    ['[git]\nauto_fetch = true\ncommit_afer = "1h"', /^config.toml:3: .*Did you mean "commit_after"\?/],
    ['commit_after = "1h"', /^config.toml:1: .*belongs under \[git\]/],
    ["# mine\n[gti]", /^config.toml:2: .*Did you mean "git"\?/],
    ['[git]\ncommit_after = "1 huor"', /^config.toml:2: git.commit_after: .*Did you mean "1h"\?/],
    ['git.commit_after = "-5m"', /^config.toml:1: .*Did you mean "5m"\?/],
    ["[git]\ncommit_after = 60", /^config.toml:2: .*"60s"/],
    ["[git]\ncommit_after = 1h", /^config.toml:2:\d+: .*double quotes/],
    ['[rules.tests_stale]\n\npriority = "hgih"', /^config.toml:3: .*Did you mean "high"\?/],
    ['[rules.tests_stale]\ncooldwn = "1m"', /^config.toml:2: .*Did you mean "cooldown"\?/],
    ["\n\n[rules.test_stale]\nenabled = false", /^config.toml:3: .*Did you mean "tests_stale"\?/],
    ["[budget]\nwakes = -1", /^config.toml:2: budget.wakes/],
  ])("%j", (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });
});

it("reads other letter case and CRLF as the clean file", () => {
  const clean = 'interrupt_priority = "high"\n[git]\ncommit_after = "2h"\n[rules.tests_stale]\npriority = "low"\n';
  const saved = clean.toUpperCase().replaceAll("\n", "\r\n\r\n");
  expect(format.merge([parse(saved)])).toEqual(format.merge([parse(clean)]));
});

it("lays a project's keys over the user's, one by one", () => {
  const user = parse('[git]\ncommit_after = "2h"\nauto_fetch = false\n[rules.tests_stale]\npriority = "high"');
  const project = parse('[git]\ncommit_after = "90s"\n[rules.tests_stale]\nenabled = false');
  expect(format.merge([user, project])).toMatchObject({
    tick_interval: 60_000,
    git: { commit_after: 90_000, auto_fetch: false },
    rules: { tests_stale: { priority: "high", enabled: false } },
  });
});

it("keeps a project away from what only the user may set", () => {
  expect(() => parse("[forge]\nport = 2", { restricted: true })).toThrow("Only your own config.toml");
});
