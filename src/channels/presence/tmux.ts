import { SECOND } from "../../core/duration.ts";
import type { Exec } from "../../core/helpers.ts";

/** A terminal that is attached to a tmux server. */
export interface TmuxClient {
  /** The pane that gets its keys. */
  pane: string;
  lastKeyAt: number;
  /** False only if its terminal reports focus, and has lost it. */
  isFocused: boolean;
  tty: string;
}

const FORMAT = "#{pane_id} #{client_activity} #{client_flags} #{client_tty}";

/** Empty also if the server does not answer. */
export async function tmuxClients(exec: Exec, socket: string): Promise<TmuxClient[]> {
  const listed = await exec(["tmux", "-S", socket, "list-clients", "-F", FORMAT], { timeout: SECOND }).catch(() => {});
  return [...(listed?.stdout ?? "").matchAll(/^(%\d+) (\d+) (\S*) (.*)$/gm)].map(
    ([, pane = "", seconds, flags = "", tty = ""]) => ({
      pane,
      lastKeyAt: Number(seconds) * SECOND,
      // A tmux that lists no "attached" is too old to list "focused".
      isFocused: flags.includes("focused") || !flags.includes("attached"),
      tty,
    }),
  );
}
