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

const PREPARES = new Set(["cd", "export", "set", "source", "."]);

export interface AgentRun {
  line: string;
  ok: boolean;
  cwd: string;
  project: string;
  /** `tests.command` */
  testCommand: string | string[] | undefined;
}

/** What a command line that an agent ran proves about its project. What its exit status cannot tell is left out. */
export function judgeRun(run: AgentRun): { tests?: "passed" | "failed"; committed: boolean } {
  const all = parseCommandLine(run.line);
  const proven = inProject(all, run).filter(({ decisive }) => decisive);
  const configured = configuredWords(run.testCommand);
  const isTest = ({ words }: ShellCommand): boolean => runsTests(words, configured);
  const committed = run.ok && proven.some(({ words }) => commits(words));
  if (!proven.some(isTest)) return { committed };
  if (run.ok) return { tests: "passed", committed };
  const isToBlame = all.every((command) => isTest(command) || PREPARES.has(command.words[0] ?? "export"));
  return isToBlame ? { tests: "failed", committed } : { committed };
}

function inProject(commands: ShellCommand[], { cwd, project }: AgentRun): ShellCommand[] {
  let folder = cwd;
  return commands.filter(({ words: [program, argument = "~", place = ""] }) => {
    // Only the shell knows where `~`, `-` and variables lead.
    if (program === "cd") folder = /^[~$-]/.test(argument) ? "/" : resolve(folder, argument);
    const ranIn = argument === "-C" ? resolve(folder, place) : folder;
    return !/^\.\.(\/|$)/.test(relative(project, ranIn));
  });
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
