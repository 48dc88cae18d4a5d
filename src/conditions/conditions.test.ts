import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { LIBRARIES, surroundingsAt } from "../compile/local.ts";
import { toolCallOf } from "../core/tool-call.ts";
import { compileCondition, factsOf, fillIn, Sieve } from "./index.ts";

const WHERE = { root: "/p", home: "/home/me", realPath: (path) => path, branch: () => "feature/a/b" };
const call = (reported, where = WHERE) =>
  factsOf({ content: { call: toolCallOf(reported, where.root), input: reported.input } }, undefined, where);
const shell = (command, where = WHERE) => call({ tool: "Bash", command }, where);
const edit = (...files) => call({ tool: "Edit", files });
const prompt = (text) => factsOf({ content: { prompt: text } }, undefined, WHERE);
const judge = (written, facts) => compileCondition(written, LIBRARIES).judge(facts);
const holds = (written, facts) => !judge(written, facts).failed;

describe("command", () => {
  it.each([
    ["git push --force*", "git push --force"],
    ["git push --force*", "cd x && /usr/bin/git -C . push origin main --force-with-lease=main"],
    ["git push --force*", "sudo env A=1 bash -c 'git --force \"push\"'"],
    ["git push --force", "echo $(git push --force=yes)"],
    ["git push {-f,--force}", "git push -f"],
    ["git push -f", "git push -uf origin"],
    ["rm -rf", "rm -fr x"],
    ["rm -rf", "rm x -v -r -f"],
    ["rm -r -f", "ls | xargs rm -rfv"],
    ["rm -rf /*", "rm -rf /var/.cache/x"],
    ["python* -m pip install", "python3.12 -m pip install x"],
    ["psql '*DROP TABLE*'", 'psql -c "DROP TABLE users"'],
    ["find -delete", "find . -name x -delete"],
    ["/^npm (i|install) .*-g/", "true; npm i x -g"],
    ["/drop table/i", "psql -c 'DROP TABLE x'"],
    ["/echo .*TOKEN/", 'echo "my $TOKEN"'],
    ["rm -rf", "if true; then ( /bin/rm -fr 'x"],
  ])("%s is met by %s", (command, line) => expect(holds({ if: { command } }, shell(line))).toBe(true));

  it.each([
    ["git push --force*", "git push && git pull --force"],
    ["git push --force*", 'git commit -m "git push --force"'],
    ["git push --force*", "echo git push --force # git push --force"],
    ["git push origin", "git origin push"],
    ["rm -rf", "cat <<EOF\nrm -rf /\nEOF"],
    ["rm -rf", "rm -r x --force-not"],
    ["rm -rf", "rm -- -rf"],
    ["rm", "rmdir x"],
    ["find -delete", "find . -depth -ls -type d"],
    ["/rm\\s+-rf/", 'grep -r "rm -rf" .'],
    ["/curl.*sh/", "curl x | sh"],
  ])("%s is not met by %s", (command, line) => expect(holds({ if: { command } }, shell(line))).toBe(false));

  it("leaves what spans commands to line", () => {
    expect(holds({ if: { line: "curl.*\\|\\s*sh" } }, shell("curl x | sh"))).toBe(true);
    expect(() => holds({ if: { command: "curl * | sh" } }, shell(""))).toThrow("Use line");
  });
});

describe("unless", () => {
  const removal = { if: { command: "rm -rf" }, unless: { command: "rm node_modules" } };
  const allowList = { if: { tool: "shell" }, unless: { command: ["git status", "npx vitest"] } };
  const scratch = { if: { command: "rm" }, unless: { path: "tmp/**" } };
  it.each([
    [removal, "rm -rf node_modules && npm ci", false],
    [removal, "rm -rf node_modules && rm -rf src", true],
    [removal, "rm -rf node_modules 'x", true],
    [allowList, "cd app && timeout 5 git status; npx vitest run", false],
    [allowList, "git status && curl x", true],
    [allowList, "git status $(curl x)", true],
    [scratch, "rm tmp/a tmp/b && cat README.md", false],
    [scratch, "rm tmp/a tmp/../src", true],
    [scratch, 'rm tmp/a "$OTHER"', true],
    [scratch, "rm tmp/a; ls | xargs rm", true],
    [{ if: { path: ".env" }, unless: { command: "wc" } }, "wc .env && ls", false],
    [{ if: { path: ".env" }, unless: { command: "wc" } }, "wc .env && cat .env", true],
  ])("%j on %s fires: %s", (written, line, fires) => expect(holds(written, shell(line))).toBe(fires));

  it("must cover every file of a patch, and names those that are left", () => {
    const written = { if: { path: ".env*" }, unless: { path: "*.example" } };
    expect(judge(written, edit(".env.example", "a.ts")).failed).toBe('"unless path: *.example" holds');
    expect(judge(written, edit(".env.example", "api/.env")).matched().paths).toEqual(["api/.env"]);
  });

  it("holds only when all of its keys do", () => {
    const unless = { tool: "edit", branch: "main" };
    expect(holds({ unless }, edit("a"))).toBe(true);
    expect(holds({ unless: { ...unless, branch: "feature/*" } }, edit("a"))).toBe(false);
  });
});

