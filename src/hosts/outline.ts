// What is kept of a hook's payload that cannot be delivered now: ids and flags, and none of anybody's words.
// The hook script cuts it out with `grep -oE`, since a shell cannot parse JSON and Node is slow to start.

import type { Fields } from "./fields.ts";

/** How a host's payloads are outlined. */
export interface OutlineFormat {
  /** The events that begin or end a turn or a conversation. No other is kept. */
  boundaries: readonly string[];
  /** Patterns for fixed text of the host's own, each with the fields that stand in for the payload's if it is found. */
  marks?: Readonly<Record<string, Fields>>;
}

const IDS = "session_id|prompt_id|turn_id|agent_id|transcript_path|cwd";
const FLAGS = "hook_event_name|permission_mode|source|stop_reason|stop_hook_active";
/** Within a JSON string every quote is escaped, so no prompt or reply can hold a match. */
const FIELD = `"(${IDS})": *"([^"\\\\]|\\\\.)*"|"(${FLAGS})": *("[A-Za-z_]*"|true|false)`;
const COMMON_MARKS = { '"prompt": *"<tactful>': { prompt: "<tactful></tactful>" } };

/** A POSIX extended regular expression that means the same in JavaScript. */
export function outlinePattern({ marks }: OutlineFormat): string {
  return [FIELD, ...Object.keys({ ...COMMON_MARKS, ...marks })].join("|");
}

export function boundaryPattern({ boundaries }: OutlineFormat): string {
  return `"hook_event_name": *"(${boundaries.join("|")})"`;
}

/** One line for each match. Undefined for an event that is no boundary. */
export function outlineOf(payload: string, format: OutlineFormat): string | undefined {
  const lines = payload.replaceAll(/[\r\n]/g, "").match(new RegExp(outlinePattern(format), "g")) ?? [];
  const event = lines.find((line) => line.startsWith('"hook_event_name"')) ?? "";
  return new RegExp(boundaryPattern(format)).test(event) ? lines.join("\n") : undefined;
}

/** A payload for the host's own reader. Of two fields with one name the first counts, as hosts put their own first. */
export function payloadOf(outline: string, { marks }: OutlineFormat): Fields {
  const standIns = Object.entries({ ...COMMON_MARKS, ...marks });
  const parts = outline
    .trim()
    .split("\n")
    .map((line) => standIns.find(([mark]) => new RegExp(`^${mark}`).test(line))?.[1] ?? JSON.parse(`{${line}}`));
  return Object.assign({}, ...parts.reverse());
}
