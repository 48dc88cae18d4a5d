import type { Command, Redirection } from "unbash";
import type { ShellState } from "./shell-state.ts";
import { expand, expandWhole, joined } from "./words.ts";

interface Redirected {
  reads: string[];
  writes: string[];
  /** The text of a here-document or here-string. */
  input?: string;
}

export function readRedirections(redirections: readonly Redirection[], shell: ShellState): Redirected {
  const found: Redirected = { reads: [], writes: [] };
  for (const redirection of redirections) {
    if (redirection.type === "HereDoc") {
      const { parts, text } = redirection.body;
      found.input = parts ? joined(parts, shell) : text;
    } else if (redirection.target) {
      const { operator } = redirection;
      const target = expandWhole(redirection.target, shell);
      if (operator === "<<<") found.input = target;
      else if (operator.endsWith("&") && /^\d*-?$/.test(target)) continue;
      else (operator.includes(">") ? found.writes : found.reads).push(target);
    }
  }
  return found;
}

/** What a command prints, where the line spells it out. It matters when that is piped into a shell. */
export function printedBy(command: Command, shell: ShellState, input: string | undefined): string | undefined {
  const program = command.name?.value;
  if (program === "cat" && command.args.length === 0) return readRedirections(command.redirects, shell).input ?? input;
  if (program !== "echo" && program !== "printf") return undefined;
  const words = command.args.flatMap((word) => (word.type === "Word" ? expand(word, shell) : word.text));
  const text = words.filter((word, index) => index > 0 || !/^(-[neE]+|%[sb](\\n)?)$/.test(word)).join(" ");
  return text.replaceAll("\\n", "\n");
}
