import markdownIt from "markdown-it";
import { parseBlocks } from "../../../checklist/blocks.ts";
import { opensAlert } from "../../../checklist/parse.ts";
import { once } from "../../../core/once.ts";

const inlineParser = once(() => markdownIt({ html: true }));
const MENTION = /(?<![\p{Script=Latin}\p{N}_@/.=+`-])@([\w.-]+)(\/\w)?/gu;
const HIDING_TAG = /^<(\/?)(?:code|pre|blockquote|a)[\s>]/i;

/** How often a text mentions `@handle`, outside code, links, HTML comments and plain quotes. */
export function countMentions(markdown: string, handle: string): number {
  const name = handle.toLowerCase();
  if (!markdown.toLowerCase().includes(`@${name}`)) return 0;
  const mentions = [...proseOf(markdown).matchAll(MENTION)];
  return mentions.filter(([, found = "", team]) => !team && isName(found.toLowerCase(), name)).length;
}

/** A login cannot end in a full stop, so one there ends the sentence. */
function isName(found: string, name: string): boolean {
  return found.startsWith(name) && /^\.*$/.test(found.slice(name.length));
}

function proseOf(markdown: string): string {
  const { tokens } = parseBlocks(markdown);
  const plainQuotes: boolean[] = [];
  let hidden = 0;
  let prose = "";
  for (const [index, { type, content }] of tokens.entries()) {
    if (type === "blockquote_open") plainQuotes.push(!opensAlert(tokens, index));
    if (type === "blockquote_close") plainQuotes.pop();
    if ((type !== "inline" && type !== "html_block") || plainQuotes.includes(true)) continue;
    if (content.startsWith("<!--") && !content.includes("-->")) continue;

    for (const piece of inlineParser().parseInline(content, {})[0]?.children ?? []) {
      const tag = piece.type === "html_inline" ? HIDING_TAG.exec(piece.content) : null;
      if (piece.type === "link_open" || (tag && !tag[1])) hidden++;
      if (piece.type === "link_close" || tag?.[1]) hidden = Math.max(0, hidden - 1);
      prose += piece.type === "text" && hidden === 0 ? piece.content : " ";
    }
    prose += "\n";
  }
  return prose;
}
