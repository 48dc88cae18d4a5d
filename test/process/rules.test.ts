import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { Sandbox } from "../support/sandbox.ts";

const says = (text: string) => `export default defineRule({ every: "10m", check: () => ({ text: ${text} }) });`;
const textsOf = (findings) => findings.map(({ text }) => text);

describe("a TypeScript rule", () => {
  it("gets its context and its state across the worker's boundary", async () => {
    const sandbox = new Sandbox();
    sandbox.rule(
      "mine.ts",
      `import { defineRule } from "tactful";
       export default defineRule({
         on: "ping",
         async check({ state, exec, root, event, now }) {
           state.count = ((state.count as number) ?? 0) + 1;
           const { stdout } = await exec(["pwd"]);
           return { text: [state.count, stdout.trim() === root, event.data.from, now > 0].join() };
         },
       });`,
    );
    await sandbox.run(["emit", "ping", "from=a"]);
    await expect.poll(async () => textsOf(await sandbox.client().call("inbox", {}))).toEqual(["1,true,a,true"]);
    await sandbox.kill();
    await sandbox.run(["emit", "ping", '{"from":"b"}']);
    await expect.poll(async () => textsOf(await sandbox.client().call("inbox", {}))).toEqual(["2,true,b,true"]);
  });

  it("is reloaded when it or an import changes, and its entry goes with it", async () => {
    const sandbox = new Sandbox();
    const checked = () => expect.poll(async () => textsOf(await sandbox.json([])));
    sandbox.rule("words.js", 'export const word = "one";');
    const file = sandbox.rule("mine.ts", `import { word } from "./words.js"; ${says("word")}`);
    await checked().toEqual(["one"]);
    sandbox.rule("words.js", 'export const word = "two";');
    await checked().toEqual(["two"]);
    rmSync(file);
    rmSync(join(sandbox.home, "rules/words.js"));
    await checked().toEqual([]);
  });

  it("is loaded once the package that it lacks is installed, and again when that changes", async () => {
    const sandbox = new Sandbox();
    const checked = () => expect.poll(async () => textsOf(await sandbox.json(["check"])));
    sandbox.rule("node_modules/.keep", "");
    sandbox.rule("mine.ts", `import { word } from "words"; ${says("word")}`);
    await expect
      .poll(() => sandbox.client().call("list", {}))
      .toContainEqual(expect.objectContaining({ state: "broken" }));
    sandbox.rule("node_modules/words/main.mjs", 'export const word = "one";');
    sandbox.rule("node_modules/words/package.json", '{"exports":{"import":"./main.mjs"}}');
    await checked().toEqual(["one"]);
    sandbox.rule("node_modules/words/main.mjs", 'export const word = "two";');
    await checked().toEqual(["two"]);
  });

  it("imports Tactful's libraries with nothing installed beside it", async () => {
    const sandbox = new Sandbox();
    sandbox.rule(
      "mine.ts",
      `import { diffCheckboxes } from "tactful/checklist";
       import { newTopicState } from "tactful/topic";
       ${says("[typeof diffCheckboxes, typeof newTopicState].join()")}`,
    );
    await expect.poll(async () => textsOf(await sandbox.json([]))).toEqual(["function,function"]);
  });

  it("that cannot load shows as broken, with its file, until it is fixed", async () => {
    const sandbox = new Sandbox();
    const file = sandbox.rule(
      "mine.ts",
      'export default defineRule({\n  on: "turn.ended",\n  to: "agent",\n  check() {},\n});',
    );
    sandbox.rule("syntax.ts", "export default {{");
    const broken = async () =>
      (await sandbox.client().call("list", {})).filter(({ state }) => state === "broken").map(({ error }) => error);
    await expect
      .poll(broken)
      .toEqual([
        expect.stringContaining(`${file}:3: to: A rule to an agent must state on_interrupt`),
        expect.stringContaining("syntax.ts"),
      ]);
    expect((await sandbox.run(["doctor"])).code).toBe(1);
    expect((await sandbox.run(["check", "mine"])).code).toBe(1);
    for (const name of ["mine.ts", "syntax.ts"]) sandbox.rule(name, says('"fixed"'));
    await expect.poll(async () => textsOf(await sandbox.json([]))).toEqual(["fixed", "fixed"]);
  });

  it.each([
    ["spins", "for (;;);", "5s", "took more than"],
    ["spins past a short deadline", "for (;;);", "500ms", "took more than"],
    ["exits", "process.exit(7);", "20s", "exit code 7"],
  ])("that %s harms neither the daemon nor another rule", async (_, body, timeout, error) => {
    const sandbox = new Sandbox();
    sandbox.rule("bad.ts", `export default defineRule({ on: "ping", timeout: "${timeout}", check() { ${body} } });`);
    sandbox.rule(
      "good.ts",
      'export default defineRule({ on: "ping", timeout: "1m", check: () => ({ text: "fine" }) });',
    );
    const { pid } = await sandbox.json(["daemon", "start"]);
    await sandbox.run(["emit", "ping"]);
    const states = async () =>
      (await sandbox.client().call("list", {})).filter(({ name }) => ["bad", "good"].includes(name));
    await expect
      .poll(states)
      .toMatchObject([{ state: "broken", error: expect.stringContaining(error) }, { state: "on" }]);
    await expect.poll(async () => textsOf(await sandbox.client().call("inbox", {}))).toContain("fine");
    expect(await sandbox.json(["daemon", "status"])).toMatchObject({ pid });
  });
});

