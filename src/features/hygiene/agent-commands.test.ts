import { expect, test } from "vitest";
import { readCommandLine } from "../../shell/index.ts";
import { type AgentRun, judgeRun } from "./agent-commands.ts";

const judge = (line: string, rest: Partial<AgentRun> = {}) =>
  judgeRun({ ...readCommandLine(line, { cwd: "/project" }), line, ok: true, project: "/project", ...rest });

test.each([
  "npm test",
  "npm run test:unit -- --bail\n",
  "pnpm --filter web test",
  "npm --prefix web test",
  "pushd web && npm test && popd",
  "CI=1 timeout 60 npx --yes vitest run src/a.test.ts 2>&1",
  "npm test 2>/dev/null",
  "cd packages/api && uv run python -m pytest -q",
  "cd /project; cargo +nightly test && echo done",
  "./node_modules/.bin/jest",
  "go test ./... # all of them",
  "make -j 4 test",
  "./gradlew clean :app:test",
  "node --test",
  "mise run test:ci",
  "just test",
  "task test:unit",
  "npx turbo run build test --filter web",
  "nx run-many -t test",
  "nx run web:test",
  "yarn workspace web test",
  "pnpm -r test",
  "pnpm vitest run",
  "poetry run tox -e py312",
  "bundle exec rspec",
  "docker compose run --rm web bin/rails test",
  "php vendor/bin/phpunit",
  "mvn -pl core verify",
  "(cd web && npm test)",
  "bash -lc 'npm run build && npm test'",
  "set -euo pipefail; npm test 2>&1 | tail -20",
  "npm test && git log | head",
  "rm -r out || true && npm \\\n test",
  "cat > a.py <<'EOF'\nif it's:\nEOF\npytest",
])("%j passed the tests", (line) => expect(judge(line).tests).toBe("passed"));

test.each([
  "npm test | tail -20",
  "npm test || true",
  "true || npm test",
  "npm test; echo $?",
  "npm test &",
  "if false; then true; npm test; fi",
  "npm test 'open",
  "some-wrapper --quiet npm test",
  "npm run test:api",
])("%j ran tests, with an unknown result", (line) => expect(judge(line).tests).toBe("unknown"));

test.each([
  "echo npm test",
  "echo 'a && npm test'",
  "git commit -m 'fix; npm test'",
  "cat <<EOF\nnpm test\nEOF",
  "# npm test",
  "npm install jest",
  "npm run testify",
  "pip install pytest",
  "test -f a",
  "command -v pytest",
  "pytest --collect-only",
  "npx vitest --version",
  "cargo test --no-run",
  "cd ../other && npm test",
  "cd ~/other && npm test",
  "make -C /other test",
  "pushd ../other && npm test",
  "npm --prefix ../other test",
  "cargo test --manifest-path=/other/Cargo.toml",
  "go test -c ./pkg",
  "go test -run '^$' ./...",
  "npm run test:types",
  "npm run build:test",
  "make test.o",
  "rake db:test:prepare",
  "nx build test",
  "bun test.ts",
  "jest -v",
  "make -n test",
  "mvn verify -DskipTests",
  "./gradlew build -x test",
  "tox -e lint",
  "mkdir test",
  "git add test",
  "",
])("%j ran no tests", (line) => expect(judge(line).tests).toBeUndefined());

test.each([
  ["mvn -q test", "\u001b[0m"],
  ["./gradlew --quiet test", ""],
  ["go test ./... > /dev/null && echo ok", "ok"],
  ["cargo test nothing &> /tmp/log", ""],
  ["(cd web && npm test) > /tmp/log 2>&1", ""],
  ["npx vitest run -t nothing >/dev/null", ""],
  ["set -o pipefail; cargo test | tail -1", ""],
])("%j, which may have run no test, is no pass", (line, output) => {
  expect(judge(line, { output }).tests).toBe("silent");
});

test("a quiet run is known by what it does show", () => {
  const output = "Tests run: 2, Failures: 0, Errors: 0, Skipped: 0";
  expect(judge("mvn -q test", { output }).tests).toBe("passed");
  expect(judge("mvn -q test", { ok: false }).tests).toBe("failed");
});

