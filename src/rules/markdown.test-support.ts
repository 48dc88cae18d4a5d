import { EVENT_KINDS } from "../features/index.ts";
import { hosts } from "../hosts/index.ts";
import { parseMarkdownRule } from "./markdown.ts";

export const TO_AGENT = "to: agent\non_interrupt: skip\nmid_turn: true";

export const ruleOf = (fields: string, body = "Note.", name = "mine") =>
  parseMarkdownRule(
    `---\n${fields}\n---\n${body}\n`,
    { path: `rules/${name}.md`, name },
    { kinds: EVENT_KINDS, hosts },
  );
