import type { TodoStatus } from "../../../core/agent.ts";
import { clip, printable } from "../../../core/text.ts";
import { widthOf, wrapped } from "../../../system/columns.ts";
import { fraction, progressOf, sectionAt, type TodoList } from "../list.ts";
import { fold } from "./fold.ts";
import { type HorizontalLine, STYLES, type Style, type StyleName } from "./styles.ts";

export const NARROWEST = 30;
export const WIDEST = 500;

export interface Look {
  style: StyleName;
  /** In columns, from `NARROWEST` up. */
  width: number;
  colour?: boolean;
  /** More items than this are folded, and very long ones cut. Without it, everything is drawn. */
  rows?: number;
  /** A line above the list. */
  message?: string;
  /** Ids of items that have just changed, which are never folded away. */
  fresh?: readonly string[];
  /** Draws the title and the progress, and no items. */
  summary?: boolean;
}

type Paint = (role: keyof NonNullable<Style["colours"]> | "faint" | "struck" | "normal", text: string) => string;

const LONGEST_FOLDED_ITEM = 240;
const MARK_WIDTH = 3;
const LEAST_TEXT_WIDTH = 12;
const TEXT_ROLES = { pending: "normal", in_progress: "active", completed: "faint", cancelled: "struck" } as const;
const MARK_ROLES = { pending: "faint", in_progress: "active", completed: "accent", cancelled: "faint" } as const;

/** Every style has one grid: a side, the id, the indent, the mark, the text, a side. */
export function draw(list: TodoList, look: Look): string {
  const style = STYLES[look.style];
  const paint = painter(look.colour ? style.colours : undefined);
  const inner = look.width - 4;
  const side = (index: 0 | 1): string => paint("frame", style.sides[index]);
  const framed = (line: string): string => `${side(0)} ${padded(line, inner)} ${side(1)}`;
  const rule = (parts: HorizontalLine | undefined): string[] =>
    parts ? [paint("frame", parts[0] + parts[1].repeat(look.width - 2) + parts[2])] : [];
  return [
    ...(look.message ? wrapped(look.message, look.width) : []),
    ...rule(style.top),
    ...header(list, style, inner, paint).map(framed),
    ...(look.summary ? [] : [...rule(style.divider), ...body(list, look, inner, paint).map(framed)]),
    ...rule(style.bottom),
  ]
    .map((line) => line.trimEnd())
    .join("\n");
}

function header(list: TodoList, style: Style, width: number, paint: Paint): string[] {
  const count = fraction(list);
  const room = width - count.length - 2;
  const titles = wrapped(style.heading(printable(list.title)), room).map((line) => paint("heading", line));
  const { done, total } = progressOf(list);
  const share = total === 0 ? 0 : done / total;
  const percent = `${scaled(share, 100)}%`.padStart(5);
  return [
    `${padded(titles[0] ?? "", room)}  ${count}`,
    ...titles.slice(1),
    bar(style, share, width - percent.length, paint) + paint("faint", percent),
  ];
}

/** Rounds, but gives 0 only for nothing and `steps` only for everything. */
function scaled(share: number, steps: number): number {
  return share === 0 || share === 1 ? share * steps : Math.min(steps - 1, Math.max(1, Math.round(share * steps)));
}

function bar({ bar: parts }: Style, share: number, width: number, paint: Paint): string {
  const [left, right] = parts.ends ?? ["", ""];
  const cells = width - left.length - right.length;
  const filled = scaled(share, cells);
  const head = filled > 0 && filled < cells ? (parts.head ?? "") : "";
  const full = paint("accent", parts.full.repeat(filled - head.length) + head);
  return left + full + paint("faint", parts.empty.repeat(cells - filled)) + right;
}

function body(list: TodoList, look: Look, width: number, paint: Paint): string[] {
  const { marks, ellipsis } = STYLES[look.style];
  const isAscii = look.style === "plain";
  const { rows, done, cancelled, open } = fold(list.items, look.rows ?? Infinity, look.fresh);
  const idWidth = Math.max(1, ...rows.map(({ id }) => id.length));
  const room = width - idWidth - MARK_WIDTH - 2;
  const lines = (id: string, depth: number, status: TodoStatus | undefined, text: string): string[] => {
    const indent = Math.max(0, Math.min(2 * depth, room - LEAST_TEXT_WIDTH));
    const mark = status ? paint(MARK_ROLES[status], marks[status]) : " ".repeat(MARK_WIDTH);
    const lead = `${paint("faint", id.padStart(idWidth))} ${" ".repeat(indent)}${mark} `;
    const hanging = " ".repeat(width - room + indent);
    return wrapped(text, room - indent).map(
      (line, index) => (index === 0 ? lead : hanging) + paint(status ? TEXT_ROLES[status] : "faint", line),
    );
  };
  const sectionLines = (section: string | undefined): string[] =>
    section
      ? wrapped(printable(section).replaceAll("›", isAscii ? ">" : "›"), width).map((line) => paint("heading", line))
      : [];
  const closed = [done > 0 && `${done} done`, cancelled > 0 && `${cancelled} cancelled`].filter(Boolean).join(", ");
  const shortened = (text: string): string =>
    look.rows === undefined ? text : clip(text, LONGEST_FOLDED_ITEM).replace(/…$/, ellipsis);
  return [
    ...(closed ? lines("", 0, done > 0 ? "completed" : "cancelled", `${ellipsis} ${closed}`) : []),
    ...rows.flatMap(({ id, depth, status, text }, index) => [
      ...sectionLines(sectionAt(rows, index)),
      ...lines(id, depth, status, shortened(printable(text))),
    ]),
    ...(open > 0 ? lines("", 0, undefined, `${ellipsis} ${open} more to do`) : []),
  ];
}

function painter(colours: Style["colours"]): Paint {
  const codes = colours && { ...colours, faint: "2", struck: "2;9", normal: undefined };
  return (role, text) => (codes?.[role] && text.trim() !== "" ? `\x1b[${codes[role]}m${text}\x1b[0m` : text);
}

function padded(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}
