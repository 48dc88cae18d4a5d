import { closeSync, constants, fstatSync, openSync, writeSync } from "node:fs";
import { isatty } from "node:tty";
import { clip, printable } from "../../core/text.ts";
import { tmuxClients } from "../presence/tmux.ts";
import { execIn, type Surroundings } from "../surroundings.ts";
import type { Note, Notifier } from "./notifier.ts";

/**
 * Over SSH, the person's desktop is at the other end of their terminal, which is asked to notify with OSC 9. This
 * machine's screen gets the note too, since a shell in tmux keeps saying SSH after its person has come home.
 */
export function overSsh(local: Notifier): Notifier {
  return {
    caveat: "Over SSH, notices go to your terminal, which shows them if it knows OSC 9.",
    async post(note, around) {
      const [isWritten, posting] = await Promise.all([
        toTerminal(note, around),
        local.post(note, around).catch(() => {}),
      ]);
      if (!isWritten && !posting) throw new Error("no terminal of yours is open");
      return { ...posting, isShown: false };
    },
  };
}

async function toTerminal({ title, text, project }: Note, around: Surroundings): Promise<boolean> {
  const agents = around.engine().agents.list();
  const sockets = new Set(agents.flatMap(({ tmux }) => tmux?.socket ?? []));
  const clients = await Promise.all([...sockets].map((socket) => tmuxClients(execIn(around, project), socket)));
  const attached = clients.flat().sort((a, b) => b.lastKeyAt - a.lastKeyAt);
  // A text that began with a number would be another command.
  const sequence = `\x1b]9;Tactful · ${clip(printable(`${title}: ${text}`), 200)}\x07`;
  const terminals = [...attached.map(({ tty }) => tty), around.session(project).SSH_TTY];
  return terminals.some((path) => path && writeTo(path, sequence));
}

/** A terminal's name passes to whoever logs in next. */
function writeTo(path: string, sequence: string): boolean {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    return isatty(file) && fstatSync(file).uid === process.getuid?.() && writeSync(file, sequence) > 0;
  } catch {
    return false;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
