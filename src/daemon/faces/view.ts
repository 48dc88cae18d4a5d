import { THE_PERSON } from "../../core/caller.ts";
import { BUILT_IN } from "../../core/compile.ts";
import { type ConversationState, nameOf, stateOf } from "../../core/conversation.ts";
import type { FeatureContext } from "../../core/feature.ts";
import type { InboxEntry } from "../../core/nudge.ts";
import type { RuleStatus } from "../../engine/checks/explain.ts";
import { log as forgeLog } from "../../features/forge/history.ts";
import type { Delivery } from "../../features/forge/tables.ts";
import { reminders } from "../../features/reminders/index.ts";
import { type ItemView, commands as todoCommands } from "../../features/todos/commands.ts";
import { type Timer, timersOf } from "../../features/turns/timers.ts";
import type { Daemon } from "../daemon.ts";
import type { Face } from "./face.ts";

const EDITOR_EVENT = "editor.";
const FORGE_LINES = 10;

/** All that a face shows. It is sent whole whenever a part differs. */
export interface View {
  enabled: boolean;
  focused: boolean;
  focusUntil?: number;
  /** The person is in this editor, as far as the daemon knows. */
  front: boolean;
  /** An interruption waits for this editor to claim it. */
  offered: boolean;
  inbox: InboxEntry[];
  todos: (ItemView & { project: string })[];
  reminders: { id: string; text: string; due: number; every?: number }[];
  ruleNames: string[];
  /** The autocmds that rules listen for. */
  autocmds: string[];
  /** While it shows a panel. */
  panel?: { project?: string; rules: RuleRow[] };
  /** For the terminal panel. */
  agents?: { id: string; name: string; project?: string; thread?: string; state: ConversationState }[];
  timers?: Timer[];
  forge?: Delivery[];
}

export type RuleRow = Pick<RuleStatus, "name" | "when" | "state" | "error" | "lastFiredAt" | "snoozedUntil">;

export async function viewFor(
  daemon: Daemon,
  face: Face,
  given: Pick<View, "front" | "offered" | "inbox">,
): Promise<View> {
  const { engine } = daemon;
  const read = async <Result>(
    project: string | undefined,
    work: (context: FeatureContext) => Result,
  ): Promise<Result> => engine.run({ project, origin: "person" }, work);
  const { enabled, focused, focusUntil, projects: active } = engine.status();
  const places = [...new Set([face.home, ...face.projects])];
  const rules = places.flatMap((project) => engine.rules(project));
  const kinds = new Set(rules.flatMap(({ on }) => on).filter((kind) => kind.startsWith(EDITOR_EVENT)));
  const everywhere = [...face.projects, ...active, ...given.inbox.flatMap(({ project }) => project ?? [])];
  const todos = [...new Set(face.kind === "panel" ? everywhere : face.projects)].map(async (project) =>
    (await read(project, (context) => todoCommands["todo.list"].run(context, {}, THE_PERSON))).map((item) => ({
      ...item,
      project,
    })),
  );

  return {
    ...{ ...given, enabled, focused, focusUntil },
    todos: (await Promise.all(todos)).flat(),
    reminders:
      (await read(undefined, (context) => reminders.commands?.["reminders.list"].run(context, {}, THE_PERSON))) ?? [],
    ruleNames: [...new Set(rules.map(({ name }) => name))],
    autocmds: [...kinds].map((kind) => kind.slice(EDITOR_EVENT.length)),
    panel: face.panel && { ...face.panel, rules: ruleRows(daemon, face.panel.project) },
    ...(face.kind === "panel" && {
      agents: agentRows(daemon),
      timers: await read(undefined, (context) => timersOf(context)),
      forge: await read(undefined, (context) =>
        forgeLog.run(context, { limit: FORGE_LINES, failed: false }, THE_PERSON),
      ),
    }),
  };
}

/** The person's own come first. */
function ruleRows({ engine }: Daemon, project: string | undefined): RuleRow[] {
  return engine.explain
    .rules(project)
    .sort((a, b) => Number(a.source === BUILT_IN) - Number(b.source === BUILT_IN))
    .map(({ name, when, state, error, lastFiredAt, snoozedUntil }) => ({
      name,
      when,
      state,
      error,
      lastFiredAt,
      snoozedUntil,
    }));
}

function agentRows({ engine }: Daemon): View["agents"] {
  const now = Date.now();
  return engine.agents
    .list()
    .toSorted((a, b) => a.startedAt - b.startedAt)
    .map((agent) => {
      const { id, project, thread } = agent;
      return { id, name: nameOf(agent), project, thread, state: stateOf(agent, now) };
    });
}
