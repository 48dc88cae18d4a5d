import * as z from "zod";
import type { Route } from "./event.ts";

export const PRIORITIES = ["none", "low", "normal", "high", "critical"] as const;
export type Priority = (typeof PRIORITIES)[number];

export function rank(priority: Priority): number {
  return PRIORITIES.indexOf(priority);
}

export const MOMENTS = ["next-prompt", "continue", "wake"] as const;
export type Moment = (typeof MOMENTS)[number];

/**
 * Where a nudge comes out. To the person: the `inbox`, or a `display` inside the host. To the agent: a `message`,
 * `guidance` for a summary under way, or an order to `compact` or to start a `new_session`.
 */
export const OUTLETS = ["inbox", "display", "message", "guidance", "compact", "new_session"] as const;
export type Outlet = (typeof OUTLETS)[number];

export function isForAgent(outlet: Outlet): boolean {
  return outlet !== "inbox" && outlet !== "display";
}

/** What a client runs or opens, where the person can see it. */
export type Step =
  | {
      argv: string[];
      cwd?: string;
      /** What the output is, so that an editor can show it in its own way. `locations` is `file:line:text`. */
      shows?: "diff" | "log" | "locations";
    }
  | { url: string };

export type Action = {
  id: string;
  label: string;
  /** It only looks, so it is a safe first choice and the entry stays. */
  harmless?: boolean;
  /** Its handler needs a line of text from the person; this is the question to put. */
  asks?: string;
} & (Step | { handler: string; args?: unknown });

export interface Finding {
  text: string;
  /** What makes it true. Keep it coarse. The default is the event's id, or the text where there is no event. */
  evidence?: unknown;
  /** Tells apart the findings that one rule has in one scope. */
  key?: string;
  actions?: Action[];
  /** Someone's own words, shown after the text. Removed after seven days, or by `forget`. */
  excerpt?: string;
  /** The default is `inbox` or `message`, as the rule's `to` says. A rule to the person cannot reach the agent. */
  outlet?: Outlet;
  moment?: Moment;
  /** It may also arrive within a running turn, after a tool call or a compaction, where the host allows that. */
  midTurn?: boolean;
  /** Lowers the rule's priority for this finding. It cannot raise it. */
  priority?: Priority;
  /** Another place than the one checked. */
  route?: Route;
  /** When it was meant to arrive. A late message says how late it is. */
  due?: number;
  /** When it stops being worth saying. */
  expires?: number;
  /** What the person reads if a kept message's conversation ends before it is delivered. */
  inboxText?: string;
  /** Built-in rules only. `refill`: a person's act, which counts as a prompt. `exempt`: the person ordered it. */
  budget?: "refill" | "exempt";
}

const LONGEST_TEXT = 64_000;
export const MOST_FINDINGS = 10_000;

const line = z.string().min(1).max(200);
const command = z.strictObject({
  argv: z.array(z.string()).min(1),
  cwd: z.string().optional(),
  shows: z.enum(["diff", "log", "locations"]).optional(),
});
const link = z.strictObject({ url: z.url({ protocol: /^https?$/ }) });
const offer = { id: line, label: line, harmless: z.boolean().optional() };
const optionalText = z.string().max(LONGEST_TEXT).optional();

export const stepSchema: z.ZodType<Step> = z.union([command, link], "expected { argv } or an http(s) { url }");

export const findingSchema: z.ZodType<Finding> = z.strictObject({
  text: z.string().max(LONGEST_TEXT).regex(/\S/, "expected some text"),
  evidence: z.unknown().optional(),
  key: z.string().max(1000).optional(),
  actions: z
    .array(
      z.union(
        [
          command.extend(offer),
          link.extend(offer),
          z.strictObject({ ...offer, asks: line.optional(), handler: line, args: z.unknown().optional() }),
        ],
        "expected an id, a label, and one of argv, url and handler",
      ),
    )
    .max(20)
    .optional(),
  excerpt: optionalText,
  outlet: z.enum(OUTLETS).optional(),
  moment: z.enum(MOMENTS).optional(),
  midTurn: z.boolean().optional(),
  priority: z.enum(PRIORITIES).optional(),
  route: z.partialRecord(z.enum(["project", "conversation", "thread", "subject"]), z.string().optional()).optional(),
  due: z.number().optional(),
  expires: z.number().optional(),
  inboxText: optionalText,
  budget: z.enum(["refill", "exempt"]).optional(),
});
