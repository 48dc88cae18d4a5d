import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/system/self.ts";
import { Sandbox } from "../support/sandbox.ts";

const fixture = (host: string) => packagePath("test/fixtures/transcripts", `${host}.jsonl`);
const toAgent = (moment: string, on = "turn.ended") =>
  `---\non: ${on}\nto: agent\nmoment: ${moment}\non_interrupt: skip\n---\nSay which tests you ran.`;
const toPerson = (fields: string) => `---\n${fields}\n---\nLook up.`;
const verdictsOf = ({ timeline }, name: string) =>
  timeline
    .filter(({ rule }) => rule === name)
    .map(({ type, gate }) => (gate && type !== "said" ? `${type} by ${gate}` : type));

/** A pi transcript with a turn at each of these minutes. */
function turnsAt(minutes: number[], reply: object[] = [{ role: "assistant", content: "Done.", stopReason: "stop" }]) {
  const rows = minutes.flatMap((minute) => {
    const timestamp = new Date(Date.UTC(2026, 0, 5, 9, minute)).toISOString();
    return [{ role: "user", content: "Carry on." }, ...reply].map((message) => ({
      type: "message",
      timestamp,
      message,
    }));
  });
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

function snapshot(folder: string) {
  return readdirSync(folder, { recursive: true }).map((file) => [file, statSync(join(folder, String(file))).ctimeMs]);
}

test.each(["claude-code", "codex", "pi"])(
  "%s: says what was said, what was held back and why, and the cost",
  async (host) => {
    const sandbox = new Sandbox();
    sandbox.rule("tests.md", toAgent("continue"));
    const result = await sandbox.json(["replay", fixture(host)]);

    const continued = ["said", "dropped by loop_guard"];
    expect(verdictsOf(result, "tests")).toEqual([
      ...[...continued, "dropped by interrupted"],
      ...[...continued, ...continued, "held by safe_moment"],
    ]);
    expect(result).toMatchObject({ host, prompts: 6, requests: 3, unreadable: { count: 0 } });
    expect(result.rules).toContainEqual({ rule: "tests", checks: 8, said: 3, heldBack: 5, tokens: 24, requests: 3 });
    expect(result.tokens).toBeGreaterThan(24);

    const { stdout } = await sandbox.run(["replay", fixture(host)]);
    expect(stdout).toMatch(
      /> Add a parser\n.*tests said to the agent: it continued the turn \(8 tokens\)\n +Say which/s,
    );
    expect(stdout).toContain("tests dropped: the turn was interrupted");
  },
);

test("conditions and guards are replayed, and a rule that nothing met says so", async () => {
  const sandbox = new Sandbox();
  const guard = (command) =>
    `---\non: tool.requested\nif: { command: ${command} }\nverdict: deny\n---\nNot {{command}}.`;
  sandbox.rule("listing.md", guard("ls missing"));
  sandbox.rule("pushing.md", guard("git push"));
  const alone = await sandbox.json(["replay", fixture("pi")]);
  expect(alone.timeline).toContainEqual(expect.objectContaining({ type: "denied", text: "Not ls missing." }));
  expect(alone.tokens).toBeGreaterThan(0);
  expect(alone.notReplayed).toContainEqual({ rule: "pushing", reason: "nothing in the transcript met its conditions" });

  const note =
    'on: tool.finished\nif: { tool: edit, path: "./parser.js" }\nto: agent\non_interrupt: skip\nmid_turn: true';
  sandbox.rule("parser.md", `---\n${note}\nonce: true\n---\n{{path}} is shared.`);
  const { timeline } = await sandbox.json(["replay", fixture("pi")]);
  expect(timeline.filter(({ rule }) => rule === "parser")).toMatchObject([
    { type: "said", text: "parser.js is shared." },
  ]);
});

test("wakes come on the replay's clock, and what waits at the end is listed", async () => {
  const sandbox = new Sandbox();
  sandbox.rule("wake.md", toAgent("wake"));
  sandbox.rule("later.md", toAgent("next-prompt"));
  const result = await sandbox.json(["replay", sandbox.write("t.jsonl", turnsAt([0, 5]))]);
  const linesOf = (name: string) =>
    result.timeline.filter(({ rule, gate }) => rule === name && !gate).map(({ reason }) => reason);
  expect(linesOf("wake")).toEqual(["it woke the agent", "it woke the agent"]);
  expect(linesOf("later")).toEqual([
    "it went with your prompt",
    "it waits for a prompt, and the transcript has no more",
  ]);
});

test("timers and cooldowns follow the transcript's times, across a gap of years", async () => {
  const sandbox = new Sandbox();
  sandbox.rule("cool.md", toPerson("on: turn.ended"));
  sandbox.rule(
    "clock.ts",
    'export default defineRule({ every: "10m", cooldown: "0s", check: ({ now }) => ({ key: String(now), text: "Now." }) });',
  );
  sandbox.config('[rules.cool]\ncooldown = "20m"');
  const short = await sandbox.json(["replay", sandbox.write("t.jsonl", turnsAt([0, 10, 25]))]);
  expect(verdictsOf(short, "cool")).toEqual(["said", "dropped by cooldown", "said"]);
  const times = short.timeline.filter(({ rule, type }) => rule === "clock" && type === "said").map(({ at }) => at);
  expect(times).toEqual([0, 10, 20].map((minute) => Date.UTC(2026, 0, 5, 9, minute)));

  const long = await sandbox.json(["replay", sandbox.write("t.jsonl", turnsAt([0, 5_000_000, 1]))]);
  expect(verdictsOf(long, "cool")).toEqual(["said", "said", "said"]);
});

test("it runs nothing, starts nothing and leaves nothing, and lists the rules that it could not replay", async () => {
  const sandbox = new Sandbox();
  const touch = ["touch", join(sandbox.root, "ran")];
  const code = (check: string) => `export default defineRule({ on: "turn.ended", check: ${check} });`;
  sandbox.rule("shell.md", toPerson(`on: ci.failed\nrun: ${touch.join(" ")}`));
  sandbox.rule("catches.ts", code(`({ exec }) => exec(${JSON.stringify(touch)}).catch(() => ({ text: "Caught." }))`));
  sandbox.rule("branch.ts", code("async ({ git }) => ({ text: String(await git.branch()) })"));
  sandbox.rule("editor.md", toPerson("on: editor.BufEnter"));
  sandbox.rule("unloadable.md", "No front matter.");
  sandbox.rule("throws.ts", code('() => { throw new Error("Oops"); }'));
  sandbox.rule(
    "offers.ts",
    code(`() => ({ text: "Go?", actions: [{ id: "go", label: "Go", argv: ${JSON.stringify(touch)} }] })`),
  );
  const TMPDIR = join(sandbox.root, "tmp");
  mkdirSync(TMPDIR);
  const before = snapshot(sandbox.root).filter(([file]) => file !== "tmp");

  const result = await sandbox.json(["replay", fixture("pi")], { env: { TMPDIR } });
  expect(Object.fromEntries(result.notReplayed.map(({ rule, reason }) => [rule, reason]))).toMatchObject({
    shell: "it needs the live machine",
    catches: "it needs the live machine",
    branch: "it needs the live machine",
    uncommitted_changes: "it needs the live machine",
    editor: "the transcript gave it no editor.BufEnter event",
    unloadable: expect.stringContaining("front matter"),
  });
  for (const rule of ["shell", "catches", "branch"]) expect(verdictsOf(result, rule)).toEqual([]);
  expect(result.timeline).toContainEqual(expect.objectContaining({ rule: "throws", type: "broken", reason: "Oops" }));
  expect(verdictsOf(result, "offers")).toContain("said");
  expect(snapshot(sandbox.root).filter(([file]) => file !== "tmp")).toEqual(before);
  expect(existsSync(sandbox.paths.state)).toBe(false);
});

test("a rule that spins is taken out, although the replay's clock stands still", async () => {
  const sandbox = new Sandbox();
  sandbox.rule("spins.ts", 'export default defineRule({ on: "turn.ended", timeout: "1s", check() { for (;;); } });');
  const { notReplayed, prompts } = await sandbox.json(["replay", fixture("pi")]);
  expect(notReplayed).toContainEqual({ rule: "spins", reason: "it took more than 1s" });
  expect(prompts).toBe(6);
});

test("a project's rules count only while trusted, and the state that says so is left as it is", async () => {
  const sandbox = new Sandbox();
  sandbox.write("project/.tactful/rules/team.md", toPerson("on: turn.ended"));
  sandbox.rule("off.md", toPerson("on: turn.ended"));
  const replay = async () => {
    const { stdout, stderr } = await sandbox.run(["replay", fixture("pi"), "--json"]);
    return {
      spoke: JSON.parse(stdout)
        .rules.filter(({ checks, rule }) => checks && /team|off/.test(rule))
        .map(({ rule }) => rule),
      stderr,
    };
  };
  expect(await replay()).toEqual({ spoke: ["off"], stderr: expect.stringContaining("tactful trust") });

  await sandbox.trust();
  await sandbox.run(["disable", "off"]);
  expect(await replay()).toEqual({ spoke: ["team"], stderr: "" });
  await sandbox.kill();
  const before = snapshot(sandbox.home);
  expect((await replay()).spoke).toEqual(["team"]);
  expect(snapshot(sandbox.home)).toEqual(before);

  sandbox.write("project/.tactful/rules/team.md", toPerson("on: prompt.submitted"));
  expect((await replay()).spoke).toEqual([]);
});

test("--rule tries a file that is not installed, and refuses a broken one", async () => {
  const sandbox = new Sandbox();
  const failing = [0, 1, 2].flatMap((id) => [
    { role: "assistant", content: [{ type: "toolCall", id: `${id}`, name: "bash", arguments: { command: "make" } }] },
    { role: "toolResult", toolCallId: `${id}`, toolName: "bash", isError: true, content: "No rule" },
  ]);
  const transcript = sandbox.write("t.jsonl", turnsAt([0], failing));
  const { timeline } = await sandbox.json(["replay", transcript, "--rule", packagePath("examples/failing-command.ts")]);
  expect(timeline).toContainEqual(
    expect.objectContaining({
      rule: "failing-command",
      type: "said",
      to: "person",
      text: expect.stringContaining("make"),
    }),
  );
  // The transcript stops in the middle of its turn, which is not an interruption.
  expect(timeline.map(({ type }) => type)).not.toContain("interrupted");

  const { code, stderr } = await sandbox.run([
    "replay",
    transcript,
    "--rule",
    sandbox.write("x.md", toPerson("on: turn.endd")),
  ]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/x\.md:2: .*turn\.ended/);
});

test("the list that the agent kept with Tactful's todo tool reaches the todo rules", async () => {
  const sandbox = new Sandbox();
  const input = { action: "add", texts: ["Write the lexer", "Ship it"] };
  const rows = turnsAt(
    [0],
    [
      { role: "assistant", content: [{ type: "toolCall", id: "1", name: "tactful_todo", arguments: input }] },
      { role: "toolResult", toolCallId: "1", toolName: "tactful_todo", content: "Added." },
    ],
  );
  const { timeline } = await sandbox.json(["replay", sandbox.write("t.jsonl", `${rows}{"type":"compaction"}`)]);
  expect(timeline).toContainEqual(
    expect.objectContaining({ type: "said", to: "agent", text: expect.stringContaining("Write the lexer") }),
  );
});

test("a large file shows progress, unreadable rows are reported, and prompts cannot drive the terminal", async () => {
  const sandbox = new Sandbox();
  const padding = `${JSON.stringify({ type: "custom", data: "x".repeat(100_000) })}\n`.repeat(120);
  const rows = readFileSync(fixture("pi"), "utf8").replace("Add a parser", "\\u001b[2JAdd");
  const { code, stdout, stderr } = await sandbox.run(["replay", sandbox.write("t.jsonl", `{oops\n${rows}${padding}`)]);
  expect(code).toBe(0);
  expect(stderr.match(/^Read \d+% of 11 MB$/gm)).toHaveLength(10);
  expect(stdout).toContain("1 row could not be read\n  line 1: it is not valid JSON");
  expect(stdout).toContain("> \\u001b[2JAdd");
});

test("what cannot be replayed is refused with its cause", async () => {
  const sandbox = new Sandbox();
  const refusal = async (file: string) => {
    const { code, stdout, stderr } = await sandbox.run(["replay", file, "--json"]);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    return stderr;
  };
  expect(await refusal("missing.jsonl")).toContain("not there");
  expect(await refusal(".")).toContain("a folder");
  expect(await refusal("package.json")).toContain("not a transcript");
  const timeless = sandbox.write("t.jsonl", turnsAt([0]).replaceAll("timestamp", "time"));
  expect(await refusal(timeless)).toContain("Line 1 cannot be read: it has no timestamp");
  sandbox.config("tick_interval = 5");
  expect(await refusal(fixture("pi"))).toContain("config.toml:1");
});
