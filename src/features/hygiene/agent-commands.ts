import { basename, relative, resolve } from "node:path";
import { parseCommandLine, type ShellCommand, unwrap } from "./shell.ts";

const TEST_RUNNER = new RegExp(
  `^(${[
    "pytest|py\\.test|unittest|tox|nox|vitest|jest|mocha|ava|rspec|phpunit|pest|ctest|busted|bats|prove|gotestsum",
    "(npm|pnpm|yarn|bun)( (-\\S+|workspace \\S+|(--filter|--prefix|-w|-F|-C) \\S+))*( run| run-script)? (t|test(:\\S+)?|vitest|jest)",
    "(cargo( \\+\\S+)?|go|deno|dotnet|mix|swift|dart|flutter|stack|cabal|lein|sbt|bazel|meson|composer|playwright|rails|hatch) test",
    "cargo nextest run|zig build test|php artisan test|python[\\d.]* manage\\.py test|(node|tsx)( -\\S+)* --test",
    "(make|just|task|rake)( -\\S+| \\d+)* (tests?|check|spec)",
    "(mvnw?|gradlew?)( \\S+)* (\\S*:)?(test|verify|check)",
  ].join("|")})( |$)`,
);

/** Arguments with which a runner exits happily without having run the tests. */
const RUNS_NOTHING =
  /^(-h|--help|--version|--co|--collect-only|--no-run|--dry-run|--list(Tests|-tests)?|-list|list|init|--init|--watch(All)?|watch|-DskipTests(=true)?|--showConfig|--fixtures)$/;

/** Options that say which folder a runner works in. */
const RUNS_IN = /^--(prefix|dir|directory|cwd|manifest-path)$/;

const IN_PLACE = /^(-[Enrsuz]*i|--in-place)/;

const PREPARES = new Set(["cd", "pushd", "export", "set", "source", "."]);

export interface AgentRun {
  line: string;
  ok: boolean;
  cwd: string;
  project: string;
  /** `tests.command` */
  testCommand: string | string[] | undefined;
}

interface Verdict {
  tests?: "passed" | "failed";
  committed: boolean;
  /** The project's paths that it may have written after its last test run. Only the disk can tell that it did. */
  targets: string[];
}

/** What a command line that an agent ran proves about its project. What its exit status cannot tell is left out. */
export function judgeRun(run: AgentRun): Verdict {
  const all = withFolders(parseCommandLine(run.line), run.cwd);
  const isInside = (path: string): boolean => !/^\.\.(\/|$)/.test(relative(run.project, path));
  const proven = all.filter(({ decisive, folder }) => decisive && isInside(folder));
  const configured = configuredWords(run.testCommand);
  const isTest = ({ words }: ShellCommand): boolean => runsTests(words, configured);
  const committed = run.ok && proven.some(({ words }) => commits(words));
  const untested = run.ok ? all.slice(all.findLastIndex(isTest) + 1) : [];
  const facts = { committed, targets: [...new Set(untested.flatMap(targetsOf))].filter(isInside) };
  if (!proven.some(isTest)) return facts;
  if (run.ok) return { ...facts, tests: "passed" };
  const isToBlame = all.every((command) => isTest(command) || PREPARES.has(command.words[0] ?? "export"));
  return isToBlame ? { ...facts, tests: "failed" } : facts;
}

type Placed = ShellCommand & { folder: string };

function withFolders(commands: ShellCommand[], cwd: string): Placed[] {
  let folder = cwd;
  // Only the shell knows where `~`, `-` and variables lead.
  const toward = (place: string): string => (/^[~$-]/.test(place) ? "/" : resolve(folder, place));
  return commands.map((command) => {
    const [program = "", argument = "~", place = ""] = command.words;
    if (/^(cd|pushd|popd)$/.test(program)) folder = toward(argument);
    const words = command.words.flatMap((word) => (word.startsWith("--") ? word.split("=", 2) : word));
    const named = argument === "-C" ? place : words.find((_, index) => RUNS_IN.test(words[index - 1] ?? ""));
    return { ...command, folder: named === undefined ? folder : toward(named) };
  });
}

/** Options and a script for `sed` are among them, and name no file. */
function targetsOf({ words: [program = "", ...args], outputs, folder }: Placed): string[] {
  const name = basename(program);
  const writesArguments = name === "tee" || (/^g?sed$/.test(name) && args.some((word) => IN_PLACE.test(word)));
  return [...(writesArguments ? args : []), ...outputs].map((path) => resolve(folder, path));
}

/** Of a command line with several steps, such as `make && ./run-tests`, the last. */
function configuredWords(command: AgentRun["testCommand"]): string[] {
  return typeof command === "string" ? (parseCommandLine(command).at(-1)?.words ?? []) : unwrap(command ?? []);
}

function runsTests([program = "", ...args]: string[], configured: string[]): boolean {
  const words = [basename(program), ...args];
  const [ownProgram, ...ownArgs] = configured;
  const isConfigured =
    ownProgram !== undefined &&
    basename(ownProgram) === words[0] &&
    ownArgs.every((word, index) => word === args[index]);
  if (args.slice(isConfigured ? ownArgs.length : 0).some((word) => RUNS_NOTHING.test(word))) return false;
  // A runner names itself in its first few words, and the rest may be long.
  return isConfigured || TEST_RUNNER.test(words.slice(0, 8).join(" "));
}

function commits([program = "", ...args]: string[]): boolean {
  const subcommand = args.find((word, index) => !word.startsWith("-") && !/^-[cC]$/.test(args[index - 1] ?? ""));
  return (
    basename(program) === "git" && subcommand === "commit" && !args.some((word) => /^(--dry-run|--help)$/.test(word))
  );
}