test("a failure counts only when nothing else can have caused it", () => {
  expect(judge("cd api && npm test", { ok: false }).tests).toBe("failed");
  expect(judge("npm test && git push", { ok: false }).tests).toBe("unknown");
  expect(judge("npm test", { ok: false, exit: "unknown" }).tests).toBe("unknown");
});

const PASS = "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total";
const FAIL = "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 passed, 2 total";

test.each([
  ["(npm test && npm run lint) 2>&1 | tail -20", FAIL, {}, "failed"],
  ["npm test 2>&1 | tail -20", PASS, {}, "passed"],
  ["npm run test:api", "", { ok: false }, "failed"],
  ["npm run test:api", PASS, {}, "passed"],
  ["npm test", FAIL, {}, "failed"],
  ["npm test", PASS, { ok: false }, "failed"],
  ["npm test", PASS, { ok: false, exit: "unknown" }, "passed"],
  ["npm test", PASS, { ok: false, exit: "pending" }, "unknown"],
  ["npm test && git push", PASS, { ok: false }, "passed"],
  ["npm test && pytest && git push", PASS, { ok: false }, "unknown"],
  ["npm test > out.log 2>&1; tail out.log", PASS, {}, "passed"],
  ["npm test > /dev/null; tail old.log", PASS, {}, "unknown"],
  ["pnpm -r test | tail", `${PASS}\n ELIFECYCLE  Test failed.`, {}, "unknown"],
  ["turbo test | tail", FAIL.replace(/^/gm, "@app/web:test: "), {}, "failed"],
  ["turbo test | tail -3", " Tasks:    3 successful, 3 total\nCached:    0 cached, 3 total", {}, "passed"],
  ["turbo test | tail -3", " Tasks:    2 successful, 3 total\nCached:    0 cached, 3 total", {}, "unknown"],
  ["docker compose up tests", FAIL.replace(/^/gm, "tests-1  | "), {}, "failed"],
  ["mise run test | tail -1", "[test] ERROR task failed", {}, "failed"],
  ["some-wrapper test npm test", PASS, {}, "passed"],
  ["npm test | head -2", "FAIL src/sum.test.js\n  ● sum › adds", {}, "failed"],
  ["npm test 2>&1 | tail", 'npm error Missing script: "test"', {}, undefined],
  ["./scripts/ci.sh", PASS, {}, "passed"],
  ["./scripts/ci.sh", PASS, { ok: false }, "unknown"],
  ["npm run check", "No errors.", {}, undefined],
  ["git commit -am Fix", `${PASS}\n[main 1a2b3c4] Fix`, {}, "passed"],
  ["git commit -am Fix", FAIL, { ok: false }, "failed"],
  ["git commit -am '2 passed in 1s'", "[main 1a2b3c4] 2 passed in 1s", {}, undefined],
  ["cat test.log", PASS, {}, undefined],
  ["npm run build && tail results", PASS, {}, undefined],
  ["grep -rh Suites src", FAIL, {}, undefined],
  ["git show HEAD", PASS, {}, undefined],
  ["gh run view 7 --log-failed", FAIL, {}, undefined],
  ["docker compose logs tests", PASS, {}, undefined],
  ["some-wrapper git log", PASS, {}, undefined],
  ["python show.py ci.log", PASS, {}, undefined],
])("%j that prints %j and ends %j: %s", (line, output, ending, result) => {
  expect(judge(line, { output, ...ending }).tests).toBe(result);
});

test.each([[["./scripts/verify", "all"]], ["make && scripts/verify all"]])("knows tests.command %j", (testCommand) => {
  expect(judge("./scripts/verify all -v", { testCommand }).tests).toBe("passed");
  expect(judge("./scripts/verify style", { testCommand }).tests).toBeUndefined();
});

test.each([
  ["git add -A && git -c user.name=A commit -m x", true],
  [`git commit -m "$(cat <<'EOF'\nSay "hi\nEOF\n)"`, true],
  ["git commit --dry-run", false],
  ["git log --grep commit", false],
  ["git -C /other commit -m x", false],
])("%j made a commit: %s", (line, committed) => {
  expect(judge(line).committed).toBe(committed);
  expect(judge(line, { ok: false }).committed).toBe(false);
});
