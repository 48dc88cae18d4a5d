/** The rules that a newcomer will notice first. */
const ON_BY_DEFAULT: Record<string, string> = {
  agent_waiting: "tell you when an agent needs you, fails or finishes a long job",
  uncommitted_changes: "tell you when work has sat uncommitted",
  todo_offer: "offer a new conversation the todo list that the last one left",
  topic_offer: "offer to compact when you change the subject",
};

/** The opt-in rules that `install` suggests, with what each does. */
export const READY_MADE: Record<string, string> = {
  unsaved_work: "ask before a git command destroys uncommitted, stashed or unpushed work",
  secret_files: "ask before an agent reads or edits .env, keys and the like",
  long_sleep: "deny a sleep of over a minute, and point to the timer",
  stuck: "tell an agent to step back when one command keeps failing",
  edit_collision: "tell an agent that another has just changed the file",
};

/** What `install` ends with: what is now on, what else is worth having, and one thing to try. */
export function welcome(rules: readonly { name: string; enabled: boolean }[], canReplay: boolean): string[] {
  const isOn = (rule: string): boolean => rules.some(({ name, enabled }) => name === rule && enabled);
  const section = (heading: string, deeds: [string, string][]): string[] =>
    deeds.length > 0 ? ["", heading, ...deeds.map(([name, deed]) => `  ${name.padEnd(21)}${deed}`)] : [];
  const known = Object.entries({ ...ON_BY_DEFAULT, ...READY_MADE });
  return [
    ...section(
      "Now on (`tactful list` has the rest):",
      known.filter(([name]) => isOn(name)),
    ),
    ...section(
      "Ready to switch on, each with `tactful enable <name>`:",
      Object.entries(READY_MADE).filter(([name]) => !isOn(name)),
    ),
    "",
    canReplay
      ? "Try it: `tactful replay` shows what the rules would have said in an earlier conversation here."
      : "Try it: give an agent a task, and `tactful agents` shows what it is doing and when it needs you.",
  ];
}
