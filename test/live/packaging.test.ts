import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { WebBrowser } from "../support/web-browser.ts";
import { Lab } from "./support/index.ts";
import { LIVE_DIR } from "./support/lab.ts";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
const TSC = join(CHECKOUT, "node_modules/typescript/bin/tsc");

const RULE = `export default defineRule({
  on: "turn.ended",
  to: "agent",
  moment: "continue",
  on_interrupt: "skip",
  check: ({ event }) => event.data.toolCalls > 0 && { text: "Say which tests you ran." },
});
`;

/** A lab whose `tactful` is the installed one. */
async function labWith(source: string) {
  const command = join(LIVE_DIR, "packed", source, "bin/tactful");
  if (!existsSync(command)) throw new Error(`${command} is missing: run .ci/install-packed ${LIVE_DIR}`);
  expect(realpathSync(command)).not.toContain(CHECKOUT);
  const lab = await Lab.create();
  rmSync(join(lab.root, "bin/tactful"));
  symlinkSync(command, join(lab.root, "bin/tactful"));
  return lab;
}

describe.each([
  { source: "tarball", host: "claude-code", transcripts: ".claude/projects" },
  { source: "git", host: "pi", transcripts: ".pi/agent/sessions" },
] as const)("installed from a $source", ({ source, host, transcripts }) => {
  test(`continues a turn of ${host} once, counts it, and replays its transcript`, async () => {
    const lab = await labWith(source);
    const agent = lab.agent(host);
    lab.rule(
      "tests.md",
      "---\non: turn.ended\nto: agent\nmoment: continue\non_interrupt: skip\n---\nSay which tests you ran.",
    );
    await agent.install();
    await lab.tactful("list");
    lab.model.when("Add a file", agent.write("a.txt", "a\n"), "Added.").when("Say which tests", "I ran none.");

    expect(await agent.run("Add a file")).toContain("I ran none.");
    expect(lab.model.heard("Say which tests you ran.")).toHaveLength(1);
    expect(JSON.parse(await lab.tactful("stats", "--json"))).toContainEqual(
      expect.objectContaining({ rule: "tests", shown: 1, requests: 1 }),
    );
    const { pid } = JSON.parse(await lab.tactful("daemon", "status", "--json"));
    expect(await lab.exec("ps", ["-ww", "-o", "args=", "-p", String(pid)])).toContain(join("packed", source));

    const folder = join(lab.home, transcripts);
    const transcript = readdirSync(folder, { recursive: true }).find((file) => String(file).endsWith(".jsonl"));
    const { rules } = JSON.parse(await lab.tactful("replay", join(folder, String(transcript)), "--json"));
    expect(rules).toContainEqual(expect.objectContaining({ rule: "tests", said: 1, requests: 1 }));
  });

  test("writes a rule that loads, passes its test and type-checks", async () => {
    const lab = await labWith(source);
    const rules = join(lab.tactfulHome, "rules");
    await lab.tactful("rule", "new", "mine");
    await lab.tactful("rule", "new", "stuck", "--from", "failing-command");
    lab.rule("tests.ts", RULE);

    const listed = JSON.parse(await lab.tactful("list", "--json"));
    for (const name of ["mine", "stuck"]) expect(listed).toContainEqual(expect.objectContaining({ name, state: "on" }));
    expect(await lab.tactful("rule", "test")).toContain("pass");
    await lab.exec("node", [TSC, "--project", rules]);
    lab.rule("tests.ts", RULE.replace("toolCalls", "toolCals"));
    await expect(lab.exec("node", [TSC, "--project", rules])).rejects.toThrow("toolCals");
  });

  test("serves the web page", async () => {
    const lab = await labWith(source);
    const browser = await WebBrowser.signedIn(JSON.parse(await lab.tactful("web", "--json")).url);
    for (const path of ["/", "/page.js", "/page.css"]) expect((await browser.send("GET", path)).status).toBe(200);
    expect((await browser.openTab()).view).toMatchObject({ projects: [lab.project] });
  });

  test("has every library, the schema and the completions", async () => {
    const lab = await labWith(source);
    const installed = join(LIVE_DIR, "packed", source, "lib/node_modules/tactful");
    const { exports } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
    for (const name of [".", "./testing", "./checklist", "./topic"]) {
      const script = `import(process.argv[1]).then((library) => console.log(Object.keys(library).length))`;
      expect(Number(await lab.exec("node", ["-e", script, join(installed, exports[name].default)]))).toBeGreaterThan(0);
      expect(existsSync(join(installed, exports[name].types))).toBe(true);
    }
    expect(existsSync(join(installed, "share/config.schema.json"))).toBe(true);
    expect(await lab.tactful("completion", "zsh")).toMatch(/^#compdef/);
  });
});

test.each([
  { file: "tactful.service", shell: "sh", profile: ".profile", script: /^ExecStart=\/bin\/sh -lc '(.*)'$/m },
  {
    file: "tactful.plist",
    shell: join(LIVE_DIR, "shells/bin/zsh"),
    profile: ".zprofile",
    script: /-lc<.*\s*<string>(.*)<\/string>/,
  },
])("the command in $file takes over from a running daemon, and ends well when stopped", async (service) => {
  const lab = await labWith("tarball");
  const text = readFileSync(
    join(LIVE_DIR, "packed/tarball/lib/node_modules/tactful/share/services", service.file),
    "utf8",
  );
  lab.write(join(lab.home, "Library/Logs/tactful.log"), "");
  lab.write(join(lab.home, service.profile), `PATH=${lab.env.PATH}\n`);
  const pid = async () => JSON.parse(await lab.tactful("daemon", "status", "--json")).pid;
  await lab.tactful("daemon", "start");
  const earlier = await pid();

  const managed = lab.exec(service.shell, ["-lc", String(service.script.exec(text)?.[1]).replaceAll("&amp;", "&")]);
  await expect.poll(async () => ![null, earlier].includes(await pid())).toBe(true);
  await lab.tactful("list");
  expect(await lab.exec("ps", ["-ww", "-o", "args=", "-p", String(await pid())])).toContain("--foreground");
  await lab.tactful("daemon", "stop");
  await managed;
});
