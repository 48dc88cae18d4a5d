import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium, type Page } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../support/sandbox.ts";
import { onPath } from "./support/gitea.ts";
import { Lab } from "./support/lab.ts";

const MARKUP = "<img src=x><b>bold</b>";

/** A browser that is signed in by this link. `faults` gathers script errors, and requests to any other origin. */
async function signIn(url: string, width: number) {
  const browser = await chromium.launch({ executablePath: onPath("chromium") });
  onTestFinished(() => browser.close());
  const context = await browser.newContext({ viewport: { width, height: 800 } });
  const faults = [];
  context.setDefaultTimeout(60_000);
  context.on("weberror", (fault) => faults.push(fault.error().message));
  context.on("console", (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  context.on("request", (request) => request.url().startsWith(new URL(url).origin) || faults.push(request.url()));
  const page = await context.newPage();
  await page.goto(url);
  await page.getByRole("heading", { name: "Needs you" }).waitFor();
  return { context, page, faults };
}

const cardWith = (page: Page, text: string) => page.getByRole("article").filter({ hasText: text });
const press = (within, name: string | RegExp) => within.getByRole("button", { name }).first().click();
const follow = (page: Page, name: string | RegExp) => page.getByRole("link", { name }).first().click();
const overflowOf = (page: Page) => page.evaluate("document.documentElement.scrollWidth - innerWidth");

test("the person answers, allows, ticks and tells from the page, and a second tab and the panel follow", async () => {
  const lab = await Lab.create();
  const { model } = lab;
  const [asker, doer] = [lab.agent("pi"), lab.agent("claude-code")];
  const risky = doer.askingPermission("echo made > made");
  await Promise.all([asker.install(), doer.install()]);
  model
    .when(
      "plan the store",
      { tool: "todo", input: { action: "add", texts: ["Pick a database", "Write the schema"] } },
      "Which database shall I use?",
    )
    .when("own words: SQLite", "SQLite it is.")
    .when("own words: Add an index", "Indexed.")
    .when("make the file", risky, "The file is made.");
  const [askerTerminal, doerTerminal] = await Promise.all([asker.open(), doer.open()]);
  await askerTerminal.type("plan the store");
  await doerTerminal.type("make the file");

  const { context, page: phone, faults } = await signIn(JSON.parse(await lab.tactful("web", "--json")).url, 390);
  const desk = await context.newPage();
  await desk.setViewportSize({ width: 1280, height: 800 });
  await desk.goto(phone.url());
  const panel = lab.terminal(["tactful", "panel"], lab.env, { columns: 120, rows: 50 });
  await panel.waitFor(/Pending +2/);
  for (const page of [phone, desk]) {
    const agents = page.getByRole("region", { name: "Agents" }).getByRole("listitem");
    await agents.filter({ hasText: /pi:.*waiting.*plan the store.*asks: Which database.*main.*0\/2/ }).waitFor();
    await agents.filter({ hasText: /claude-code:.*waiting.*make the file.*awaits permission: echo made/ }).waitFor();
    expect([await page.title(), await overflowOf(page)]).toEqual(["(2) Now · Tactful", 0]);
  }

  await press(cardWith(desk, "echo made > made"), /^Allow/);
  await doerTerminal.waitFor("The file is made.");
  expect(existsSync(join(lab.project, "made"))).toBe(true);
  await cardWith(phone, "echo made > made").waitFor({ state: "detached" });

  await cardWith(phone, "Which database").getByRole("textbox").fill("SQLite");
  await press(cardWith(phone, "Which database"), "Answer");
  await askerTerminal.waitFor("SQLite it is.");
  await cardWith(desk, "Which database").waitFor({ state: "detached" });

  await Promise.all([follow(phone, "Todos"), follow(desk, "Todos")]);
  await phone.getByRole("checkbox", { name: "Pick a database" }).check();
  await desk.getByRole("checkbox", { name: "Pick a database", checked: true }).waitFor();
  await panel.waitFor("[x] Pick a database");

  await phone.goBack();
  await follow(phone, /^pi:/);
  await phone.getByRole("textbox", { name: /^Message to pi:/ }).fill("Add an index");
  await phone.keyboard.press("Control+Enter");
  await askerTerminal.waitFor("Indexed.");
  await phone.getByText("Sent to the agent From the user").waitFor();
  await phone.getByText("It began to wait for an answer").waitFor();
  model.when("go on", "Going on.");
  await askerTerminal.type("go on");
  await askerTerminal.waitFor("Going on.");
  expect(model.heard('completed #1 "Pick a database"')).toHaveLength(1);
  expect([faults, await overflowOf(phone)]).toEqual([[], 0]);
});

test("the page keeps text as text, and a half-typed answer through a lost daemon and a settled entry", async () => {
  const sandbox = new Sandbox();
  const client = sandbox.client();
  const turn = { session_id: "one", prompt: "Go", last_assistant_message: `Shall I keep ${MARKUP}?` };
  for (const hook_event_name of ["UserPromptSubmit", "Stop"])
    await sandbox.hook("claude-code", { ...turn, hook_event_name });
  const { page, faults } = await signIn((await client.call("web.start", {})).url, 1280);
  const answer = cardWith(page, MARKUP).getByRole("textbox");
  await answer.fill("Half an ans");
  expect(await page.locator("main img, main b").count()).toBe(0);

  await sandbox.kill();
  await page.getByRole("alert").getByText("cannot be reached").waitFor();
  await press(page, "Answer");
  await page.getByText("Tactful did not answer").waitFor();
  await client.call("ping", {});
  await expect.poll(() => page.title()).toBe("(1) Now · Tactful");
  await page.reload();
  expect(await answer.inputValue()).toBe("Half an ans");
  await client.call("dismiss", (await client.call("inbox", {}))[0]);
  await page
    .getByRole("listitem")
    .filter({ hasText: /settled before you sent.*Half an ans/ })
    .waitFor();
  await press(page, "Discard");

  await follow(page, /^claude-code:/);
  await page.getByText("Give it a goal").click();
  await page.getByLabel("Until this command passes").fill("false");
  await press(page, "Set the goal");
  await expect.poll(() => client.call("goals.list", {})).toMatchObject([{ state: "active" }]);
  await press(page, "Stop the goal");
  await expect.poll(() => client.call("goals.list", {})).toEqual([]);

  await page.getByRole("textbox", { name: /^Message to/ }).fill("Half a mess");
  await sandbox.hook("claude-code", { ...turn, hook_event_name: "SessionEnd" });
  await page.getByRole("code").getByText("Half a mess").waitFor();
  await page.getByText("The conversation ended").waitFor();
  await follow(page, "Now");
  await page.getByText("1 ended lately").waitFor();

  await follow(page, "Todos");
  await page.getByRole("textbox", { name: /^When and what/ }).fill("in 2h Stretch");
  await page.keyboard.press("Enter");
  await expect.poll(() => client.call("reminders.list", {})).toMatchObject([{ text: "Stretch" }]);

  await follow(page, "Rules");
  await page.getByRole("region", { name: "Git and tests" }).waitFor();
  expect(await page.getByRole("link", { name: /^(forge_wake|count_source_writes)$/ }).count()).toBe(0);
  await page.getByText("for a forge, once one is connected").click();
  await page.getByRole("link", { name: "forge_wake" }).waitFor();
  await follow(page, "needs_input");
  await page.getByRole("figure", { name: "Dismissed 1" }).waitFor();
  await page.getByText("you dismissed it").waitFor();
  await page.getByRole("switch").press("Space");
  await page.getByRole("switch", { checked: false }).waitFor();
  expect(await client.call("list", {})).toContainEqual(expect.objectContaining({ name: "needs_input", state: "off" }));

  await client.call("web.revoke", {});
  await page.getByText("This browser is not signed in.").waitFor();
  expect(faults).toEqual([]);
});
