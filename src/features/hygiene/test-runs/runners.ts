// Tells from a command's words whether it runs tests.

import { type SimpleCommand, splitOptions } from "../../../shell/index.ts";

/**
 * - `runner`: it runs tests, and its exit status is theirs.
 * - `wrapped`: an unknown program was given a runner's command, and may exit as it likes.
 * - `possible`: a script, task or hook, which ran tests if it prints a runner's summary.
 */
export type Role = "runner" | "wrapped" | "possible";

const RUNNERS = new RegExp(
  `^(${[
    "pytest|py\\.test|unittest|nose2|tox|nox|vitest|jest|mocha|ava|tap|jasmine|rspec|phpunit|paratest|pest|ctest",
    "busted|bats|prove|gotestsum|ginkgo|cargo( \\+\\S+)? (test|t|nextest (run|r))|cypress run|karma start|zig build test",
    "(go|deno|dotnet|mix|swift|dart|flutter|stack|cabal|lein|sbt|bazel|bazelisk|meson|playwright|rails|hatch|ng|forge) test",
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
const TEST_TASK = /^(\S*:)?(tests?|specs?|e2e|(unit|integration|e2e)[-_]?[tT]ests?)([-_:.]\S+)?$|^test\w*UnitTest$/;
/** Such tasks are named after tests, and run none. */
const CHORE =
  /(^|[-_:.])(build|compile|types?|typecheck|tsc|lint|format|fmt|setup|clean|install|watch|list|report|db|seed|up|down)($|[-_:.])/;
const SUBCOMMAND = /^(run|run-script|r|task|run-many|affected|workspaces|foreach)$/;

/** Arguments with which a runner exits happily without having run the tests. */
const RUNS_NOTHING =
  /^(-h|--help|--version|--co|--collect-only|--no-run|--dry-run|--?list(Tests|-tests)?(=.*)?|--init|--watch(All)?(=true)?|-DskipTests(=true)?|-Dmaven\.test\.skip(=true)?|--showConfig|--clearCache|--fixtures|--notest|--show-only)$/;
const RUNS_NOTHING_IN: [programs: RegExp, words: RegExp][] = [
  [/^go$/, /^-(c|n)$/],
  [/^(g?make|just|task|rake)$/, /^(-n|--just-print|--dry|--summary)$/],
  [/^(turbo|gradlew?)$/, /^(--dry(-run)?(=.*)?|-m)$/],
  [/^(vitest|mocha|tox|nox|ginkgo)$/, /^(list|init|watch|bench|build|-l)$/],
  [/^ctest$/, /^-N$/],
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

export function gitSubcommand({ program, words }: SimpleCommand): string | undefined {
  return program === "git" ? splitOptions(words, "-c -C --git-dir --work-tree", "operand").operands[0] : undefined;
}

/** `configured` is the project's own test command. */
export function roleOf(command: SimpleCommand, configured: SimpleCommand | undefined): Role | undefined {
  const { program, words, wraps } = command;
  if (wraps) return undefined;
  const isConfigured = configured?.program === program && configured.words.every((word, at) => word === words[at]);
  if (runsNothing(program, isConfigured ? words.slice(configured.words.length) : words)) return undefined;
  if (isConfigured || isRunner(program, words)) return "runner";
  if (program === "git") return RUNS_HOOKS.test(gitSubcommand(command) ?? "") ? "possible" : undefined;
  if (SHOWS.test(program)) return undefined;

  // The command that a wrapper is given starts within its first few words, or after `--`.
  for (const at of [0, 1, 2, words.indexOf("--") + 1]) {
    const [inner = "", ...rest] = words.slice(at);
    if (SHOWING_WORD.test(inner)) return undefined;
    const name = inner.slice(inner.lastIndexOf("/") + 1);
    if (isRunner(name, rest)) return runsNothing(name, rest) ? undefined : "wrapped";
  }
  const isInline = /^(python[\d.]*|node|ruby|perl)$/.test(program) && /^-[cep]$/.test(words[0] ?? "");
  return isInline || words.some(isLog) ? undefined : "possible";
}

function runsNothing(program: string, words: string[]): boolean {
  const own = RUNS_NOTHING_IN.find(([programs]) => programs.test(program))?.[1];
  const matchesNone = program === "go" && /(^| )-run[= ](\^\$|NONE|XXX+)( |$)/i.test(words.join(" "));
  return matchesNone || words.some((word) => RUNS_NOTHING.test(word) || own?.test(word));
}

function isRunner(program: string, words: string[]): boolean {
  // These also run linters and builds, in environments that are named so.
  if (/^(tox|nox)$/.test(program) && words.some((word) => CHORE.test(word) || /^(docs|mypy)$/.test(word))) return false;
  // A runner names itself in its first few words, and the rest may be long.
  if (RUNNERS.test([program, ...words.slice(0, 7)].join(" "))) return true;
  const valued = TASK_RUNNERS.find(([programs]) => programs.test(program))?.[1];
  if (valued === undefined) return false;
  const end = words.indexOf("--");
  const own = words.slice(0, end === -1 ? undefined : end).map((word) => word.replace(/^--targets?=/, ""));
  const { operands } = splitOptions(own, program === "npm" ? `${valued} -w` : valued);
  const tasks = operands.slice(operands[0] === "workspace" ? 2 : 0).filter((word) => !SUBCOMMAND.test(word));
  const isTestTask = (task: string): boolean => TEST_TASK.test(task) && !CHORE.test(task.replace(/^.*:(?=test)/, ""));

  if (/^g?make$|^gradlew?$/.test(program)) return tasks.some((task) => isTestTask(task) || /(^|:)check$/.test(task));
  if (/^mvnw?$/.test(program)) return tasks.some((task) => /^(test|verify|integration-test)$/.test(task));
  if (/^(turbo|nx|rake)$/.test(program)) return tasks.flatMap((task) => task.split(",")).some(isTestTask);
  // The others take one task, and hand the rest on to it. Package managers also run a package's program by name.
  const [task = "", ...rest] = tasks;
  return isTestTask(task) || task === "t" || RUNNERS.test([task, ...rest.slice(0, 2)].join(" "));
}