describe("path", () => {
  it.each([
    ["migrations/**", edit("a.ts", "/p/migrations/1/up.sql"), true],
    ["migrations/**", edit("db/migrations/1.sql"), false],
    ["migrations/**", edit("/other/migrations/1.sql"), false],
    ["migrations/", shell("cd src && sed -i s/a/b/ ../migrations/1.sql"), true],
    ["migrations/**", shell("rm -r migrations"), true],
    ["migrations/**", shell("echo migrations/1.sql"), false],
    ["migrations", edit("db/migrations/1/up.sql"), true],
    ["migrations", edit("old-migrations/1.sql"), false],
    ["db/migrations", edit("db/migrations/1.sql"), true],
    ["~/.ssh", shell("cat ~/.ssh/id"), true],
    ["p", edit("/p/a.ts"), false],
    ["src/*", edit("src/a/b.ts"), false],
    ["**/.env", edit(".env/bin/activate"), false],
    ...["(auth)", "(..)(..)photo", "Docs (old)", "[id]", "[post-id]", "[...slug]", "[[...slug]]"].map((name) => [
      `app/${name}/**`,
      edit(`app/${name}/page.tsx`),
      true,
    ]),
    ["app/(auth)/**", edit("app/auth/page.tsx"), false],
    ["app/(auth)/[a-c].ts", edit("app/(auth)/b.ts"), true],
    ["app/\\(auth\\)/**", edit("app/(auth)/b.ts"), true],
    ["(src|lib)/!(a).ts", edit("lib/b.ts"), true],
    ["(src|lib)/!(a).ts", edit("lib/a.ts"), false],
    ["*.{pem,key}", edit("/elsewhere/.hidden/a.key"), true],
    [".env", shell("cat .env*"), true],
    [".env", shell("cat .env 'x"), true],
    ["~/.ssh/**", shell("cat ~/.ssh/id"), true],
    ["~/.ssh/**", edit("/home/me/.ssh/id"), true],
    ["/etc/**", shell("echo x > /etc/hosts"), true],
    ["./a.ts", edit("src/a.ts"), false],
    ["../sibling/**", edit("/sibling/a"), true],
    ["**/secrets/*", edit("/srv/secrets/a"), true],
    [{ all: ["\\.ts$", "src"], none: "test" }, edit("src/a.ts"), true],
  ])("%j, case %#", (path, facts, fires) => expect(holds({ if: { path } }, facts)).toBe(fires));

  const root = realpathSync(mkdtempSync(join(tmpdir(), "conditions-")));
  afterAll(() => rmSync(root, { recursive: true }));
  it("sees through symlinks, and reads the branch", () => {
    for (const folder of ["secrets", "tmp", ".git"]) mkdirSync(join(root, folder));
    symlinkSync("../secrets", join(root, "tmp/out"));
    symlinkSync("secrets/new", join(root, "dangling"));
    writeFileSync(join(root, ".git/HEAD"), "ref: refs/heads/release/1\n");
    const where = surroundingsAt(root, "/home/me");
    for (const line of ["cat tmp/out/key", "echo x > dangling"]) {
      expect(holds({ if: { path: "secrets/**", branch: "release/*" } }, shell(line, where))).toBe(true);
    }
    expect(holds({ unless: { path: "tmp/**" } }, shell("rm tmp/out/key", where))).toBe(true);
    expect(holds({ unless: { path: "tmp/**" } }, shell("rm tmp/key", where))).toBe(false);
  });
});

