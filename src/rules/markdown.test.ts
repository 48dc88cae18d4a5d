import { tmpdir } from "node:os";
import { describe, expect, it } from "vitest";
import { play } from "../../test/support/timeline.ts";
import { CORE_EVENT_KINDS } from "../core/event.ts";
import { hosts } from "../hosts/index.ts";
import { parseMarkdownRule } from "./markdown.ts";

const parse = (text: string) =>
  parseMarkdownRule(text, { path: "rules/mine.md", name: "mine" }, { kinds: CORE_EVENT_KINDS, hosts });
const CLEAN =
  "---\non: turn.ended # a comment\nto: agent\nmoment: continue\non_interrupt: skip\n---\nSay which tests\nyou ran.\n";

describe("a Markdown rule", () => {
  it.each([
    ["as written", CLEAN],
    ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["after blank lines", `\n\n${CLEAN}\n\n`],
    ["with spaces after its fences", CLEAN.replaceAll("---", "--- ")],
    ["in other letter case", CLEAN.replace(/^\w+: \S+/gm, (field) => field.toUpperCase())],
  ])("is read %s", (_, text) => {
    const rule = parse(text);
    expect(rule).toMatchObject({
      name: "mine",
      on: ["turn.ended"],
      to: "agent",
      moment: "continue",
      scope: "conversation",
    });
    expect(rule.check({})).toEqual({ text: "Say which tests\nyou ran." });
  });

  it.each(["on: manual", "manual: true", "manual"])("is manual with %j", (trigger) => {
    expect(parse(`---\n${trigger}\n---\nText`).trigger).toBe("manual");
  });

  it.each([
    ["Just text", /^rules\/mine.md:1: A rule starts with front matter/],
    ["---\non: turn.ended\nto: agent\n---\nText", /:3: .*must state on_interrupt/],
    ["---\non: turn.endd\n---\nText", /:2: .*Did you mean "turn.ended"\?/],
    ["\n---\non: turn.ended\ncooldwon: 1m\n---\nText", /:4: .*Did you mean "cooldown"\?/],
    ["---\nevery: 10\n---\nText", /:2: every: .*"10s"/],
    ["---\nevery: 10m\nmatch: a\n---\nText", /:3: .*add run/],
    ["---\nevery: 10m\nrun: ls\nmatch: '('\n---\nText", /:4: match: Invalid regular expression/],
    ["---\nevery: 10m\nevery: 1m\n---\nText", /:3: This is not valid YAML/],
    ["---\nevery: 10m\nlabel: *Urgent*\n---\nText", /^rules\/mine.md:3: This is not valid YAML.*quotes/],
    ["---\nevery: 10m\n---\n", /no text/],
    ["---\non: tool.finished\nif:\n  command: make clean, rm\n---\nText", /:4: Put several values in brackets/],
    ["---\non: tool.finished\nUnless:\n  Branch: main, master\n---\nText", /:4: Put several values in brackets/],
    ["---\non: tool.finished\nif:\n  command: [“make clean”]\n---\nText", /:4: Curly quotes/],
  ])("%j is refused", (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });

  it.each(["path: 'a, b.txt'", "command: /echo a, b/", "text: a, b", "text: '“'"])("takes the condition %s", (line) => {
    expect(parse(`---\non: tool.finished\nif:\n  ${line}\n---\nText`).condition).toBeDefined();
  });
});

describe("a shell rule", () => {
  async function timelineOf(frontMatter: string) {
    const timeline = await play({ project: tmpdir() });
    timeline.engine.setRules("file", {
      level: 1,
      rules: [parse(`---\non: ping\n${frontMatter}\n---\nGot: {{output}}`)],
    });
    return timeline;
  }

  it.each([
    ["run: echo hello", ["Got: hello"]],
    ["run: exit 1", []],
    ["run: echo oh >&2; exit 3\nwhen: failure", ["Got: oh"]],
    ["run: 'true'\nwhen: failure", []],
    ["run: 'true'\nwhen: output", []],
    ["run: echo '$&'; exit 1\nwhen: output", ["Got: $&"]],
    ["run: echo 95% full\nmatch: 9\\d%", ["Got: 95% full"]],
    ["run: echo 15% full\nmatch: 9\\d%", []],
    ["run: grep -o '$(touch x)'", ["Got: $(touch x)"]],
  ])("%j says %j", async (frontMatter, texts) => {
    const timeline = await timelineOf(frontMatter);
    await timeline.emit("ping", { data: { branch: "$(touch x)" } });
    expect(timeline.inbox().map(({ text }) => text)).toEqual(texts);
  });

  it("whose command is missing allows five stops, and gives one warning", async () => {
    const timeline = await play({ project: tmpdir() });
    const fields =
      "on: turn.ended\nto: agent\nmoment: continue\non_interrupt: skip\nrun: no-such-linter\nwhen: failure";
    timeline.engine.setRules("file", { level: 1, rules: [parse(`---\n${fields}\n---\nFix the lint.`)] });
    const agent = timeline.agent();
    for (let stop = 0; stop < 5; stop++) {
      expect(await agent.turn()).toEqual({});
      await timeline.advance("10m");
    }
    expect(timeline.told).toMatchObject([{ rule: "health", text: expect.stringContaining("no-such-linter") }]);
  });

  it("whose pattern backtracks for ever is broken, not waited for", async () => {
    const timeline = await timelineOf(`run: echo ${"a".repeat(60)}b\nmatch: ^(a+)+$`);
    await timeline.emit("ping");
    expect(timeline.why("mine")[0]).toMatchObject({ outcome: "broken", reason: expect.stringContaining("timed out") });
  });
});
