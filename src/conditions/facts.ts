import type { Conversation } from "../core/conversation.ts";
import type { Event } from "../core/event.ts";
import { once } from "../core/once.ts";
import type { ToolCall } from "../core/tool-call.ts";
import { type Command, commandsOf } from "./commands.ts";
import { type File, fileAt, type Surroundings } from "./paths.ts";

type Speaker = Partial<Pick<Conversation, "host" | "contextTokens" | "contextWindow">>;

/** All that conditions can ask about one event. What costs something is worked out once, and only if a rule asks. */
export interface Facts extends Speaker {
  where: Surroundings;
  call?: ToolCall;
  input?: unknown;
  text?: string;
  output?: string;
  ok?: unknown;
  outcome?: unknown;
  commands(): Command[];
  files(): File[];
  branch(): string | undefined;
}

/** For a tool call that is no event yet, pass `{ content: { call, input } }`. */
export function factsOf(
  { data = {}, content = {} }: Partial<Pick<Event, "data" | "content">>,
  conversation: Speaker | undefined,
  where: Surroundings,
): Facts {
  const { call, input } = content;
  const commands = once(() => (call ? commandsOf(call) : []));
  const paths = (): string[] => {
    if (!call) return typeof data.path === "string" ? [data.path] : [];
    return call.problem ? [...new Set(call.paths.concat(commands().flatMap(({ paths }) => paths)))] : call.paths;
  };
  return {
    where,
    call,
    input,
    text: content.prompt ?? content.reply ?? call?.text ?? textIn(data.text),
    output: content.output ?? textIn(data.output),
    // A command whose status is unknown has neither passed nor failed.
    ok: call && data.exit ? undefined : data.ok,
    outcome: data.outcome,
    host: conversation?.host,
    contextTokens: conversation?.contextTokens,
    contextWindow: conversation?.contextWindow,
    commands,
    files: once(() => paths().map((path) => fileAt(path, where))),
    branch: once(() => where.branch()),
  };
}

function textIn(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
