// Tells from a command's words whether it runs tests.

import { type SimpleCommand, splitOptions } from "../../../shell/index.ts";

/**
 * - `runner`: it runs tests, and its exit status is theirs.
 * - `likely`: it counts as a run, but only a summary proves a pass. So it is with a task such as `test:api`, and with an
 *   unknown program that was given a runner's command.
 * - `possible`: a script, task or hook, which ran tests if it prints a runner's summary.
 */
export type Role = "runner" | "likely" | "possible";

const RUNNERS = new RegExp(
  `^(${[
    "pytest|py\\.test|unittest|nose2|tox|nox|vitest|jest|mocha|ava|tap|jasmine|rspec|phpunit|paratest|pest|ctest",
    "busted|bats|prove|gotestsum|ginkgo|cargo( \\+\\S+)? (test|t|nextest (run|r))|cypress run|karma start|zig build test",
    "(go|deno|dotnet|mix|swift|dart|flutter|stack|cabal|lein|sbt|bazel|bazelisk|meson|playwright|rails|hatch|ng|forge|django|react-scripts|xcodebuild) test",
    "(php )?artisan test|php \\S*(phpunit|pest)|(python[\\d.]* )?(manage\\.py|django-admin) test|(node|tsx)( \\S+)* --test|coverage run -m (pytest|unittest)",
  ].join("|")})( |$)`,
);
/** These take the names of tasks, with the options that take a value. */
const TASK_RUNNERS: [programs: RegExp, valued: string][] = [
  [/^(npm|pnpm|yarn|bun)$/, "--filter -F --prefix --workspace -C --dir --cwd"],
  [/^(g?make|just|task|rake|mage|invoke|poe)$/, "-C -f -d --directory --dir --justfile"],
  [/^(mise|turbo|nx|lerna|moon|composer|deno|pdm|pixi|hatch)$/, "-C --cd --filter -F --scope -p --projects"],
  [/^(mvnw?|gradlew?)$/, "-pl -f -P -p -x --exclude-task --tests"],
];
const TEST_TASK =
  /^(\S*:)?(tests?|specs?|e2e|(unit|integration|e2e)[-_]?[tT]ests?|test\w*UnitTest)(?<rest>[-_:][\w:-]+)?$/;
/** What may follow `test` in the name of a task that surely runs tests. */
const SUITE = /^([-_:](unit|integration|e2e|ci|all|run|once|cov|coverage|fast|quick|race|smoke))*$/;
/** Such tasks are named after tests, and run none. */
const CHORE =
  /(^|[-_:])(build|compile|types?|typecheck|tsc|lint|format|fmt|setup|prepare|deps|clean|install|watch|list|report|seed|up|down)($|[-_:])/;
const SUBCOMMAND = /^(run|run-script|r|task|run-many|affected|workspaces|foreach)$/;

/** Arguments with which a runner exits happily without having run the tests. */
const RUNS_NOTHING =
  /^(-h|--help|--version|--co|--collect-only|--no-run|--dry-run|--?list(Tests|-tests)?(=.*)?|--init|--watch(All)?(=true)?|-DskipTests(=true)?|-Dmaven\.test\.skip(=true)?|--showConfig|--clearCache|--fixtures|--markers|--setup-plan|--notest|--show-only)$/;
const RUNS_NOTHING_IN: [programs: RegExp, words: RegExp][] = [
  [/^go$/, /^-(c|n)$/],
  [/^(g?make|just|task|rake)$/, /^(-n|--just-print|--dry|--summary)$/],
  [/^(turbo|gradlew?)$/, /^(--dry(-run)?(=.*)?|-m)$/],
  [/^(vitest|mocha|tox|nox|ginkgo)$/, /^(list|init|watch|bench|build|-l)$/],
  [/^ctest$/, /^-N$/],
  [/^(jest|vitest|rspec)$/, /^-v$/],
  [/^(pytest|mocha|playwright)$/, /^-V$/],
];

/** These show or move text that is already there. Whatever summary they print, no test ran. */
const SHOWS = new RegExp(
  `^(${[
    "|cat|tac|bat|head|tail|less|more|tee|[ef]?grep|rg|ag|g?sed|g?awk|cut|sort|uniq|wc|tr|jq|yq|diff|echo|printf|strings|zcat",
    "cd|pushd|popd|export|set|unset|source|\\.|true|false|:|test|\\[|sleep|wait|exit|date|pwd|read|xargs|find|fd|ls|tree|stat|file",
    "cp|mv|rm|ln|mkdir|touch|chmod|tar|unzip|which|type|command|man|ps|pgrep|pkill|kill|killall|pbpaste",
    "gh|glab|tea|curl|wget|journalctl|tmux|screen|sqlite3|tactful|pip[\\d.]*|pipx|brew|apt(-get)?|gem",
  ].join("|")})$`,
);
const SHOWING_WORD = /^(logs?|show|view|read|cat|grep|diff|tail|install|add|remove|uninstall|info|why|ls|list|help)$/;
const LOG = /\.(log|txt|out|output|tap)$/;
const RUNS_HOOKS = /^(commit|push|merge|rebase|am|cherry-pick|hook|bisect)$/;

