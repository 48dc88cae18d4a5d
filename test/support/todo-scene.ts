import type { TodoUpdate } from "../../src/core/agent.ts";
import { todos } from "../../src/features/todos/index.ts";
import type { ItemView } from "../../src/features/todos/views.ts";
import { createTimeline, type ScriptedAgent, type Timeline, type TimelineOptions } from "../../src/testing/index.ts";
import { entryOf, lineOf } from "./todo-sketch.ts";

export function todoTimeline(config?: TimelineOptions["config"]): Timeline {
  return createTimeline({ features: [todos], config });
}

export function wholeList(...lines: string[]): TodoUpdate {
  return { type: "list", items: lines.map(entryOf) };
}

/** The host's own tool rewrites its list. */
export function write(agent: ScriptedAgent, ...lines: string[]): Promise<void> {
  return agent.tool("TodoWrite", { todos: wholeList(...lines) });
}

/** A whole turn in which it does so. Resolves with what the person is shown at its end. */
export async function plan(agent: ScriptedAgent, ...lines: string[]): Promise<string | undefined> {
  await agent.prompt();
  await write(agent, ...lines);
  return (await agent.stop()).display;
}

export async function linesOf(timeline: Timeline, list?: string): Promise<string[]> {
  return (await timeline.call<ItemView[]>("todo.list", { list })).map(lineOf);
}
