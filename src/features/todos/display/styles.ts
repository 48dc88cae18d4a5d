import type { TodoStatus } from "../../../core/agent.ts";
import { MARKS } from "../list.ts";

export const STYLE_NAMES = ["minimalist", "brutalist", "terminal", "modern", "plain"] as const;
export type StyleName = (typeof STYLE_NAMES)[number];

/** A horizontal line: its left end, its fill and its right end. */
export type HorizontalLine = readonly [string, string, string];

/** What a style puts on the grid. Colours are SGR parameters from the 16-colour palette, so they follow the theme. */
export interface Style {
  top?: HorizontalLine;
  divider?: HorizontalLine;
  bottom?: HorizontalLine;
  /** One column each. */
  sides: readonly [string, string];
  heading(title: string): string;
  bar: { ends?: readonly [string, string]; full: string; head?: string; empty: string };
  /** Three columns each. */
  marks: Record<TodoStatus, string>;
  ellipsis: string;
  colours?: { frame: string; heading: string; accent: string; active: string };
}

export const STYLES: Record<StyleName, Style> = {
  minimalist: {
    divider: [" ", " ", " "],
    sides: [" ", " "],
    heading: (title) => title,
    bar: { full: "━", empty: "─" },
    marks: { pending: " ○ ", in_progress: " ● ", completed: " ✓ ", cancelled: " – " },
    ellipsis: "…",
    colours: { frame: "2", heading: "1", accent: "34", active: "1" },
  },
  brutalist: {
    top: ["█", "▀", "█"],
    divider: ["█", "▄", "█"],
    bottom: ["█", "▄", "█"],
    sides: ["█", "█"],
    heading: (title) => title.toUpperCase(),
    bar: { full: "█", empty: "░" },
    marks: { pending: "[ ]", in_progress: "[►]", completed: "[■]", cancelled: "[-]" },
    ellipsis: "…",
    colours: { frame: "39", heading: "1", accent: "1;31", active: "1" },
  },
  terminal: {
    top: ["╔", "═", "╗"],
    divider: ["╟", "─", "╢"],
    bottom: ["╚", "═", "╝"],
    sides: ["║", "║"],
    heading: (title) => `$ ${title}`,
    bar: { ends: ["[", "]"], full: "=", head: ">", empty: "·" },
    marks: { pending: "···", in_progress: ">>>", completed: " ok", cancelled: " --" },
    ellipsis: "…",
    colours: { frame: "32", heading: "1;32", accent: "32", active: "1;33" },
  },
  modern: {
    top: ["╭", "─", "╮"],
    divider: ["│", " ", "│"],
    bottom: ["╰", "─", "╯"],
    sides: ["│", "│"],
    heading: (title) => title,
    bar: { full: "●", empty: "·" },
    marks: { pending: " ◇ ", in_progress: " ▸ ", completed: " ✓ ", cancelled: " × " },
    ellipsis: "…",
    colours: { frame: "2", heading: "35", accent: "36", active: "35" },
  },
  plain: {
    sides: [" ", " "],
    heading: (title) => title,
    bar: { ends: ["[", "]"], full: "#", empty: "-" },
    marks: MARKS,
    ellipsis: "...",
  },
};
