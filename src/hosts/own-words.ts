import { quotesOwnMessage } from "../core/message.ts";

/** Elements in which editors and hosts put their own text into the person's message. */
const ADDED = [
  String.raw`ide_\w{1,30}|editor_context|in-app-browser-context|additional_data|attached_files|context(?= ref=)`,
  "system[-_]reminder|hook_context|environment_context|session_context|local-command-(?:caveat|stdout|stderr)",
  "file(?= name=)|skill(?= name=)",
].join("|");
/** After a quotation mark, the person is talking about the element. */
const OPENING = new RegExp(String.raw`(?<![\x60"'])<(${ADDED})(?: [^<>\n]{0,500})?>`, "g");

/** Codex's editors open with their open tabs and the selection, and put this heading before what was typed. */
const REQUEST_HEADING = /^#{0,3} ?My request(?: for Codex)?:/gm;
const PREAMBLE =
  /^\s*#{0,3} ?(?:Context from my IDE|Files mentioned by the user|Active file|Open tabs)|My request for Codex:/i;
/** Gemini CLI puts the editor's state before the prompt, and the files that an `@` named after it. */
const EDITOR_STATE =
  /^Here is (?:the|a summary of changes in the) user's editor context[^\n]*\n```json\r?\n[\s\S]*?\n```/;
const REFERENCED_FILES = "--- Content from referenced files ---";

function withoutElements(text: string): string {
  const unclosed = new Set<string>();
  let kept = "";
  let end = 0;
  let readTo = 0;
  for (const { 1: name = "", index } of text.matchAll(OPENING)) {
    if (index < readTo || unclosed.has(name) || unclosed.size > 20) continue;
    const closing = text.indexOf(`</${name}>`, index);
    if (closing < 0) {
      unclosed.add(name);
      continue;
    }
    readTo = closing + `</${name}>`.length;
    // A host may wrap Tactful's message so, and the ledger must still know it.
    if (quotesOwnMessage(text.slice(index, readTo))) continue;
    kept += text.slice(end, index);
    end = readTo;
  }
  return kept + text.slice(end);
}

function withoutPreamble(text: string): string {
  const heading = PREAMBLE.test(text) ? Array.from(text.matchAll(REQUEST_HEADING)).at(-1) : undefined;
  return heading ? text.slice(heading.index + heading[0].length) : text.replace(EDITOR_STATE, "");
}

/** A prompt without what an editor or a host added to it. */
export function ownWords(prompt: string): string {
  const [typed = ""] = withoutPreamble(withoutElements(prompt)).split(REFERENCED_FILES, 1);
  return typed === prompt ? prompt : typed.trim();
}
