/** The opt-in rules that `install` suggests, with what each does. */
export const READY_MADE: Record<string, string> = {
  unsaved_work: "ask before a git command destroys uncommitted, stashed or unpushed work",
  secret_files: "ask before an agent reads or edits .env, keys and the like",
  long_sleep: "deny a sleep of over a minute, and point to the timer",
  stuck: "tell an agent to step back when one command keeps failing",
  edit_collision: "tell an agent that another has just changed the file",
};

export function suggestReadyMade(): string[] {
  const lines = Object.entries(READY_MADE).map(([name, deed]) => `  ${name.padEnd(16)}${deed}`);
  return ["", "Ready to switch on, each with `tactful enable <name>`:", ...lines];
}
