import * as z from "zod";
import { type AgentReport, FAILURE_CAUSES } from "../../core/agent.ts";
import { TOOL_KINDS } from "../../core/tool-call.ts";
import type { ToolCall } from "../../hosts/link.ts";
import { localitySchema } from "../../when/index.ts";

const id = z.string().min(1).max(500);
const words = z.string().optional();
const flag = z.boolean().optional();
const size = z.number().min(0).optional();
const pid = z.int().positive().optional();
const status = z.enum(["pending", "in_progress", "completed", "cancelled"]);

const todos = z.discriminatedUnion("type", [
  z.object({ type: z.literal("list"), items: z.array(z.object({ id: words, text: z.string(), status })) }),
  z.object({ type: z.literal("item"), id, text: words, status: status.or(z.literal("deleted")).optional() }),
]);

const paths = z.array(z.string()).optional();
const call = z.object({
  tool: id,
  call: words,
  kind: z.enum(TOOL_KINDS).optional(),
  command: words,
  folder: words,
  files: paths,
  reads: paths,
  text: words,
  url: words,
  input: z.unknown().optional(),
});

const options = z.array(z.object({ label: z.string(), description: words })).optional();
const questions = z.array(z.object({ text: z.string(), options, multiple: flag })).optional();
const request = call
  .partial()
  .extend({ tool: words, request: id.optional(), exclusive: flag, answerable: flag, questions, terms: words });
const failure = z.object({ cause: z.enum(FAILURE_CAUSES), resetsAt: size }).optional();

const signal = z.discriminatedUnion("type", [
  z.object({ type: z.literal("started"), source: z.enum(["startup", "resume", "clear", "compact"]) }),
  z.object({ type: z.literal("prompt"), text: z.string(), from: z.enum(["host", "tactful"]).optional(), steers: flag }),
  request.extend({ type: z.literal("permission") }),
  request.extend({ type: z.literal("dialog") }),
  z.object({ type: z.literal("settled"), request: id.optional() }),
  call.extend({ type: z.literal("tool.started") }),
  call.extend({
    type: z.literal("tool.finished"),
    ok: z.boolean(),
    exit: z.enum(["unknown", "pending"]).optional(),
    output: words,
    todos: todos.optional(),
    takesContext: flag,
  }),
  z.object({
    type: z.literal("stop"),
    reason: words,
    failed: flag,
    failure,
    reply: words,
    continued: flag,
    backgroundWork: flag,
    backgroundCommands: z.array(z.string()).optional(),
  }),
  z.object({ type: z.literal("compacting"), trigger: z.enum(["manual", "auto"]) }),
  z.object({ type: z.literal("ended"), crashed: flag }),
  z.object({ type: z.literal(["interrupt", "update"]) }),
  z.object({ type: z.literal("compacted"), takesContext: flag }),
]);

const abilities = z.object({
  continue: z.literal(["inline", "idle", false]),
  wake: z.boolean(),
  display: z.boolean(),
  tools: z.boolean(),
  compact: z.literal(["before-prompt", "idle", false]),
  newSession: z.boolean(),
  guidance: z.boolean(),
  interrupt: z.boolean(),
});

/** Fields that a newer adapter adds are left out, not refused. */
export const reportSchema: z.ZodType<AgentReport> = z.object({
  host: id,
  session: id,
  signal,
  id: id.optional(),
  at: z.number().positive().optional(),
  cwd: z.string().startsWith("/").max(4096).optional(),
  turn: id.optional(),
  subagent: z.string().max(500).optional(),
  replayed: flag,
  unowned: flag,
  abilities: abilities.partial().optional(),
  details: z
    .object({
      pid,
      resends: flag,
      tmux: z.object({ socket: id, pane: id }).optional(),
      transcript: z.string().max(4096).optional(),
      contextTokens: size,
      contextWindow: size,
      planMode: flag,
    })
    .optional(),
});

export const reportRequest = z.object({
  /** What the adapter sent before without an answer. */
  missed: z.array(reportSchema).default([]),
  report: reportSchema.optional(),
  deadline: z.number().optional(),
});
export const guardRequest = z.object({
  id,
  host: id,
  session: id,
  cwd: z.string().startsWith("/").max(4096),
  subagent: words,
  call,
  canAsk: z.boolean(),
  isUnattended: flag,
  deadline: z.number().default(Infinity),
});
export const nextRequest = z.object({ conversation: z.string() });
export const toolsRequest = z.object({});
export const releaseRequest = z.object({ handover: z.string() });
export const callRequest: z.ZodType<ToolCall> = z.object({
  name: id,
  input: z.unknown().optional(),
  conversation: words,
  id: words,
  pid,
  locality: localitySchema.optional(),
});

export const heldRequest = nextRequest.extend({ call: z.string().optional() });
export const answerRequest = nextRequest.extend({ request: id, refusal: words, isUnconfirmed: flag });
