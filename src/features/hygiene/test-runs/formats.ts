// How test runners sum up. Patterns meet output whose lines have lost colours, indentation and task runners' labels.

export interface Format {
  /** At least one test ran, and none failed. */
  passed: RegExp;
  failed: RegExp;
  /** No test ran. */
  empty?: RegExp;
  /** It prints what `passed` matches even when every test was skipped. */
  passesWhenEmpty?: true;
  /** A line that a failure would print. If `grep` would have hidden it, a pass proves nothing. */
  failure: string;
  /** The fewest lines of `tail` that would show a failure along with the pass. */
  tail?: number;
}

/** Many tasks that only compile or lint end in `Test` too, such as `assembleAndroidTest` and `checkstyleTest`. */
const GRADLE_TEST = String.raw`^> Task \S*:(test|(test|unit|int|functional|acceptance|e2e|connected|jvm|js|wasm|ios|macos|linux|native|desktop)\w*Test)`;

export const FORMATS: Record<string, Format> = {
  // Jest and Vitest count a file that does not load among the files alone, so their count of tests proves no pass.
  jest: {
    passed: /^Test Suites: (\d+ skipped, )?[1-9]\d* passed, .*total$/,
    failed: /^(Test Suites|Tests): +[1-9]\d* failed|^Jest: .*threshold.* not met/,
    empty: /^No tests found|^Tests: +(\d+ (skipped|todo), )*\d+ total$/,
    failure: "Test Suites: 1 failed, 1 passed, 2 total",
  },
  vitest: {
    passed: /^Test Files +[1-9]\d* passed\b.*\(\d+\)$/,
    failed: /^(Test Files|Tests) +[1-9]\d* failed|^Errors +[1-9]\d* errors?$|^⎯+ Failed (Tests|Suites) \d/,
    empty: /^No test files found|^Tests +(no tests|(\d+ (skipped|todo)[ |]+)+\(\d+\))$/,
    passesWhenEmpty: true,
    failure: "Test Files  1 failed | 1 passed (2)",
  },
  mocha: {
    passed: /^[1-9]\d* passing \(\d+\w+\)$/,
    failed: /^[1-9]\d* failing$/,
    empty: /^0 passing \(|^Error: No test files found/,
    failure: "1 failing",
  },
  node: {
    passed: /^[#ℹ] pass +[1-9]\d*\n[#ℹ] fail +0$/,
    failed: /^[#ℹ] (fail|cancelled) +[1-9]\d*$|^✖ failing tests:$/,
    empty: /^[#ℹ] pass +0$/,
    failure: "# fail 1",
  },
  bun: {
    passed: /^[1-9]\d* pass\n(\d+ (skip|todo|filtered out)\n)*0 fail$|^0 fail\n[1-9]\d* expect\(\) calls\nRan /,
    failed: /^[1-9]\d* fail$|^0 fail\n[1-9]\d* errors?$/,
    empty: /^0 pass$|^error: regex .* matched 0 tests|^The following filters did not match any test files/,
    failure: "1 fail",
  },
  playwright: {
    passed: /^[1-9]\d* passed \([\d.]+\w+\)$/,
    failed: /^[1-9]\d* (failed|interrupted)$/,
    empty: /^Error: No tests found|^Running \d+ tests? using .*\n\n(- .*\n)*\n?\d+ skipped$(?!\n\d)/,
    failure: "1 failed",
    tail: 4,
  },
  pytest: {
    passed: /^(=+ )?[1-9]\d* passed(, \d+ [a-z ]+)* in [\d.]+ ?s/,
    failed: /^(=+ )?(\d+ [a-z ]+, )*[1-9]\d* (failed|errors?)(, \d+ [a-z ]+)* in [\d.]+ ?s|^FAILED \S+\.py::/,
    empty: /^(=+ )?(no tests ran|(\d+ (skipped|deselected|warnings?|tests? collected),? ?)+) in [\d.]+ ?s/,
    failure: "== 1 failed, 1 passed in 0.03s ==",
  },
  unittest: {
    passed: /^Ran [1-9]\d* tests? in [\d.]+s\n+OK\b/,
    failed: /^FAILED \((failures|errors|unexpected successes)=/,
    empty: /^Ran 0 tests in|^NO TESTS RAN|^Ran (\d+) tests? in [\d.]+s\n+OK \(skipped=\1\)/,
    passesWhenEmpty: true,
    failure: "Ran 2 tests in 0.001s OK FAILED (failures=1)",
  },
  go: {
    passed:
      /^ok\s+\S+\s+([\d.]+s|\(cached\))(?!.*\[no tests to run\])|^--- PASS: .*\nPASS$|^DONE [1-9]\d* tests?(, \d+ skipped)? in /,
    failed:
      /^--- FAIL: |^FAIL$|^FAIL\s+\S+\s+([\d.]+s|\[(build|setup) failed\])$|^DONE \d+ .*\d+ (failures?|errors?) in /,
    empty: /\[no test(s to run| files)\]$|^testing: warning: no tests to run|^DONE 0 tests/,
    failure: "--- FAIL: Test",
  },
  cargo: {
    passed: /^test result: ok\. [1-9]\d* passed/,
    failed: /^test result: FAILED\.|^test .+ \.\.\. FAILED$|^error: (test failed|doctest failed|\d+ targets? failed)/,
    empty: /^test result: ok\. 0 passed/,
    failure: "test result: FAILED. 1 passed; 1 failed; 0 ignored",
  },
  nextest: {
    passed: /^Summary \[.*\] [1-9]\d* tests? run: [1-9]\d* passed/,
    failed: /^Summary \[.*\] .* [1-9]\d* (failed|timed out)|^error: test run failed/,
    empty: /^Summary \[.*\] 0 tests run/,
    failure: "Summary [ 0.01s] 2 tests run: 1 passed, 1 failed, 0 skipped",
  },
  maven: {
    passed: /^Tests run: ([1-9]\d*), Failures: 0, Errors: 0, Skipped: (?!\1$)\d+(, Flakes: \d+)?$/,
    failed: /^Tests run: \d+, Failures: (0, Errors: )?[1-9]|There (are|were) test failures/,
    empty: /^No tests to run\.|^Tests are skipped\.|^Tests run: (\d+), Failures: 0, Errors: 0, Skipped: \1$/,
    failure: "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0",
  },
  gradle: {
    // Android's `test` only gathers the tasks before it, and is up to date when they had nothing to run.
    passed: new RegExp(
      String.raw`(?<!UnitTest NO-SOURCE\n)${GRADLE_TEST}( UP-TO-DATE| FROM-CACHE)?\n(.*\n){0,40}BUILD SUCCESSFUL`,
    ),
    failed: new RegExp(
      String.raw`^\d+ tests? completed, [1-9]\d* failed|${GRADLE_TEST} FAILED|^> There were failing tests`,
    ),
    empty: new RegExp(`${GRADLE_TEST} (NO-SOURCE|SKIPPED)`),
    failure: "> Task :test FAILED, BUILD FAILED",
  },
  dotnet: {
    passed:
      /^Passed! +- Failed: +0, Passed: +[1-9]|^Test summary: total: \d+[,;] failed: 0[,;] succeeded: [1-9]|^Test Run Successful\.|^Test run summary: Passed!/,
    failed:
      /^Failed! +- Failed:|^Test summary: total: \d+[,;] failed: [1-9]|^Test Run (Failed|Aborted)\.|^Test run summary: Failed!/,
    // Without a test project, it restores and exits happily.
    empty:
      /^No test (is available|matches the given)|^Test summary: total: \d+[,;] failed: 0[,;] succeeded: 0|^Skipped! +- |^Test run summary: Zero tests|^(All projects are up-to-date for restore\.|Restored \S+proj .*)(?![\s\S])/,
    failure: "Failed! - Failed: 1, Passed: 1, Skipped: 0, Total: 2, Test summary: total: 2, failed: 1",
  },
  rspec: {
    passed: /^([1-9]\d*) examples?, 0 failures(?!, \1 pending)(, \d+ pending)?$/,
    failed: /^\d+ examples?, ([1-9]\d* failures?|.* errors? occurred)|^rspec \.\/\S+ # /,
    empty: /^0 examples, 0 failures$|^(\d+) examples?, 0 failures, \1 pending$/,
    failure: "2 examples, 1 failure, 2 failures",
  },
  minitest: {
    passed: /^([1-9]\d*) (runs|tests), \d+ assertions, 0 failures, 0 errors, (?!\1 )\d+ skips/,
    failed: /^\d+ (runs|tests), \d+ assertions, (0 failures, )?[1-9]/,
    empty: /^(\d+) (runs|tests), \d+ assertions, 0 failures, 0 errors, \1 skips/,
    failure: "2 runs, 2 assertions, 1 failures, 0 errors, 0 skips",
  },
  phpunit: {
    passed:
      /^OK \([1-9]\d* tests?, \d+ assertions?\)|^OK, but .*\nTests: [1-9]\d*, Assertions: [1-9]|^Tests: +(\d+ \w+, )*[1-9]\d* passed \(\d+ assertions\)/,
    failed: /^(FAILURES|ERRORS)!$|^Tests: \d+, Assertions: \d+, (Errors|Failures): [1-9]/,
    empty: /^No tests executed!|^OK, but .*\nTests: \d+, Assertions: 0/,
    failure: "OK FAILURES! Tests: 2, Assertions: 2, Failures: 1.",
  },
  exunit: {
    passed:
      /^(\d+ (doctests?|propert(y|ies)), )*([1-9]\d*) (doc)?tests?, 0 failures(?!.*\b\4 (excluded|skipped))|^Result: [1-9]\d* passed/,
    failed:
      /^(\d+ (doctests?|propert(y|ies)|tests?), )+([1-9]\d* failures?|0 failures.* invalid)|^Result: \d+\/\d+ passed|^Failed: \d+ (doc)?tests?/,
    empty:
      /^There are no tests to run|^All tests have been excluded|^(?:0 tests, )?0 failures|^Result: 0 tests|^(\d+) tests?, 0 failures.*\b\1 (excluded|skipped)/,
    failure: "2 tests, 1 failure, 2 failures, Result: 1/2 passed",
  },
  deno: {
    passed: /^ok \| [1-9]\d* passed .*\| 0 failed/,
    failed: /^FAILED \| \d+ passed/,
    empty: /^ok \| 0 passed/,
    failure: "FAILED | 1 passed | 1 failed",
  },
  ctest: {
    passed: /^100% tests passed, 0 tests failed out of [1-9]/,
    failed: /^\d+% tests passed, [1-9]\d* tests? failed|^The following tests FAILED:/,
    empty: /^No tests were found!/,
    failure: "50% tests passed, 1 tests failed out of 2",
  },
};

/** A build tool or task runner says that all went well. That proves as much as its exit status would. */
export const TASK_SUCCEEDED =
  /^BUILD SUCCESSFUL in |^Tasks: +([1-9]\d*) successful, \1 total|^NX +Successfully ran targets? |^congratulations :\)/;

/** One says that something failed, which may or may not have been a test. */
export const TASK_FAILED = anyOf(
  /^npm (error|ERR!) (Lifecycle script|code|Test failed)|^ELIFECYCLE |^ERR_PNPM_RECURSIVE_|^error Command failed/,
  /^error: (script "(?!lint|format|typecheck).*" exited|Recipe `(?!lint|fmt).*` failed|could not compile)|^g?make(\[\d+\])?: \*\*\* |^task: Failed to run task/,
  /^ERROR +(task failed|run failed)|^NX +(Running|Ran) targets? .*failed|^Failed tasks:|^evaluation failed :\(/,
  /^BUILD FAIL(ED|URE)\b|^Failed to execute goal |^Build (FAILED|failed with)|^husky - .* failed/,
);

/** The runner was not found, so nothing ran. */
export const NOT_FOUND = /^npm (error|ERR!) Missing script|: command not found$|: No module named pytest$/;

/** Marks of single failures. They turn up where a summary was cut off, but also for tests that pass when retried. */
export const FAILURE_MARK = anyOf(
  /^FAIL +(\S+ +)?\S+\.\w+|^● (.+ › |Test suite failed to run)|^❯ .* \| [1-9]\d* failed|^[✕✘] |^× .*( > |\dm?s\)?$)|^✖ .*\([\d.]+ms\)$/,
  /^\(fail\) |^not ok \d+ (?!.*# TODO)|^\d+\) .*:\d+:\d+ › |^\S+::\S+ FAILED|^=+ FAILURES =+$|^(FAIL|ERROR): test\w* \(/,
);

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}
