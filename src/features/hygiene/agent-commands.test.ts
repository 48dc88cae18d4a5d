import { expect, test } from "vitest";
import { type AgentRun, judgeRun } from "./agent-commands.ts";

const judge = (line: string, rest: Partial<AgentRun> = {}) =>
  judgeRun({ line, ok: true, cwd: "/project", project: "/project", testCommand: undefined, ...rest });

test.each([
  "npm test",
  "npm run test:unit -- --bail\n",
  "pnpm --filter web test",
  "npm --prefix web test",
  "pushd web && npm test && popd",
  "CI=1 timeout 60 npx --yes vitest run src/a.test.ts 2>&1",
  "cd packages/api && uv run python -m pytest -q > /tmp/log",
  "cd /project; cargo +nightly test && echo done",
  "./node_modules/.bin/jest",
  "go test ./... # all of them",
  "make -j 4 test",
  "./gradlew clean :app:test",
  "node --test",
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
  "if false; then true; npm test; fi",
  "npm test 'open",
  "",
])("%j proves nothing", (line) => expect(judge(line).tests).toBeUndefined());

test("a failure counts only when nothing else can have caused it", () => {
  expect(judge("cd api && npm test", { ok: false }).tests).toBe("failed");
  expect(judge("npm test && git push", { ok: false }).tests).toBeUndefined();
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
