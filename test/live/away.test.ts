import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { addPhone, ignoredReplies, noticeWith } from "./support/away.ts";
import { Lab } from "./support/index.ts";
import { addDesktop } from "./support/neovim.ts";
import { Phone, startNtfy } from "./support/ntfy.ts";

test("an agent's question leaves alone someone who types in its pane, and follows them to the phone", async () => {
  const lab = await Lab.create();
  const desktop = await addDesktop(lab);
  lab.config('away_after = "4s"');
  const agent = lab.agent("pi");
  await agent.install();
  const { phone } = await addPhone(lab);
  const terminal = await agent.open();
  const keyboard = lab.terminal([
    "env",
    "-u",
    "TMUX",
    "TERM=xterm",
    "tmux",
    "-S",
    lab.tmuxSocket,
    "attach",
    "-t",
    terminal.pane,
  ]);
  const typing = setInterval(() => keyboard.press("Left"), 500);
  onTestFinished(() => clearInterval(typing));

  lab.model
    .when("ask me", { tool: "ask", input: { question: "Which database?" } }, "Asked.")
    .when("own words: SQLite, please", "SQLite it is.");
  await terminal.type("ask me");
  await terminal.waitFor("Asked.");
  // Twice as long as it takes to count as away.
  await expect.poll(async () => Date.now() - (await lab.call("inbox"))[0].createdAt).toBeGreaterThan(8000);
  expect([phone.received, await desktop()]).toEqual([[], ""]);
  expect(await lab.tactful("why", "needs_input")).toContain("you are looking at its agent");

  clearInterval(typing);
  const { title, message } = await noticeWith(phone, "asks: Which database?");
  expect([title, await desktop()]).toEqual(["Needs input · project", expect.stringContaining("Which database?")]);
  const code = /the code (\w+)/.exec(message)[1];
  await phone.type("Postgres");
  await phone.type(`${code.toUpperCase()} SQLite, please`);
  await terminal.waitFor("SQLite it is.");
  await expect.poll(() => phone.shown()).toEqual([]);
  await phone.type(`${code} No, MySQL`);
  await expect.poll(() => ignoredReplies(lab)).toBe(2);
  expect(await lab.tactful("why", "needs_input")).toMatch(
    /the action answer from ntfy.*went to ntfy.*desktop showed it/s,
  );
});

const ASKS = `import { appendFileSync } from "node:fs";
const note = (context, { args }) => (appendFileSync(context.root + "/answers", args + "\\n"), { done: "Noted." });
export default defineRule({
  on: "asks",
  check: ({ event: { data } }) => ({ text: data.text, actions: [
    { id: "allow", label: "Allow", handler: "note", args: "allow " + data.text, afar: "if-whole" },
    { id: "deny", label: "Deny", handler: "note", args: "deny", afar: "always" },
    { id: "run", label: "Run", handler: "run", afar: "always" },
    { id: "always", label: "Always", handler: "note", args: "always" },
  ] }),
  handlers: { note, run: () => ({ argv: ["touch", "ran"] }) },
});`;

async function askingLab() {
  const lab = await Lab.create();
  lab.rule("asks.ts", ASKS);
  await lab.tactful("away");
  const file = join(lab.project, "answers");
  return {
    lab,
    ask: (text: string) => lab.call("emit", { kind: "asks", data: { text } }),
    answers: () => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []),
  };
}

test("a button works once, for the request that it was sent with", async () => {
  const { lab, ask, answers } = await askingLab();
  const { phone, server } = await addPhone(lab);
  const labels = ({ actions }) => actions.map(({ label }) => label);

  await ask("make old");
  const old = await noticeWith(phone, "make old");
  expect(labels(old)).toEqual(["Allow", "Deny", "Run"]);
  await ask('make "new" ü');
  const current = await noticeWith(phone, 'make "new" ü');
  for (const [notice, label] of [
    [old, "Allow"],
    [current, "Allow"],
    [current, "Allow"],
    [current, "Deny"],
  ])
    await phone.press(notice, label);
  await expect.poll(() => ignoredReplies(lab)).toBe(3);
  expect(answers()).toEqual(['allow make "new" ü']);
  await expect.poll(() => phone.shown()).toEqual([]);

  for (const text of [`echo ${"long ".repeat(300)}`, "rm \u200bhidden", "mysql -pS3cretPw9 shop"]) {
    await ask(text);
    expect(labels(await noticeWith(phone, text.slice(0, 8)))).toEqual(["Deny", "Run"]);
  }
  expect(JSON.stringify(phone.received)).not.toContain("S3cretPw9");
  await phone.press(await noticeWith(phone, "mysql"), "Run");
  await noticeWith(phone, "only at your desk");
  expect(existsSync(join(lab.project, "ran"))).toBe(false);

  await server.halt();
  await ask("make later");
  await expect.poll(() => lab.tactful("why", "asks")).toContain("is tried again");
  await lab.tactful("daemon", "stop");
  await server.resume();
  await lab.tactful("daemon", "start");
  const later = await noticeWith(await phone.subscribe(), "make later");
  await lab.tactful("daemon", "stop");
  await phone.press(later, "Deny");
  await lab.tactful("daemon", "start");
  await expect.poll(answers).toEqual(['allow make "new" ü', "deny"]);
});

test("a server that wants a token gets it, and no notice holds it", async () => {
  const { lab, ask, answers } = await askingLab();
  const server = await startNtfy("auth-file: users.db\nauth-default-access: deny-all");
  onTestFinished(server.stop);
  server.admin("user", "add", "--role=admin", "owner");
  server.admin("token", "add", "owner");
  const [token] = /tk_\w+/.exec(server.admin("token", "list", "owner"));
  lab.write("token", `\ufeff${token}\r\n`);
  const add = (...args: string[]) => lab.tactful("channel", "add", "ntfy", server.url, "--answers", ...args);
  await expect(add()).rejects.toThrow(/Nothing was added.*403/);
  await expect(add("--token-file", "token")).rejects.toThrow("ntfy access everyone 'tactful-*-replies' write");
  server.admin("access", "everyone", "tactful-*-replies", "write");
  const said = await add("--token-file", "token");
  expect(said).toContain("█");

  const phone = await new Phone(/http\S+tactful-\w+/.exec(said)[0], token).subscribe();
  await ask(`curl -u :${token}`);
  await phone.press(await noticeWith(phone, "curl"), "Deny");
  await expect.poll(answers).toEqual(["deny"]);
  expect(JSON.stringify(phone.received) + said + (await lab.tactful("channel", "list", "--json"))).not.toContain(token);
});
