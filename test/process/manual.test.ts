import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { Command } from "commander";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/commands/index.ts";
import { ConfigFormat } from "../../src/config/parse.ts";
import { sectionsFor } from "../../src/features/index.ts";
import { hosts } from "../../src/hosts/index.ts";
import { readCommandLine } from "../../src/shell/index.ts";
import { packagePath, selfCommand } from "../../src/system/self.ts";
import { Sandbox } from "../support/sandbox.ts";

const run = promisify(execFile);
const read = (file) => readFileSync(packagePath(file), "utf8");
const tokensOf = (file) =>
  new MarkdownIt().parse(read(file), {}).flatMap((token) => [token, ...(token.children ?? [])]);
const docs = readdirSync(packagePath("docs")).filter((name) => name.endsWith(".md"));
const PAGES = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", ...docs.map((name) => `docs/${name}`)];
const TOKENS = PAGES.flatMap((page) => tokensOf(page).map((token) => Object.assign(token, { page })));
const blocksIn = (language) => TOKENS.filter(({ type, info }) => type === "fence" && info === language);

/** As GitHub makes them. */
function anchorsOf(file) {
  const headings = tokensOf(file).filter((_, index, all) => all[index - 1]?.type === "heading_open");
  return headings.map(({ content }) =>
    content
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("every link leads somewhere, and every page is linked from the README", () => {
  const links = TOKENS.flatMap((token) => {
    const target = token.attrGet("href") ?? token.attrGet("src");
    if (!target || target.startsWith("https:")) return [];
    const [path, anchor] = target.split("#");
    return { page: token.page, file: path ? join(dirname(token.page), path) : token.page, anchor };
  });
  const leadsSomewhere = ({ file, anchor }) =>
    existsSync(packagePath(file)) && (!anchor || anchorsOf(file).includes(anchor));
  expect(links.filter((link) => !leadsSomewhere(link))).toEqual([]);
  const fromReadme = links.filter(({ page }) => page === "README.md").map(({ file }) => file);
  expect(PAGES.filter((page) => !fromReadme.includes(page))).toEqual(["README.md"]);
});

/** A whole line must parse. A mention in a sentence may leave arguments out, or stand `<for them>`. */
function faultOf(words, { isWhole }) {
  const program = new Command().option("-C <dir>").enablePositionalOptions().exitOverride();
  program.configureOutput({ writeOut() {}, writeErr() {} });
  for (const register of COMMANDS) register(program);
  const disarm = (command) =>
    command
      .action(() => {})
      .allowExcessArguments(false)
      .commands.map(disarm);
  disarm(program);
  try {
    program.parse(words, { from: "user" });
  } catch (error) {
    const isPartial = /missingArgument/i.test(error.code);
    if (error.exitCode !== 0 && (isWhole || !isPartial)) return `${words.join(" ")}: ${error.message}`;
  }
}

test("every command line is one that tactful takes", () => {
  const lines = [
    ...blocksIn("sh").map(({ content }) => content),
    ...blocksIn("console").flatMap(({ content }) => content.match(/(?<=^\$ ).*/gm)),
  ];
  const whole = lines
    .flatMap((line) => readCommandLine(line, { cwd: "/", home: "/home/me" }).commands)
    .filter(({ program }) => /^tactful(\.js)?$/.test(program));
  const mentions = TOKENS.filter(({ type, content }) => type === "code_inline" && /^tactful [^<]/.test(content)).map(
    ({ content }) =>
      content
        .replace(/[[\]…]/g, "")
        .trim()
        .split(" ")
        .slice(1),
  );
  expect(Math.min(whole.length, mentions.length)).toBeGreaterThan(40);
  const faults = [
    ...whole.map(({ words }) => faultOf(words, { isWhole: true })),
    ...mentions.map((words) => faultOf(words, { isWhole: false })),
  ];
  expect(faults.filter(Boolean)).toEqual([]);
  for (const wrong of ["gaol", "todo nwe", "goal --untill x", "forge addd"])
    expect(faultOf(wrong.split(" "), { isWhole: false }), wrong).toBeDefined();
});

test("every rule and config example loads, and every script runs", async () => {
  const box = new Sandbox();
  const isRule = ({ info, content }) => info === "md" || content.includes("export default");
  const examples = [...blocksIn("md"), ...blocksIn("ts")];
  const rules = examples.filter(isRule).map(({ info, content }, index) => {
    box.rule(`example${index}.${info}`, content);
    return expect.objectContaining({ name: `example${index}`, state: "on" });
  });
  expect(await box.json(["list"])).toEqual(expect.arrayContaining(rules));

  box.write("project/no-force-push.md", examples.find(({ page }) => page === "docs/guards.md").content);
  box.write("project/node_modules/.keep", "");
  symlinkSync(packagePath("."), join(box.project, "node_modules/tactful"));
  let printed = "";
  for (const { content } of examples.filter((example) => !isRule(example))) {
    const script = box.write("project/script.mjs", content);
    printed += (await run(process.execPath, [script], { cwd: box.project, env: box.env })).stdout;
  }
  expect(printed).toContain("CI failed.");

  const format = new ConfigFormat(sectionsFor(hosts));
  const ruleNames = (await box.json(["list"])).map(({ name }) => name);
  for (const { page, content } of blocksIn("toml").filter(({ content }) => !content.startsWith("# starship")))
    format.parse(content, page, { ruleNames });
});

test("the README's first steps show a nudge, connect an agent and stop a command", async () => {
  const box = new Sandbox();
  const shell = async (script) => (await run("sh", ["-ec", script], { cwd: packagePath("."), env: box.env })).stdout;
  const threeHoursAgo = new Date(Date.now() - 3 * 3600_000);
  for (const name of ["login", "retry"]) box.write(`project/src/${name}.ts`, "");
  await shell(`cd '${box.project}'; git init -qb login-retries; git add .
    GIT_COMMITTER_DATE=2020-01-01T00:00Z git -c user.name=Me -c user.email=me@example.com commit -qm Start`);
  for (const name of ["login", "retry"])
    utimesSync(box.write(`project/src/${name}.ts`, "edited"), threeHoursAgo, threeHoursAgo);
  box.write("home/.claude/settings.json", "{}");
  // These stand for `npm ci`, which has run already, and `npm link`.
  box.write("bin/npm", "#!/bin/sh\n", 0o755);
  box.write("bin/tactful", `#!/bin/sh\nexec '${selfCommand().join("' '")}' "$@"\n`, 0o755);

  const inReadme = (language) =>
    blocksIn(language).flatMap(({ page, content }) => (page === "README.md" ? content : []));
  const printed = await shell(inReadme("sh").join("").replace("/path/to/your/repo", box.project));
  const withoutAge = (text) => text.replace(/for 3h\w*/, "for 3h");
  expect(inReadme("text")).toHaveLength(2);
  for (const shown of inReadme("text")) expect(withoutAge(printed)).toContain(withoutAge(shown));

  const { hooks } = JSON.parse(readFileSync(join(box.env.HOME, ".claude/skills/tactful/hooks/hooks.json"), "utf8"));
  const call = {
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command: "git push --force --dry-run" },
  };
  const payload = box.write("payload", JSON.stringify({ session_id: "s", cwd: box.project, ...call }));
  const { command } = hooks.PreToolUse.find(({ matcher }) => !matcher).hooks[0];
  expect(JSON.parse(await shell(`{ ${command}\n} <'${payload}'`)).hookSpecificOutput).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("Do not force-push."),
  });
});
