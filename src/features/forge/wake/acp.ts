import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { resolve, sep } from "node:path";
import { Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, PROTOCOL_VERSION, type SessionUpdate } from "@agentclientprotocol/sdk";
import { NeedsPerson } from "../jobs/run.ts";
import { LONGEST_COMMENT } from "./post.ts";

/** OpenCode runs its tools without asking, unless told otherwise. */
export function environmentFor(allowed: readonly string[]): Record<string, string> {
  return { OPENCODE_PERMISSION: JSON.stringify({ "*": allowed.length === 0 ? "deny" : "ask" }) };
}

/** Claude Code skips the question for whatever the person's settings allow, so it gets no tools at all. */
const NO_TOOLS = { claudeCode: { options: { tools: [], strictMcpConfig: true } } };

/** Runs one prompt in a new session. An existing session is never loaded, since it may be open elsewhere. */
export function converse(
  child: ChildProcessWithoutNullStreams,
  cwd: string,
  prompt: string,
  allowed: readonly string[],
): Promise<string> {
  const guard = new ToolGuard(cwd, allowed);
  const app = client({ name: "tactful" }).onRequest(methods.client.session.requestPermission, ({ params }) => {
    const wanted = guard.permits(params.toolCall.toolCallId, params.toolCall.kind) ? "allow_once" : "reject_once";
    const option = params.options.find(({ kind }) => kind === wanted);
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  });
  const stream = ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>);

  return app.connectWith(stream, async (agent) => {
    await agent.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
    const _meta = allowed.length === 0 ? NO_TOOLS : undefined;
    const session = await agent.buildSession({ cwd, mcpServers: [], _meta }).start();
    // The outcome also arrives through `nextUpdate`, after the updates that precede it.
    session.prompt(prompt).catch(() => {});
    const reply = new Reply(JSON.stringify(session.meta ?? {}));
    for (;;) {
      const message = await session.nextUpdate();
      if (message.kind === "stop") {
        if (reply.text === "" && guard.refused) throw new NeedsPerson(`the agent gave up when denied ${guard.refused}`);
        if (message.stopReason === "cancelled") throw new Error("it cancelled its turn");
        guard.end();
        if (message.stopReason === "end_turn") return reply.text;
        throw new NeedsPerson(
          `the agent's reply is not whole (it ended in ${message.stopReason}), so it was not posted.`,
        );
      }
      guard.watch(message.update);
      reply.add(message.update);
    }
  });
}

/** The agent's last message, without its remarks before a tool call and without its host's notices. */
class Reply {
  text = "";
  #messageId: string | undefined;
  readonly #sessionInfo: string;

  constructor(sessionInfo: string) {
    this.#sessionInfo = sessionInfo;
  }

  add(update: SessionUpdate): void {
    if (update.sessionUpdate === "tool_call") this.text = "";
    if (update.sessionUpdate !== "agent_message_chunk" || update.content.type !== "text") return;
    const { text } = update.content;
    const id = update.messageId ?? undefined;
    // Notices are chunks with no id: after one that had an id, tagged, or a banner that the session's details hold.
    const isBanner = text.includes("\n") && this.#sessionInfo.includes(JSON.stringify(text));
    if (id === undefined && (this.#messageId !== undefined || update._meta || isBanner)) return;
    if (id !== this.#messageId) this.text = "";
    this.#messageId = id;
    if (this.text.length <= LONGEST_COMMENT) this.text += text;
  }
}

/** An agent need not ask before it uses a tool. If it uses one that is not allowed, its reply is not posted. */
class ToolGuard {
  /** The latest denial, in words. */
  refused: string | undefined;
  readonly #calls = new Map<string, { kind: string; paths: string[]; status: string }>();
  readonly #permitted = new Set<string>();
  readonly #denied = new Set<string>();
  readonly #cwd: string;
  readonly #allowed: readonly string[];

  constructor(cwd: string, allowed: readonly string[]) {
    this.#cwd = cwd + sep;
    this.#allowed = allowed;
  }

  permits(call: string, stated: string | null | undefined): boolean {
    const kind = stated ?? this.#calls.get(call)?.kind ?? "other";
    (this.#allowed.includes(kind) ? this.#permitted : this.#denied).add(call);
    if (this.#permitted.has(call)) return true;
    this.refused = `a tool of the kind "${kind}". See allow_tools under [forge].`;
    return false;
  }

  watch(update: SessionUpdate): void {
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return;
    const known = this.#calls.get(update.toolCallId);
    const kind = update.kind ?? known?.kind ?? "other";
    const paths = update.locations?.map(({ path }) => path) ?? known?.paths ?? [];
    const status = update.status ?? known?.status ?? "pending";
    this.#calls.set(update.toolCallId, { kind, paths, status });
    // A command that fails has run all the same. Only after a denial does "failed" mean that it has not.
    if (status === "completed" || status === "failed") this.#judge(update.toolCallId, kind, paths);
  }

  /** A call may still be running when the turn ends. */
  end(): void {
    for (const [call, { kind, paths, status }] of this.#calls)
      if (status === "in_progress") this.#judge(call, kind, paths);
  }

  #judge(call: string, kind: string, paths: string[]): void {
    if (this.#permitted.has(call) || (this.#denied.has(call) && this.#calls.get(call)?.status !== "completed")) return;
    if (kind === "think" || this.#allowed.includes(kind)) return;

    const inScratch = paths.length > 0 && paths.every((path) => (resolve(this.#cwd, path) + sep).startsWith(this.#cwd));
    if (inScratch && (kind === "read" || kind === "search")) return;
    throw new NeedsPerson(
      `the agent used a tool of the kind "${kind}" without asking, so it was stopped. ` +
        "Make it ask in its own settings, or add that kind to allow_tools under [forge].",
    );
  }
}
