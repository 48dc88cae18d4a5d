import type { Route } from "./event.ts";

export const PRIORITIES = ["none", "low", "normal", "high", "critical"] as const;
export type Priority = (typeof PRIORITIES)[number];

export function rank(priority: Priority): number {
  return PRIORITIES.indexOf(priority);
}

export const MOMENTS = ["next-prompt", "continue", "wake"] as const;
export type Moment = (typeof MOMENTS)[number];

/** What a host can be told to do: show the person a text, heed it in a summary, compact, or start afresh with it. */
export const ORDERS = ["display", "guidance", "compact", "new_session"] as const;
export type OrderName = (typeof ORDERS)[number];
export type Outlet = "inbox" | "message" | OrderName;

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
  /**
   * Its handler may be called from a notice on a phone. With `if-whole`, the entry's words are all that the person
   * agrees to, so the button is offered only where they appear in full and unmasked.
   */
  afar?: "always" | "if-whole";
} & (Step | { handler: string; args?: unknown });

interface Words {
  text: string;
  /** What makes it true. Keep it coarse. The default is the event's id, or the text where there is no event. */
  evidence?: unknown;
  /** Tells apart the findings that one rule has in one scope. */
  key?: string;
  /** Someone's own words, shown after the text. Removed after seven days, or by `forget`. */
  excerpt?: string;
  /** Lowers the rule's priority for this finding. It cannot raise it. */
  priority?: Priority;
  /** Another place than the one checked. */
  route?: Route;
  /** When it stops being worth saying. */
  expires?: number;
}

/** For the person's inbox. It is the default of a rule to the person. */
export interface NoticeFinding extends Words {
  outlet?: "inbox";
  actions?: Action[];
  /** An agent cannot go on until it is settled, so it follows the person when they leave, even if they have seen it. */
  blocks?: boolean;
  /** The person is likely to have it before them. Nothing pops up, but it is pushed if they are gone. */
  seen?: boolean;
  /** The person asked to be told, so it interrupts whatever `interrupt_priority` says. */
  promised?: boolean;
}

/** For the model. It is the default of a rule to the agent, and no other rule may return one. */
export interface MessageFinding extends Words {
  outlet?: "message";
  moment?: Moment;
  /** It may also arrive within a running turn, after a tool call or a compaction, where the host allows that. */
  midTurn?: boolean;
  /** When it was meant to arrive. A late message says how late it is. */
  due?: number;
  /** What the person reads if its conversation ends before it is delivered. */
  inboxText?: string;
}

/** For the host. A rule to the person may only order a `display`. */
export interface OrderFinding extends Words {
  outlet: OrderName;
  moment?: Moment;
}

export const VERDICTS = ["warn", "ask", "deny"] as const;
/** What a guard says of a tool call. `VERDICTS` has the strictest last. */
export type GuardVerdict = (typeof VERDICTS)[number];

/** A guard's answer. Without a verdict of its own, it has the rule's. */
export interface GuardFinding extends Pick<Words, "text" | "key"> {
  verdict?: GuardVerdict;
}

export type Finding = NoticeFinding | MessageFinding | OrderFinding | GuardFinding;
