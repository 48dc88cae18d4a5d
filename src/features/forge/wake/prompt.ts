import { checklistBlocks } from "../../../checklist/parse.ts";
import { LONGEST_MESSAGE } from "../../../core/message.ts";
import { clip, plural, printable } from "../../../core/text.ts";
import type { CheckboxTrigger, Text, Trigger } from "../model.ts";
import { Fence, nameOf } from "./fence.ts";

export interface Entry extends Text {
  /** The agent wrote it. */
  own: boolean;
  /** How many of its boxes are shown as they were before someone else toggled them. */
  reverted: number;
}

/** All that the agent may read for one turn. */
export interface Briefing {
  subject: string;
  trigger: Trigger;
  /** The text that was ticked, as it stands, or the mention, as it was written. */
  focus: Entry;
  /** If a review is the trigger: its body and its inline comments. */
  review: Entry[];
  conversation: Entry[];
  /** The texts by people who may not trigger. */
  leftOut: { description: boolean; comments: number };
}

export type Audience = "started" | "follower";

const HEADLINES = {
  "checkbox-change": "Trigger: a checkbox was ticked or unticked",
  mention: "Trigger: you were mentioned",
  "edited-mention": "Trigger: an edit added a mention of you",
  review: "Trigger: your pull request was reviewed",
};

const PLACES = {
  description: "the description of",
  comment: "a comment on",
  review: "a review of",
  "inline comment": "an inline comment on",
};

const AUDIENCES = {
  started: {
    limit: 100_000,
    closing:
      "You have no workspace and no access to the forge. Your reply is posted there as a new comment, so write " +
      "only the comment. You cannot edit a checklist.",
  },
  follower: {
    // The rest is for the envelope and the label.
    limit: LONGEST_MESSAGE - 300,
    closing:
      "Your reply is posted there only if the user approves it. If you write to the forge by your own means, add a " +
      "line such as <!-- tactful:any-new-word --> to the text each time, so that your write does not wake you.",
  },
};

/** With its fence. */
const SHORTEST_COMMENT = 220;

const NEUTRAL = "A tick means nothing in particular. Decide from the conversation what it calls for, if anything.";

function fenced(fence: Fence, { author, own, kind, title, path, line, body }: Entry, length: number): string {
  const heading = (title ? `Title: ${title}\n\n` : "") + (path ? `On ${path}${line ? `:${line}` : ""}:\n` : "");
  return fence.wrap(own ? `${author.login} (you)` : author.login, kind, heading + body, length);
}

/** The prompt for one turn. It stays within what its audience can take, by cutting texts and never their fences. */
export function buildPrompt(briefing: Briefing, audience: Audience): string {
  const { trigger, focus, subject } = briefing;
  const { limit, closing } = AUDIENCES[audience];
  const fence = new Fence();
  const ticked = trigger.reason === "checkbox-change";
  const who = clip(trigger.actors.map(nameOf).join(", "), 200) + (trigger.outsider ? " (no known write access)" : "");
  const head = [
    HEADLINES[trigger.reason],
    `By ${who}, in ${PLACES[focus.kind]} ${subject}: ${clip(printable(focus.url), 300)}`,
    fence.warning,
    ...describeTrigger(briefing, fence, limit),
  ];
  const tail = [...notesOn(briefing), closing, ...(ticked ? [NEUTRAL] : [])];
  const others = briefing.conversation.filter(
    ({ id }) => ticked || ![focus, ...briefing.review].some((it) => it.id === id),
  );
  const room = limit - [...head, ...tail].join("\n\n").length - 100;
  return [...head, ...describeConversation(others, focus, fence, room), ...tail].join("\n\n");
}

