import { Refusal } from "../../core/errors.ts";

export type Fields = Partial<Record<string, string>>;

export interface HookifyRule {
  fields: Fields;
  conditions: Fields[];
  message: string;
}

/** hookify's front matter only looks like YAML: a value is the rest of its line, and its backslashes are its own. */
export function readHookifyRule(saved: string): HookifyRule {
  const lines = saved.trimStart().split(/\r\n?|\n/);
  const [opening, closing] = lines.flatMap((line, index) => (line.trim() === "---" ? index : []));
  if (opening !== 0 || closing === undefined) throw new Refusal("It has no front matter between two lines of ---.");

  const rule: HookifyRule = {
    fields: {},
    conditions: [],
    message: lines
      .slice(closing + 1)
      .join("\n")
      .trim(),
  };
  let section: string | undefined;
  for (const line of lines.slice(1, closing).filter((each) => !/^\s*(#|$)/.test(each))) {
    if (/^[^\s-]/.test(line)) section = assign(rule.fields, line);
    else if (section === "conditions") {
      const item = /^\s*-(.*)/.exec(line)?.[1];
      if (item !== undefined) rule.conditions.push({});
      const pairs = item?.split(/,(?=\s*(?:field|operator|pattern)\s*:)/i) ?? [line];
      for (const pair of pairs) assign(rule.conditions.at(-1) ?? {}, pair);
    }
  }
  return rule;
}

/** Returns the key. */
function assign(fields: Fields, pair: string): string | undefined {
  const [, key, value = ""] = /^\s*(\w+)\s*:(.*)/s.exec(pair) ?? [];
  if (key)
    fields[key.toLowerCase()] = value
      .trim()
      .replace(/^"+|"+$/g, "")
      .replace(/^'+|'+$/g, "");
  return key?.toLowerCase();
}