it("leaves no spinning worker behind when the daemon is killed", async () => {
  const sandbox = new Sandbox();
  const beat = sandbox.write("beat", "");
  const spin = `for (;;) writeFileSync("${beat}", "beat");`;
  sandbox.rule(
    "bad.ts",
    `import { writeFileSync } from "node:fs"; export default defineRule({ on: "ping", timeout: "5m", check() { ${spin} } });`,
  );
  await sandbox.run(["emit", "ping"]);
  await expect.poll(() => readFileSync(beat, "utf8")).not.toBe("");
  await sandbox.kill();
  const beatsAgain = async () => {
    rmSync(beat, { force: true });
    await sandbox.run(["daemon", "status"]);
    return existsSync(beat);
  };
  await expect.poll(beatsAgain).toBe(false);
});

describe("a project's own files", () => {
  function stranger() {
    const sandbox = new Sandbox();
    const ran = join(sandbox.root, "ran");
    sandbox.write(
      "project/lib/word.ts",
      `import { writeFileSync } from "node:fs"; writeFileSync("${ran}", ""); export const word = "code";`,
    );
    sandbox.write("project/.tactful/rules/code.ts", `import { word } from "../../lib/word"; ${says("word")}`);
    sandbox.write(
      "project/.tactful/rules/shell.md",
      "---\nevery: 10m\nrun: |\n  cd . && CI=1 ./scripts/check\n---\nshell",
    );
    sandbox.write("project/scripts/check", `#!/bin/sh\ntouch "${ran}"`, 0o755);
    sandbox.write("project/.tactful/config.toml", "[rules.tests_stale]\nenabled = false");
    const found = async (cwd = sandbox.project) =>
      textsOf((await sandbox.client(cwd).call("check", {})).findings).sort();
    const isConfigured = async () =>
      !(await sandbox.client().call("list", {})).find(({ name }) => name === "tests_stale").enabled;
    return { sandbox, ran, found, isConfigured };
  }

  it("run nothing and set nothing until trusted, which takes a terminal", async () => {
    const { sandbox, ran, found, isConfigured } = stranger();
    await sandbox.run(["watch"]);
    expect(await sandbox.run(["trust"], { input: "y\n" })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("terminal"),
    });
    expect((await sandbox.run([])).stderr).toContain("tactful trust");
    expect([await found(), await isConfigured(), existsSync(ran)]).toEqual([[], false, false]);
    await sandbox.trust();
    await expect.poll(found).toEqual(["code", "shell"]);
    expect(await isConfigured()).toBe(true);
    await sandbox.run(["trust", "--revoke"]);
    expect([await found(), await isConfigured()]).toEqual([[], false]);
  });

  it.each(["lib/word.ts", "lib/word.js", "scripts/check", ".tactful/config.toml", ".tactful/rules/new.md"])(
    "stop counting when %s changes",
    async (path) => {
      const { sandbox, ran, found } = stranger();
      await sandbox.trust();
      await expect.poll(found).toEqual(["code", "shell"]);
      rmSync(ran);
      sandbox.write(`project/${path}`, "# changed");
      expect([await found(), existsSync(ran)]).toEqual([[], false]);
      expect(await sandbox.client().call("inbox", {})).toMatchObject([
        { rule: "health", text: expect.stringContaining("tactful trust") },
      ]);
    },
  );

  it("keep what an event rule found while they do not count", async () => {
    const { sandbox } = stranger();
    sandbox.write("project/.tactful/rules/deploy.md", "---\non: deploy.failed\n---\nThe deploy failed.");
    await sandbox.trust();
    await sandbox.run(["emit", "deploy.failed"]);
    sandbox.write("project/.tactful/config.toml", "");
    expect(textsOf(await sandbox.client().call("inbox", {}))).toContain("The deploy failed.");
  });

  it("are trusted in the repository's other worktrees, but not in a clone", async () => {
    const { sandbox, found } = stranger();
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
        cwd: sandbox.project,
        env: sandbox.env,
        stdio: "pipe",
      });
    git("init");
    git("add", ".");
    git("commit", "-m", "Start");
    git("worktree", "add", "../second");
    git("clone", ".", "../clone");
    await sandbox.trust();
    await expect.poll(() => found(join(sandbox.root, "second"))).toEqual(["code", "shell"]);
    expect(await found(join(sandbox.root, "clone"))).toEqual([]);
  });
});
