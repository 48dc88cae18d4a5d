import markdownIt, { type StateBlock, type Token } from "markdown-it";
import { once } from "../core/once.ts";

export interface Blocks {
  /** The source, split at line endings. Tokens' `map` indexes it. */
  lines: string[];
  /** Block tokens only: an `inline` token has its `content` and no children. */
  tokens: Token[];
}

/** `near[index]` is the token, and at least the next four are there too. A container's `map` has no end yet. */
type Visitor = (token: Token, near: Token[], index: number) => void;

const LOOKAHEAD = 4;
const BATCH = 256;
const LINE_ENDING = /\r\n?|\n/;
const MAX_LAZY_LINES = 32;

const blockParser = once(() => {
  // Gitea finds tables inside finished paragraphs, so a table never changes where a list starts or ends.
  const parser = markdownIt({ html: true, maxNesting: 200 }).disable("table");
  const interrupting = { alt: ["paragraph", "reference", "blockquote"] };
  parser.block.ruler.before("code", "drain", drainFinished);
  parser.block.ruler.before("fence", "front_matter", frontMatter);
  parser.block.ruler.before("fence", "math", mathBlock, interrupting);
  parser.block.ruler.before("blockquote", "lazy_limit", endLongLazyQuote, { alt: ["blockquote"] });
  parser.block.ruler.before("reference", "footnote", footnote, interrupting);
  parser.block.ruler.before("reference", "definition", definition, interrupting);
  return parser;
});

/** Splits Markdown into blocks as Gitea does: CommonMark plus front matter, math, footnotes and definition lists. */
export function parseBlocks(markdown: string): Blocks {
  const tokens: Token[] = [];
  const lines = linesOf(markdown);
  walkBlocks(lines, (token) => tokens.push(token));
  return { lines, tokens };
}

export function linesOf(markdown: string): string[] {
  return markdown.split(LINE_ENDING);
}

/** Visits the tokens of `parseBlocks` while parsing. Keeping them all would cost a long list more than parsing it. */
export function walkBlocks(lines: string[], visit: Visitor): void {
  const tokens: Token[] = [];
  const parser = blockParser();
  parser.block.parse(lines.join("\n"), parser, { visit }, tokens);
  drain(tokens, tokens.length, visit);
}

function drainFinished({ tokens, env }: StateBlock): false {
  if (tokens.length > BATCH) drain(tokens, tokens.length - LOOKAHEAD, env.visit as Visitor);
  return false;
}

function drain(tokens: Token[], count: number, visit: Visitor): void {
  for (let index = 0; index < count; index++) visit(tokens[index] as Token, tokens, index);
  tokens.splice(0, count);
}

/** The line without its containers' prefixes and its indent; empty if it is indented enough to be code. */
function lineText(state: StateBlock, line: number): string {
  if (indentOf(state, line) >= 4) return "";
  return state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
}

function indentOf(state: StateBlock, line: number): number {
  return (state.sCount[line] ?? 0) - state.blkIndent;
}

/**
 * markdown-it reads ahead over every line that might continue a quote without a `>`, and does so again for the next
 * quote, which takes quadratic time. It asks this rule at each such line, and runs it before each quote.
 */
function endLongLazyQuote(state: StateBlock, _start: number, _end: number, silent: boolean): boolean {
  const lazyLines = silent ? Number(state.env.lazyLines) + 1 : 0;
  state.env.lazyLines = lazyLines;
  return lazyLines > MAX_LAZY_LINES;
}

function frontMatter(state: StateBlock, start: number, end: number): boolean {
  const isRule = (text: string): boolean => /^-+$/.test(text.trimEnd());
  return start === 0 && isRule(lineText(state, start)) && skipThrough(state, start, end, isRule);
}

function mathBlock(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const isFence = (text: string): boolean => text.trimEnd() === "$$";
  return isFence(lineText(state, start)) && (silent || skipThrough(state, start, end, isFence));
}

/** Hides a block from line `start` through its closing line or, without one, to the end of its container. */
function skipThrough(state: StateBlock, start: number, end: number, closes: (text: string) => boolean): true {
  let next = start + 1;
  let closed = false;
  while (!closed && next < end && (state.isEmpty(next) || indentOf(state, next) >= 0)) {
    closed = closes(lineText(state, next++));
  }
  state.push("hidden", "", 0).map = [start, next];
  state.line = next;
  return true;
}

function footnote(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const match = /^\[\^([^[\]]+)\]:/.exec(lineText(state, start));
  if (!match) return false;
  if (silent) return true;
  state.push("footnote_open", "", 1).info = match[1] ?? "";
  parseContainer(state, start, end, match[0].length, state.blkIndent + 4);
  state.push("footnote_close", "", -1);
  return true;
}

function definition(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const match = /^:[ \t]+/.exec(lineText(state, start));
  if (!match || indentOf(state, start) > 0) return false;
  if (silent) return true;
  const previous = state.tokens.at(-1)?.type;
  if (previous !== "paragraph_close" && previous !== "definition_close") return false;
  state.push("definition_open", "", 1);
  parseContainer(state, start, end, match[0].length, state.blkIndent + match[0].length);
  state.push("definition_close", "", -1);
  return true;
}

/** Parses the blocks that begin after a marker on line `start` and go on while lines are indented by `indent`. */
function parseContainer(state: StateBlock, start: number, end: number, markerLength: number, indent: number): void {
  const { blkIndent, listIndent } = state;
  const shift = state.tShift[start] ?? 0;
  const count = state.sCount[start] ?? 0;
  const lineStart = state.bMarks[start] ?? 0;
  state.bMarks[start] = state.skipSpaces(lineStart + shift + markerLength);
  state.tShift[start] = 0;
  state.sCount[start] = indent;
  state.blkIndent = indent;
  state.listIndent = blkIndent;
  state.md.block.tokenize(state, start, end);
  state.bMarks[start] = lineStart;
  state.tShift[start] = shift;
  state.sCount[start] = count;
  state.blkIndent = blkIndent;
  state.listIndent = listIndent;
}
