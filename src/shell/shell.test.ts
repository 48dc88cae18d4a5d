import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readCommandLine } from "./index.ts";

const read = (line: string) => readCommandLine(line, { cwd: "/p", home: "/home/me" });
const texts = (line: string) => read(line).commands.map(({ program, words }) => [program, ...words].join(" "));
const named = (line: string, name: string) => read(line).commands.findLast(({ program }) => program === name);

describe("what a line would run", () => {
  test.each([
    "a && rm -rf x || b",
    "a | rm -rf x &",
    "(a; { rm -rf x; })",
    "if a; then b; elif c; then rm -rf x; fi",
    "if rm -rf x; then b; fi",
    "while a; do rm -rf x; done",
    "for name in y x; do rm -rf $name; done",
    "for ((i = 0; i < 2; i++)); do rm -rf x; done",
    "case $1 in a) b;; *) rm -rf x;; esac",
    "clean() { rm -rf x; }; clean",
    'run() { "$@"; }; run rm -rf x',
    "echo $(rm -rf x)",
    'echo "a `rm -rf x` b"',
    `echo \${A:-$(rm -rf x)}`,
    "A=$(rm -rf x)",
    "[[ -n $(rm -rf x) ]]",
    "echo $((1 + $(rm -rf x)))",
    "diff <(rm -rf x) y",
    "echo > $(rm -rf x)",
    "cat <<EOF\n$(rm -rf x)\nEOF",
    "bash -c 'rm -rf x'",
    "/bin/sh -lc \"a; bash -eo pipefail -c 'rm -rf x'\"",
    "sh -c 'rm -rf \"$1\"' _ x",
    "eval 'rm -rf' x",
    "bash <<'EOF'\nrm -rf x\nEOF",
    "sudo bash -s <<EOF\nrm -rf x\nEOF",
    "sh <<< 'rm -rf x'",
    "echo 'rm -rf x' | sh",
    "cat <<'EOF' | bash\nrm -rf x\nEOF",
    "trap 'rm -rf x' EXIT",
    "A=1 env -i -u B C=2 rm -rf x",
    "env -S 'rm -rf' x",
    "sudo -Eu root -- rm -rf x",
    "su root -c 'rm -rf x'",
    "ls | xargs -0 -n 1 -P4 rm -rf x",
    "find . -name a -exec echo {} + -exec rm -rf x \\;",
    "time -p rm -rf x",
    "/usr/bin/time -f %e rm -rf x",
    "timeout -s KILL 5s nohup nice -n 10 stdbuf -oL rm -rf x",
    "nice -10 rm -rf x",
    "command -p rm -rf x",
    "exec -a name rm -rf x",
    "flock /tmp/lock -c 'rm -rf x'",
    "watch -n 1 'rm -rf x'",
    "ssh -p 22 server 'rm -rf x'",
    "docker compose -f a.yml exec -T -u root web rm -rf x",
    "git -C a submodule foreach --recursive 'rm -rf x'",
    "git bisect run rm -rf x",
    "rtk rm -rf x",
    "npx --yes rm@2 -rf x",
    "uv run --with a python -m rm -rf x",
    "mise exec node@22 -- rm -rf x",
    "/bin/rm -rf x",
    "\\rm '-rf' \"x\"",
    "r''m $'\\x2drf' \\\n x",
    "a\r\nrm -rf x\r\n",
    "C='rm -rf'; $C x",
    "{rm,-rf,x}",
    "! rm -rf x 2>&1",
    "coproc rm -rf x",
  ])("%j runs it", (line) => {
    expect(texts(line)).toContain("rm -rf x");
    expect(read(line).problem).toBeUndefined();
  });

  test.each([
    "echo rm -rf x",
    "echo 'a; rm -rf x' '$(rm -rf x)' \"\\$(rm -rf x)\"",
    "grep -r 'rm -rf x' . | sh",
    "a # ; rm -rf x",
    "cat <<EOF\nrm -rf x\nEOF",
    "cat <<'EOF'\n$(rm -rf x)\nEOF",
    "git commit -m \"$(cat <<'EOF'\nrm -rf x\nEOF\n)\"",
    "python3 <<EOF\nrm -rf x\nEOF",
    "bash script.sh <<< 'rm -rf x'",
    "bash -n -c 'rm -rf x'",
    "command -v rm",
    "find . -name rm",
    "sudo -u rm ls",
    "never() { rm -rf x; }",
  ])("%j does not", (line) => expect(named(line, "rm")).toBeUndefined());

  test("lists a wrapper as well as what it starts", () => {
    expect(read("sudo env A=1 ls $X").commands).toMatchObject([
      { program: "sudo", wraps: true },
      { program: "env", wraps: true },
      { program: "ls", words: ["$X"], wraps: false },
    ]);
  });
});

test.each([
  ["cd a && cd ../b/./c; x", "/p/b/c"],
  ["(cd a); cd b | y; cd c & bash -c 'cd d'; echo $(cd e); x", "/p"],
  ["{ cd a; }; eval cd b; builtin cd c; x", "/p/a/b/c"],
  ["pushd a; pushd /b; popd; x", "/p/a"],
  ["cd a; cd -; x", "/p"],
  ["cd; x", "/home/me"],
  ['cd "$HOME/a" && x', "/home/me/a"],
  ["D=/a; (D=/b); cd $D; x", "/a"],
  ["cd ../../..; x", "/"],
  ["env -C a x", "/p/a"],
  ['cd "$D"; cd a; x', undefined],
  ["docker exec web x", undefined],
])("%j runs x in %s", (line, folder) => expect(named(line, "x")).toMatchObject({ folder }));

