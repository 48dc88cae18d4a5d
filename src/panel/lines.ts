import { basename } from "node:path";
import type { View } from "../client/stream.ts";
import { formatRelative, formatSpan } from "../core/duration.ts";
import type { InboxEntry } from "../core/nudge.ts";
import { clip, printable } from "../core/text.ts";
import { widthOf, wrapped as wrappedLine } from "../system/columns.ts";
import { describeInstant, describeRepeat } from "../when/describe.ts";
import { ownLocality } from "../when/locality.ts";

export type Tone = "dim" | "bold" | "heading" | "good" | "busy" | "bad" | "focus";

/** A cell without a width is as wide as its text, and the last one gives way. */
export interface Cell {
  text: string;
  tone?: Tone;
  width?: number;
}

/** What the keys act on. Its key names it from one view to the next. */
export interface Item {
  key: string;
  section: string;
  project?: string;
  rule?: string;
  entry?: InboxEntry;
  todo?: View["todos"][number];
  agent?: View["agents"][number];
  /** An agent's timer is cancelled by another command than a reminder. */
  reminder?: { id: string; cancel: "reminders.cancel" | "timers.cancel" };
  /** Shown by `w` and Enter, where there is no rule to ask. */
  detail?: string;
}

export interface Line {
  cells: Cell[];
  item?: Item;
}

const MOST_TEXT_LINES = 2;
const PRIORITY_TONES = { critical: "bad", high: "bad", normal: "busy", low: "dim", none: "dim" } as const;
const STATE_TONES = { on: "good", off: "dim", snoozed: "busy", broken: "bad" } as const;
const AGENT_TONES: Record<string, Tone> = { working: "good", waiting: "busy", interrupted: "busy" };

/** The list, as lines of at most this many columns. */
export function linesOf(view: View, width: number, now: number): Line[] {
  const sections = [
    pending(view, width, now),
    agents(view),
    ...todos(view),
    reminders(view, now),
    forge(view, now),
    rules(view, now),
  ].filter((lines) => lines.length > 1);
  return sections.flatMap((lines, index) => (index === 0 ? lines : [{ cells: [] }, ...lines]));
}

export function wrapped(text: string, width: number): string[] {
  return text.split(/\r?\n/).flatMap((line) => wrappedLine(printable(line), Math.max(1, width)));
}

function heading(title: string, note: string | number = ""): Line {
  return { cells: [{ text: title, tone: "heading" }, dim(`  ${note}`)] };
}

function dim(text: string, width?: number): Cell {
  return { text, tone: "dim", width };
}

function widthFor(texts: string[], most: number): number {
  return texts.reduce((widest, text) => Math.max(widest, Math.min(widthOf(text), most)), 0) + 2;
}

function pending({ inbox }: View, width: number, now: number): Line[] {
  if (inbox.length === 0) return [heading("Pending"), { cells: [dim("  Nothing needs attention.")] }];
  const room = width - 4;
  const lines = inbox.flatMap((entry): Line[] => {
    const { id, label, priority, project, rule, snoozedUntil, text } = entry;
    const item = { key: `entry ${id}`, section: "pending", project: project ?? undefined, rule, entry };
    const snooze = snoozedUntil && `snoozed, back ${formatRelative(snoozedUntil, now)}`;
    const notes = [priority, project && basename(project), snooze].filter(Boolean).map((note) => ` · ${note}`);
    const mark: Cell = { text: "  ● ", tone: snooze ? "dim" : PRIORITY_TONES[priority] };
    const all = wrapped(printable(clip(text, room * (MOST_TEXT_LINES + 1))), room);
    // The last line keeps the rest, so that it ends in an ellipsis where it is cut.
    const body = [...all.slice(0, MOST_TEXT_LINES - 1), all.slice(MOST_TEXT_LINES - 1).join(" ")].filter(Boolean);
    return [
      { item, cells: [mark, { text: label, tone: "bold" }, dim(notes.join(""))] },
      ...body.map((line) => ({ item, cells: [{ text: `    ${line}` }] })),
    ];
  });
  return [heading("Pending", inbox.length), ...lines];
}

function agents({ agents, inbox }: View): Line[] {
  const width = widthFor(
    agents.map(({ name }) => name),
    24,
  );
  const lines = agents.flatMap((agent): Line[] => {
    const { id, name, project, thread, state, needsYou, branch, progress, task, news, waitsFor } = agent;
    const own = inbox.filter(({ conversation }) => conversation === id);
    const entry =
      own.find(({ key }) => key === waitsFor?.id) ?? own.find(({ actions }) => actions.some(({ asks }) => asks));
    const place = [project && basename(project), branch && `on ${branch}`, thread && `[thread:${thread}]`];
    const facts = [place.filter(Boolean).join(" "), progress, task].filter(Boolean).join(" · ");
    const item = {
      key: `agent ${id}`,
      section: "agents",
      project: project ?? undefined,
      entry,
      rule: entry?.rule,
      agent,
    };
    const tone = needsYou ? "busy" : (AGENT_TONES[state] ?? "dim");
    const cells: Cell[] = [{ text: `  ${name}`, width: width + 2 }, { text: state, tone, width: 13 }, dim(facts)];
    const below: Cell[] = [{ text: `    ${news}`, tone: needsYou ? "busy" : "dim" }];
    return [{ item, cells }, ...(news ? [{ item, cells: below }] : [])];
  });
  return [heading("Agents"), ...lines];
}

