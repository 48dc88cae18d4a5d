import * as z from "zod";
import { readEnding } from "../../src/endings/index.ts";
import { share } from "./share.ts";

const schema = z.array(z.object({ reply: z.string(), label: z.enum(["blocked", "offer", "done"]) }));

export function measureEndings(given: unknown[]): string[] {
  const rows = schema.parse(given);
  const blocked = rows.filter(({ label }) => label === "blocked");
  const others = rows.filter(({ label }) => label !== "blocked");
  const isWait = ({ reply }: { reply: string }): boolean => readEnding(reply).kind === "blocked";
  return [
    `Blocked endings raised as a wait:          ${share(blocked, isWait)}`,
    `Offers and finished work raised as a wait: ${share(others, isWait)}`,
  ];
}