function describeTrigger({ trigger, focus, review }: Briefing, fence: Fence, limit: number): string[] {
  if (trigger.reason === "checkbox-change") return describeTicks(trigger, focus, fence, limit);
  if (trigger.reason !== "review" && review.length === 0) return [`The text:\n${fenced(fence, focus, limit * 0.4)}`];

  const room = limit * 0.7;
  const shown = review.slice(0, Math.floor(room / SHORTEST_COMMENT));
  const length = longestThatFits(
    shown.map((entry) => fenced(fence, entry, room).length + 2),
    room,
  );
  const inline = plural(review.filter(({ kind }) => kind === "inline comment").length, "inline comment");
  const rest = review.length - shown.length;
  return [
    `The review (${focus.verdict ?? "commented"}), with ${inline}:`,
    ...shown.map((entry) =>
      fenced(fence, entry, length - fenced(fence, { ...entry, body: "", path: "" }, room).length),
    ),
    ...(rest > 0 ? [`(${plural(rest, "more comment")} did not fit. Read the rest on the forge.)`] : []),
  ];
}

/** The length to cut the longest texts to, so that all fit and the short ones stay whole. */
function longestThatFits(lengths: number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return room;
}

function describeTicks({ flips, before }: CheckboxTrigger, focus: Entry, fence: Fence, limit: number): string[] {
  const wrap = (kind: string, text: string): string => fence.wrap(focus.author.login, kind, text, limit * 0.18);
  const parts: string[] = [];
  if (flips.length > 0) {
    const lines = flips.map(({ label, checked, undone }) => {
      const note = undone ? ", then overwritten by an edit of yours" : "";
      return `${checked ? "ticked" : "unticked"}${note}: ${clip(label, 300)}`;
    });
    parts.push(`${plural(flips.length, "item")} flipped:\n${wrap("changes", lines.join("\n"))}`);
  }
  if (before !== undefined) {
    parts.push(`A change cannot be traced to an earlier item. The checklist before:\n${wrap("checklist", before)}`);
  }
  parts.push(`The checklist as it stands:\n${wrap("checklist", checklistBlocks(focus.body).join("\n\n"))}`);
  return parts;
}

/** The description, the ticked text, whose edit may have added a mention too, and as many of the latest as fit. */
function describeConversation(entries: Entry[], focus: Entry, fence: Fence, room: number): string[] {
  if (entries.length === 0) return [];
  const opening = entries.filter(({ kind }) => kind === "description");
  const ticked = entries.find(({ id }) => id === focus.id);
  const usual = fit(entries, opening, fence, room);
  const shown = !ticked || usual.has(ticked) ? usual : fit(entries, [...opening, ticked], fence, room);
  const gap = `(${plural(entries.length - shown.size, "earlier comment")} did not fit.)`;
  const lastSkipped = entries.findLast((entry) => !shown.has(entry));
  const texts = entries.flatMap((entry) => shown.get(entry) ?? (entry === lastSkipped ? gap : []));
  return ["The conversation, oldest first:", ...texts];
}

/** Fences the kept entries, which share the length of one, and then others from the latest back while there is room. */
function fit(entries: Entry[], kept: Entry[], fence: Fence, room: number): Map<Entry, string> {
  const longest = Math.floor(room * 0.4);
  const shown = new Map(kept.map((entry) => [entry, fenced(fence, entry, Math.floor(longest / kept.length))]));
  let left = room - [...shown.values()].join("\n\n").length;
  for (const entry of entries.filter((each) => !kept.includes(each)).reverse()) {
    const text = fenced(fence, entry, longest);
    left -= text.length + 2;
    if (left < 0) break;
    shown.set(entry, text);
  }
  return shown;
}

function notesOn({ leftOut, focus, conversation }: Briefing): string[] {
  const omitted = [
    ...(leftOut.description ? ["the description"] : []),
    ...(leftOut.comments > 0 ? [plural(leftOut.comments, "comment")] : []),
  ];
  const texts = [focus, ...conversation.filter(({ id }) => id !== focus.id)];
  const reverted = texts.reduce((sum, text) => sum + text.reverted, 0);
  const notes: string[] = [];
  if (omitted.length > 0)
    notes.push(`Left out, as written by people who may not trigger you: ${omitted.join(" and ")}.`);
  if (reverted > 0) {
    const boxes = plural(reverted, "box", "boxes");
    notes.push(`Shown as before, because the change is not known to be by someone who may trigger you: ${boxes}.`);
  }
  return notes;
}