function todos({ todos }: View): Line[][] {
  const lists = new Map<string, Line[]>();
  for (const todo of todos) {
    const { id, project, list, title, text, status, mark, depth } = todo;
    const section = `todos ${list} ${project}`;
    const lines = lists.get(section) ?? [heading("Todos", basename(project) + (title === "Todo" ? "" : ` · ${title}`))];
    lists.set(section, lines);
    if (todo.section && todo.section !== lines.at(-1)?.item?.todo?.section) {
      lines.push({ cells: [{ text: `  ${todo.section}`, tone: "bold" }] });
    }
    lines.push({
      item: { key: `todo ${id} ${project}`, section, project, todo },
      cells: [
        { text: `  ${"  ".repeat(depth)}${mark} `, tone: status === "in_progress" ? "busy" : "dim" },
        status === "pending" || status === "in_progress" ? { text } : dim(text),
      ],
    });
  }
  return [...lists.values()];
}

function reminders({ reminders, timers = [] }: View, now: number): Line[] {
  const all = [
    ...reminders.map((reminder) => ({ ...reminder, cancel: "reminders.cancel" as const })),
    ...timers.map((timer) => ({
      ...timer,
      text: `for ${timer.agent}: ${timer.text}`,
      cancel: "timers.cancel" as const,
    })),
  ].sort((a, b) => a.due - b.due);
  const locality = ownLocality(process.env);
  const lines = all.map(({ id, text, cancel, ...when }): Line => {
    const repeat = describeRepeat(when);
    const detail = `${text} (${describeInstant(when.due, now, locality)}${repeat ? `, then ${repeat}` : ""})`;
    return {
      item: { key: `reminder ${id}`, section: "reminders", reminder: { id, cancel }, detail },
      cells: [dim(`  ${formatRelative(when.due, now)}`, 14), { text: detail }],
    };
  });
  return [heading("Reminders"), ...lines];
}

function forge({ forge = [] }: View, now: number): Line[] {
  const rows = forge.map((row) => {
    const withoutHost = row.repository.split("/").slice(-2).join("/");
    return { ...row, subject: withoutHost + (row.number ? `#${row.number}` : "") };
  });
  const width = widthFor(
    rows.map(({ subject }) => subject),
    28,
  );
  const lines = rows.toReversed().map(({ id, at, subject, event, actor, fate, reason }): Line => {
    const what = `${event}${actor ? ` by ${actor}` : ""}`;
    return {
      item: { key: `forge ${id}`, section: "forge", detail: `${subject}: ${what}\n${fate}: ${reason}` },
      cells: [
        dim(`  ${formatRelative(at, now)}`, 14),
        { text: subject, width },
        { text: fate, tone: fate === "failed" ? "bad" : undefined, width: 10 },
        dim(what),
      ],
    };
  });
  return [heading("Forge"), ...lines];
}

function rules({ panel }: View, now: number): Line[] {
  const { project, rules = [] } = panel ?? {};
  const width =
    widthFor(
      rules.map(({ name }) => name),
      28,
    ) + 2;
  const lines = rules.flatMap(({ name, group, state, when, error, lastFiredAt, snoozedUntil = now }, index): Line[] => {
    const snooze = state === "snoozed" ? ` ${formatSpan(snoozedUntil - now)}` : "";
    const line: Line = {
      item: { key: `rule ${name}`, section: "rules", project, rule: name },
      cells: [
        { text: `  ${name}`, tone: state === "off" ? "dim" : undefined, width },
        { text: state + snooze, tone: STATE_TONES[state], width: 16 },
        dim(lastFiredAt ? formatRelative(lastFiredAt, now) : "never", 13),
        error ? { text: error, tone: "bad" } : dim(when),
      ],
    };
    return group === rules[index - 1]?.group ? [line] : [{ cells: [{ text: ` ${group}`, tone: "bold" }] }, line];
  });
  const titles = [dim(project ? `  ${basename(project)}` : "", width - 5), dim("state", 16), dim("last fired", 13)];
  return [{ cells: [{ text: "Rules", tone: "heading" }, ...titles, dim("trigger")] }, ...lines];
}