test.each([
  ["x < a > b 2>> c 2>&1 >/dev/null", ["/p/a"], ["/p/b", "/p/c"]],
  ["{ x; y; } &> log", [], ["/p/log"]],
  ["> a", [], ["/p/a"]],
  ["cd d && head -n 5 ../.env ~/.netrc - $FILE", ["/p/.env", "/home/me/.netrc"], []],
  ["cat .env{,.local} '$a' *.pem", ["/p/.env", "/p/.env.local", "/p/$a", "/p/*.pem"], []],
  ["grep -A 3 .env a; grep -e .env b", ["/p/a", "/p/b"], []],
  ["sed -n 1p a; sed -i '' -e s/a/b/ b", ["/p/a", "/p/b"], ["/p/b"]],
  ["perl -pi -e s/a/b/ a", ["/p/a"], ["/p/a"]],
  ["cp -r a b; cp c d/", ["/p/a", "/p/c"], ["/p/b", "/p/d/c"]],
  ["git mv a b; git rm -rf c; git rm --cached d; git add e", ["/p/a"], ["/p/a", "/p/b", "/p/c"]],
  ["mv a b", ["/p/a"], ["/p/a", "/p/b"]],
  ["echo a | sudo tee -a /etc/b", [], ["/etc/b"]],
  ["rm -f -- -a; chmod -R -x b; find . -exec rm {} +", [], ["/p/-a", "/p/b"]],
  ["dd if=a of=/dev/sda; curl -d @b -o c url", ["/p/a", "/p/b"], ["/dev/sda", "/p/c"]],
  ["echo .env '>' a", [], []],
])("%j reads %j and writes %j", (line, reads, writes) => {
  const { commands } = read(line);
  expect([commands.flatMap((each) => each.reads), commands.flatMap((each) => each.writes)]).toEqual([reads, writes]);
});

test("leaves the home folder as ~ when it is not given", () => {
  expect(readCommandLine("cat ~/a $HOME/b c").commands[0].reads).toEqual(["~/a", "~/b"]);
});

test.each([
  ["x", "passed", "failed"],
  ["cd a && timeout 5 bash -c x && echo done", "passed", "failed"],
  ["a; time x", "passed", "failed"],
  ["a && x", "passed", "suspect"],
  ["[[ -f a ]] && x", "passed", "suspect"],
  ["a || b && x", "passed", "suspect"],
  ["set -eo pipefail; x | tail; echo done", "passed", "suspect"],
  ["a || x", "unknown", "failed"],
  ["if a; then x; fi", "unknown", "failed"],
  ["a || exit 0; x", "unknown", "failed"],
  ["set -e; x && echo; echo", "unknown", "failed"],
  ["x | tail", "unknown", "unknown"],
  ["(x && a) 2>&1 | tail", "unknown", "unknown"],
  ["(set -o pipefail); x | tail", "unknown", "unknown"],
  ["set -o pipefail; bash -c 'x | tail'", "unknown", "unknown"],
  ["set -e; set +e; x; a", "unknown", "unknown"],
  ["(set -e; x; a) && b", "unknown", "unknown"],
  ["x || true", "unknown", "unknown"],
  ["x; a", "unknown", "unknown"],
  ["x &", "unknown", "unknown"],
  ["! x", "unknown", "unknown"],
  ["echo $(x)", "unknown", "unknown"],
  ["if x; then a; fi", "unknown", "unknown"],
  ["ls | xargs x", "unknown", "unknown"],
  ["x 'open", "unknown", "unknown"],
])("the status of %j proves of x: %s, %s", (line, ifLinePasses, ifLineFails) => {
  expect(named(line, "x")).toMatchObject({ ifLinePasses, ifLineFails });
});

describe("hard input", () => {
  test.each(["echo 'open", "if a; then b", "a && (b", "echo $(if)", "bash -c 'echo \"open'"])(
    "%j has a problem",
    (line) => expect(read(line).problem).toBeTypeOf("string"),
  );

  test.each([
    ["cd a;".repeat(19_000)],
    ["(A=1; pushd a);".repeat(19_000)],
    ["a | b && ".repeat(19_000)],
    [`echo $((${"1+".repeat(19_000)}1));`],
    [`${"A=$A$A;".replace(/^/, "A=a;").repeat(100)}`],
    ["f() { f; f; }; f;"],
  ])("reads a long line to its end (%#)", (start) => {
    const { commands, problem } = read(`${start} last`);
    expect([commands.at(-1).program, problem]).toEqual(["last", undefined]);
  });

  const doubling = Array.from({ length: 50 }, (_, n) => `f${n + 1}() { f${n}; f${n}; };`).join("");
  test.each([
    [`${"( ".repeat(19_000)}a${" )".repeat(19_000)}`],
    [`${"$(".repeat(19_000)}a${")".repeat(19_000)}`],
    [`${"sudo ".repeat(19_000)}a`],
    [`${"eval ".repeat(19_000)}a`],
    [`${doubling} f50`],
  ])("says so when it gives up (%#)", (line) => expect(read(line).problem).toBeTypeOf("string"));

  test("never throws", () => {
    const pieces = [..."(){}[]<>|&;'\"`$\\\n# =!~", "$(", "<<E", "if ", "for a in ", "do ", "bash -c ", "eval ", "cd "];
    const lines = fc.string({ unit: fc.constantFrom(...pieces, "a"), maxLength: 30 });
    fc.assert(
      fc.property(lines, (line) => Array.isArray(read(line).commands)),
      { seed: 1, numRuns: 2000 },
    );
  });
});
