import type { Command } from "commander";

/** Every command by the task that it serves, with an example of it and of each command below it. */
export const TASKS: Record<string, string[]> = {
  "Set up": ["install claude-code --dry-run", "uninstall codex", "doctor", "status", "completion zsh"],
  "See what waits": [
    ...["inbox --here", "check unpushed_commits", "act 12 push", "dismiss 12 13", "panel", "statusline"],
    ...["web", "web stop", "web list", "web revoke --all"],
  ],
  "Get some quiet": ["snooze tests_stale 2h", "focus 45m", "unfocus", "disable tests_stale", "enable unsaved_work"],
  "Keep track": [
    ...['remind "at 3pm" call the bank', "reminders", "unremind 2", "tested", "todo", "todo show --all", "todo list"],
    ...["todo lists", "todo add Write the migration", "todo start 3", "todo done 3", "todo cancel 4"],
    ...["todo reopen 3", "todo edit 3 Write the rollback", "todo rm 4", "todo new Release", "todo rename Release 2"],
    ...["todo switch Release", "todo delete Release", "todo adopt ~/src/old", "todo import TODO.md", "todo export"],
  ],
  "Direct agents": [
    ...["agents", "answer 12 Yes, keep it", "tell codex:heron Run the linter too", "interrupt codex:heron"],
    ...["jump codex:heron", 'goal Fix the build --until "npm test"', "threads", "restart prepare", "restart resume"],
  ],
  "Leave the desk": [
    ...["away 1h", "back", "channel add ntfy https://ntfy.sh", "channel add webhook https://example.com/hook"],
    ...["channel add command ./notify.sh", "channel list", "channel test ntfy", "channel remove ntfy"],
  ],
  "Connect a forge": [
    ...["forge add", "forge remove acme/app", "forge list", "forge follow acme/app#7", "forge unfollow acme/app#7"],
    ...["forge log", "forge retry 41"],
  ],
  "Look into rules": [
    ...["list --all", "why unpushed_commits", "stats", "replay --rule no-force-push.md", "toggle docs_stale"],
    "reset tests_stale",
  ],
  "Write rules": [
    ...[
      "rule new no-force-push.md --from no-force-push",
      "rule test",
      'rule try --command "git push --force"',
      "rule import hookify",
    ],
    ...[
      "rule list",
      "rule types",
      "trust",
      "emit deploy.finished env=staging",
      "topic score chats.jsonl",
      "topic eval chats.jsonl",
    ],
  ],
  "Run Tactful": [
    "daemon start",
    "daemon stop",
    "daemon status",
    "forget",
    "watch ~/src/app",
    "unwatch ~/src/app",
    "hook claude-code",
    "mcp",
  ],
};

const MOST_EXAMPLES = 4;

/** What `tactful --help` prints. It fits a terminal of 80 by 24, and needs no command's code. */
export function overview(): string {
  const width = Math.max(...Object.keys(TASKS).map(({ length }) => length));
  const rows = Object.entries(TASKS).map(([task, examples]) => {
    const names = new Set(examples.map((example) => example.split(" ")[0]));
    return `  ${task.padEnd(width)}  ${[...names].join(", ")}`;
  });
  return `Usage: tactful [-C <dir>] [--json] [--version] [command]

Tells you, or your coding agent, the right thing at the right moment.
Without a command, it checks this project and prints its inbox.

${rows.join("\n")}

New here? Run \`tactful\` in a repository, then \`tactful install\`.
\`tactful <command> --help\` explains a command, with an example.
`;
}

/** Gives the program its overview, and each command below it its examples. */
export function addHelp(program: Command): void {
  program.helpInformation = overview;
  program.addHelpText("afterAll", ({ command }) => {
    const examples = examplesOf(command).map((example) => `  tactful ${example}`);
    return examples.length === 0 ? "" : `\nFor example:\n${examples.join("\n")}`;
  });
}

export function examplesOf(command: Command): string[] {
  const name = pathOf(command).join(" ");
  const all = Object.values(TASKS).flat();
  return all.filter((example) => `${example} `.startsWith(`${name} `)).slice(0, MOST_EXAMPLES);
}

/** The words after `tactful` that name a command. */
export function pathOf(command: Command): string[] {
  return command.parent ? [...pathOf(command.parent), command.name()] : [];
}
