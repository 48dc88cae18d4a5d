/** What a variable holds: a conversation's session, its host's pid, or no more than that this host set it. */
export type MarkKind = "session" | "pid" | "flag";

/**
 * The variables that each host sets for the commands that its agent runs. They outlast the process tree, and tell
 * apart conversations that share a process. They are not part of `Host`, since every command reads them as it starts.
 */
export const SHELL_MARKS: Record<string, Record<string, MarkKind>> = {
  "claude-code": { CLAUDE_CODE_SESSION_ID: "session", CLAUDE_PID: "pid" },
  codex: { CODEX_THREAD_ID: "session", CODEX_SESSION_ID: "session" },
  gemini: { GEMINI_CLI: "flag" },
  opencode: { OPENCODE_PID: "pid" },
  pi: { PI_SESSION_ID: "session" },
};