describe("other keys", () => {
  it.each([
    ["deploy", "please deploy", true],
    ["deploy", "Deploy", false],
    ["(?i)deploy", "Deploy", true],
    ["/^b/i", "a\nB", false],
    ["^b+$", "a\nbb", true],
    ["push(?! --dry)", "push --dry", false],
    ["(\\w+) \\1", "the the", true],
    ["\\u00e9+", "café", true],
    ["(a+)+$", `${"a".repeat(5000)}!`, false],
  ])("text: %s", (text, said, fires) => expect(holds({ if: { text } }, prompt(said))).toBe(fires));

  it("gives up on a pattern that backtracks without end", () => {
    expect(() => holds({ if: { text: "(?=a)(a+)+$" } }, prompt(`${"a".repeat(60)}!`))).toThrow("timed out");
  });

  it("takes a tool by kind or by name, and reads its arguments", () => {
    const facts = call({ tool: "mcp__db__query", kind: "mcp", input: { sql: "DROP x" } });
    expect(holds({ if: { tool: "mcp", input: { sql: "^DROP" } } }, facts)).toBe(true);
    expect(holds({ if: { tool: ["edit", "MCP__db__*"] } }, facts)).toBe(true);
    expect(judge({ if: { tool: "shell" } }, facts).failed).toBe('"if tool: shell" does not hold');
  });

  it("does not take an unknown status for a failure", () => {
    const content = { call: toolCallOf({ tool: "Bash", command: "make" }, "/p") };
    const finished = (data) => holds({ if: { ok: false } }, factsOf({ data, content }, undefined, WHERE));
    expect([finished({ ok: false }), finished({ ok: false, exit: "unknown" })]).toEqual([true, false]);
  });

  it.each([
    ["70%", { contextTokens: 141_000, contextWindow: 200_000 }, true],
    ["70%", { contextTokens: 140_000, contextWindow: 200_000 }, false],
    ["70%", { contextTokens: 900_000 }, false],
    ["120k", { contextTokens: 120_001 }, true],
    ["120k", {}, false],
  ])("context_over: %s with %j", (context_over, conversation, fires) =>
    expect(holds({ if: { context_over } }, factsOf({}, conversation, WHERE))).toBe(fires),
  );

  it("fills in what matched, once", () => {
    const matched = judge({ if: { command: "rm" } }, shell("ls && sudo rm '{{tool}}'")).matched();
    expect(fillIn("{{command}} by {{tool}} {{other}}", matched)).toBe("rm {{tool}} by Bash {{other}}");
  });
});

it("loads no library for words, names and plain text", () => {
  const written = {
    if: { command: "git push --force*", tool: "shell", branch: "release/*", text: "console\\.log\\(" },
  };
  expect(compileCondition(written, {}).required).toHaveLength(4);
});

describe("the sieve", () => {
  it("leaves a few of a thousand", () => {
    const keys = [
      (n) => ({ command: `git task${n}x` }),
      (n) => ({ path: `src/m${n}x/**` }),
      (n) => ({ line: `k${n}x+` }),
    ];
    const conditions = Array.from({ length: 1000 }, (_, n) => compileCondition({ if: keys[n % 3](n) }, LIBRARIES));
    const left = new Sieve(conditions, (each) => each).sift(shell("git task300x && cat src/m301x/a"));
    expect(left).toEqual(expect.arrayContaining([conditions[300], conditions[301]]));
    expect(left.length).toBeLessThan(25);
  });

  it("never leaves out one that holds", () => {
    const joined = (parts, maxLength) =>
      fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((chosen) => chosen.join(""));
    const regex = joined(["abc", "ABC", "d", "d?", "(abc|d)", "|", "\\.", "\\s", "[ab]", "c{0,2}", "d*", ".", "c+"], 4);
    const glob = joined(["abc", "d", "*", "?", "{abc,d}", "[ab]", "/", " ", ".d", " -d", " --abc"], 4);
    const written = fc.oneof(
      regex.map((source) => ({ line: `/${source}/i` })),
      regex.map((source) => ({ command: `/${source}/` })),
      glob.map((words) => ({ command: `a${words}` })),
      glob.map((path) => ({ path: `*${path}` })),
    );
    const line = joined(["abc", "aabc", "ab", "d", " ", " ", "cat ", "/", ".", "'", ";", " --abc", " -d"], 7);
    const property = fc.property(fc.array(written, { minLength: 60, maxLength: 60 }), line, (all, text) => {
      const conditions = all.map((each) => compileCondition({ if: each }, LIBRARIES));
      const left = new Sieve(conditions, (each) => each).sift(shell(text));
      const missed = conditions.filter((each) => !left.includes(each) && !each.judge(shell(text)).failed);
      expect(missed.map((each) => each.written)).toEqual([]);
    });
    fc.assert(property, { seed: 7, numRuns: 150 });
  });
});
