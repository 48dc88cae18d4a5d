import "./features/hygiene/contracts.ts";
import "./features/todos/contracts.ts";
import "./features/topic/contracts.ts";
import "./features/turns/contracts.ts";

export type { Abilities, AgentReply, AgentReport, Signal, TurnOutcome } from "./core/agent.ts";
export type { Clock } from "./core/clock.ts";
export type { Conditions, Matched } from "./core/conditions.ts";
export type { Conversation, Turn } from "./core/conversation.ts";
export type { Duration } from "./core/duration.ts";
export type { Event, EventContent, EventDraft, EventKinds, Origin, Route } from "./core/event.ts";
export type {
  Action,
  Finding,
  GuardFinding,
  GuardVerdict,
  MessageFinding,
  Moment,
  NoticeFinding,
  OrderFinding,
  Priority,
  Step,
} from "./core/finding.ts";
export type { Git } from "./core/git.ts";
export type { Exec, ExecOptions, ExecResult } from "./core/helpers.ts";
export type { Decision, InboxEntry } from "./core/nudge.ts";
export { defineRule, type RuleContext, type RuleDefinition, type Scope } from "./core/rule.ts";
export { defineTable, type Rows, type Table } from "./core/table.ts";
export type { ToolCall, ToolKind } from "./core/tool-call.ts";
export type { Bulletin } from "./engine/bulletins.ts";
export { createEngine, type EngineOptions } from "./engine/create.ts";
export type { Engine } from "./engine/engine.ts";
export type { SimpleCommand } from "./shell/index.ts";
export { openStore, type Store } from "./store/index.ts";