export function isLog(path: string): boolean {
  return LOG.test(path);
}

/** With these options, a run in which nothing fails prints no summary. */
export function isToldToBeQuiet({ program, words }: SimpleCommand): boolean {
  return /^(mvnw?|gradlew?|ctest)$/.test(program) && words.some((word) => /^(-q|-Q|--quiet)$/.test(word));
}

export function gitSubcommand({ program, words }: SimpleCommand): string | undefined {
  return program === "git" ? splitOptions(words, "-c -C --git-dir --work-tree", "operand").operands[0] : undefined;
}

/** `configured` is the project's own test command. */
export function roleOf(command: SimpleCommand, configured: SimpleCommand | undefined): Role | undefined {
  const { program, words, wraps } = command;
  if (wraps) return undefined;
  const isConfigured = configured?.program === program && configured.words.every((word, at) => word === words[at]);
  if (runsNothing(program, isConfigured ? words.slice(configured.words.length) : words)) return undefined;
  const role = isConfigured ? "runner" : roleByName(program, words);
  if (role) return role;
  if (program === "git") return RUNS_HOOKS.test(gitSubcommand(command) ?? "") ? "possible" : undefined;
  if (SHOWS.test(program)) return undefined;

  // The command that a wrapper is given starts within its first few words, or after `--`.
  for (const at of [0, 1, 2, words.indexOf("--") + 1]) {
    const [inner = "", ...rest] = words.slice(at);
    if (SHOWING_WORD.test(inner)) return undefined;
    const name = inner.slice(inner.lastIndexOf("/") + 1);
    if (roleByName(name, rest)) return runsNothing(name, rest) ? undefined : "likely";
  }
  const isInline = /^(python[\d.]*|node|ruby|perl)$/.test(program) && /^-[cep]$/.test(words[0] ?? "");
  return isInline || words.some(isLog) ? undefined : "possible";
}

function runsNothing(program: string, words: string[]): boolean {
  const own = RUNS_NOTHING_IN.filter(([programs]) => programs.test(program));
  const matchesNone = program === "go" && /(^| )-run[= ](\^\$|NONE|XXX+)( |$)/i.test(words.join(" "));
  const excludesTests = /^gradlew?$/.test(program) && /(^| )(-x|--exclude-task)[= ]test( |$)/.test(words.join(" "));
  if (excludesTests && !words.some((word) => /Test$/.test(word))) return true;
  return matchesNone || words.some((word) => RUNS_NOTHING.test(word) || own.some(([, pattern]) => pattern.test(word)));
}

function roleByName(program: string, words: string[]): Role | undefined {
  // These also run linters and builds, in environments that are named so.
  const isChore = (word: string): boolean => CHORE.test(word) || /^(docs|mypy)$/.test(word);
  if (/^(tox|nox)$/.test(program) && words.some(isChore)) return undefined;
  // A runner names itself in its first few words, and the rest may be long.
  if (RUNNERS.test([program, ...words.slice(0, 7)].join(" "))) return "runner";
  const roles = tasksOf(program, words).map((task) => roleOfTask(program, task));
  if (!roles.includes("runner")) return roles.find(Boolean);
  return words.includes("--if-present") ? "likely" : "runner";
}

function tasksOf(program: string, words: string[]): string[] {
  const valued = TASK_RUNNERS.find(([programs]) => programs.test(program))?.[1];
  if (valued === undefined) return [];
  const end = words.indexOf("--");
  const own = words.slice(0, end === -1 ? undefined : end).map((word) => word.replace(/^--targets?=/, ""));
  const { operands } = splitOptions(own, program === "npm" ? `${valued} -w` : valued);
  const tasks = operands.slice(operands[0] === "workspace" ? 2 : 0).filter((word) => !SUBCOMMAND.test(word));
  const takesSeveral = /^(g?make|gradlew?|mvnw?|turbo|rake)$|^nx (run-many|affected)$/;
  const isList = takesSeveral.test(program) || takesSeveral.test(`${program} ${words[0]}`);
  // The others hand the rest on to their one task.
  return isList ? tasks.flatMap((task) => task.split(",")) : tasks.slice(0, 1);
}

function roleOfTask(program: string, task: string): Role | undefined {
  if (/^mvnw?$/.test(program)) return /^(test|verify|integration-test)$/.test(task) ? "runner" : undefined;
  if (/^(g?make|gradlew?)$/.test(program) && /(^|:)check$/.test(task)) return "runner";
  // Package managers also run a package's program by its name.
  if (/^(npm|pnpm|yarn|bun)$/.test(program) && /^(t|vitest|jest|mocha)$/.test(task)) return "runner";
  const match = TEST_TASK.exec(task);
  if (!match || CHORE.test(task)) return undefined;
  return SUITE.test(match.groups?.rest ?? "") ? "runner" : "likely";
}
