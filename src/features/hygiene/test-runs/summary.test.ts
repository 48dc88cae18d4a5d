import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readCommandLine } from "../../../shell/index.ts";
import { judgeRun } from "../agent-commands.ts";

/** What real runners printed for two small tests. `empty` runs matched no test, or skipped them all. */
const recorded = readFileSync(new URL("../../../../test/fixtures/test-runs/recorded.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((row) => JSON.parse(row));

const judge = (line, output, ok = true) =>
  judgeRun({ ...readCommandLine(line, { cwd: "/p" }), project: "/p", line, ok, output }).tests;

/** What each filter would leave of the output. */
function* cuts(output) {
  const lines = output.replace(/\n$/, "").split("\n");
  for (let count = 1; count <= lines.length; count++) {
    yield [`tail -${count}`, lines.slice(-count).join("\n")];
    yield [`head -n ${count}`, lines.slice(0, count).join("\n")];
  }
  for (const pattern of [
    "pass",
    "passed",
    "PASS",
    "ok",
    "OK",
    "Tests",
    "test",
    "result",
    "fail",
    "pass|fail",
    "PASS|FAIL",
  ]) {
    for (const flag of ["-E", "-iE", "-vE"]) {
      const kept = lines.filter(
        (line) => new RegExp(pattern, flag === "-iE" ? "i" : "").test(line) !== (flag === "-vE"),
      );
      yield [`grep ${flag} '${pattern}'`, kept.join("\n")];
    }
  }
}

describe.each(recorded)("$name, $result", ({ name, command, result, exit, output }) => {
  const expected = result === "empty" ? undefined : result;

  test("is judged alike by its exit status, through a pipe and in an unknown script", () => {
    expect(judge(command, output, exit === 0)).toBe(exit === 0 ? expected : "failed");
    expect(judge(`${command} 2>&1 | tail -100`, output)).toBe(expected);
    expect(judge(`${command} || true`, output.replaceAll("\n", "\r\n"))).toBe(expected);
    expect(judge("./ci.sh", output) === "passed").toBe(result === "passed");
  });

  if (result === "passed") return;
  test("is no pass with its output thrown away", () => {
    expect(judge(`${command} > /dev/null 2>&1`, "", exit === 0)).not.toBe("passed");
  });

  test("is no pass, however it is cut", () => {
    const passes = [...cuts(output)].filter(
      ([filter, left]) => judge(`${command} 2>&1 | ${filter}`, left) === "passed",
    );
    // Every test did pass there, and `grep` can hide the error that was thrown outside them.
    const excused = name === "vitest-unhandled" ? "grep" : undefined;
    expect(passes.map(([filter]) => filter).filter((filter) => filter.split(" ")[0] !== excused)).toEqual([]);
  });
});

test.each([
  ["go test -v | grep -E '(PASS|FAIL)'", "--- PASS: TestAdds (0.00s)\nPASS"],
  ["go test ./... | head -50", "ok  \texample.com/a\t(cached)\n?   \texample.com/b\t[no test files]"],
  ["cargo test | grep 'test result'", "test result: ok. 2 passed; 0 failed\ntest result: ok. 0 passed; 0 failed"],
  ["npx vitest run | grep -n 'Test Files'", "12: Test Files  3 passed (3)"],
  ["bun test | tail -3", " 0 fail\n 4 expect() calls\nRan 2 tests across 1 file. [9.00ms]"],
  ["pytest | tail -1", "==== 5 passed, 1 skipped, 2 warnings in 61.20s (0:01:01) ===="],
])("%j is a pass, as a failure would have shown", (line, output) => expect(judge(line, output)).toBe("passed"));

const built = (...tasks) => `${tasks.map((task) => `> Task :app:${task}\n`).join("")}\nBUILD SUCCESSFUL in 2s`;

test.each([
  ["./gradlew assembleDebugAndroidTest", built("assembleDebugAndroidTest")],
  ["./gradlew compileKotlinJvmTest", built("compileKotlinJvmTest")],
  ["./gradlew checkstyleTest", built("checkstyleTest")],
  ["./gradlew check -x test", built("check")],
  ["./gradlew test", built("javaPreCompileDebugUnitTest", "testDebugUnitTest NO-SOURCE", "test UP-TO-DATE")],
  ["dotnet test", "  Determining projects to restore...\n  All projects are up-to-date for restore.\n"],
  ["npm test --if-present", ""],
])("%j succeeds without having run a test, and is no pass", (line, output) => {
  expect(judge(line, output)).not.toBe("passed");
});

test("a linter's failure is not the tests'", () => {
  const lint = '  × Some errors were emitted while running checks.\n\nerror: script "lint" exited with code 1';
  expect(judge("bun run test && bun run lint", ` 4 pass\n 0 fail\n${lint}`, false)).toBe("passed");
  expect(judge("bun run lint && bun run test | tail -3", lint, false)).toBe("unknown");
});

// These were not recorded. They follow each runner's documentation, and logs that its users have published.
test.each([
  ["./gradlew test", "> Task :app:test\n\nBUILD SUCCESSFUL in 3s\n3 actionable tasks: 3 executed", "passed"],
  ["./gradlew test", "> Task :test FAILED\n2 tests completed, 1 failed\n\nBUILD FAILED in 3s", "failed"],
  ["./gradlew test", "> Task :test NO-SOURCE\n\nBUILD SUCCESSFUL in 1s", undefined],
  ["dotnet test", "Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2, Duration: 5 ms", "passed"],
  ["dotnet test", "Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 5 ms", "failed"],
  ["dotnet test", "Test summary: total: 2, failed: 0, succeeded: 2, skipped: 0, duration: 0.9s", "passed"],
  ["dotnet test", "Test summary: total: 2, failed: 1, succeeded: 1, skipped: 0, duration: 0.9s", "failed"],
  ["dotnet test", "Test summary: total: 2; failed: 0; succeeded: 2; skipped: 0; duration: 0,9s", "passed"],
  ["dotnet test", "Test summary: total: 2; failed: 1; succeeded: 1; skipped: 0; duration: 0,9s", "failed"],
  ["./gradlew testDebugUnitTest", built("testDebugUnitTest"), "passed"],
  ["./gradlew build", built("test", "check", "build"), "passed"],
  ["dotnet test", "No test matches the given testcase filter `Nothing` in /p/a.dll", undefined],
  ["vendor/bin/phpunit", "OK, but some tests were skipped!\nTests: 2, Assertions: 1, Skipped: 1.", "passed"],
  ["mix test", "1 doctest, 2 tests, 0 failures", "passed"],
  ["mix test", "1 doctest, 2 tests, 1 failure", "failed"],
  ["deno test", "ok | 2 passed | 0 failed (3ms)", "passed"],
  ["deno test", "FAILED | 1 passed | 1 failed (3ms)", "failed"],
  ["ctest", "100% tests passed, 0 tests failed out of 2", "passed"],
  ["ctest", "50% tests passed, 1 tests failed out of 2", "failed"],
])("%j through a pipe, printing %j: %s", (command, output, result) => {
  expect(judge(`${command} | tail -20`, output)).toBe(result);
});
