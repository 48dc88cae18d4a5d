import { once } from "node:events";
import { createInterface } from "node:readline/promises";
import { printable } from "../core/text.ts";

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

/** One line from the person; empty if they end the input. */
export async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = once(terminal, "close").then(() => "");
  try {
    return await Promise.race([terminal.question(`${printable(question)} `).catch(() => ""), closed]);
  } finally {
    terminal.close();
  }
}
