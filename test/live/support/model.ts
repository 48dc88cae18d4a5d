import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { anthropic } from "./model/anthropic.ts";
import { google } from "./model/google.ts";
import { responses } from "./model/responses.ts";
import type { Answer, Json, Prompt } from "./model/wire.ts";

export interface ModelRequest extends Prompt {
  /** A `turn` is the agent at work; a `summary` is a compaction; an `aside` is a title or the like. */
  kind: "turn" | "summary" | "aside";
  /** Everything that follows the model's last message: the prompt, tool results and injected text. */
  fresh: string;
  /** The system prompt and every message. */
  text: string;
  body: Json;
}

/** A bare string is text. A `slow` reply streams "Working on it" until the host hangs up, or for a minute. */
export type Reply =
  | string
  | { text: string; inputTokens?: number }
  | { tool: string; input: object }
  | { slow: true }
  | { status: number };

const SUMMARY_REQUEST =
  /detailed summary of the conversation|context summarization|CONTEXT CHECKPOINT COMPACTION|anchored summary|state_snapshot/i;

function describe(prompt: Prompt, body: Json): ModelRequest {
  const texts = prompt.messages.map((message) => message.text);
  const fresh = texts.slice(prompt.messages.findLastIndex(({ role }) => role === "assistant") + 1).join("\n");
  const summary = SUMMARY_REQUEST.test(prompt.tools.length > 0 ? fresh : prompt.system + fresh);
  const kind = summary ? "summary" : prompt.tools.length > 0 ? "turn" : "aside";
  return { ...prompt, kind, fresh, text: [prompt.system, ...texts].join("\n"), body };
}

/** Hosts prefix the tools of plugins, each in its own way, so Tactful's can be called by their bare names. */
function offeredName(name: string, { tools }: ModelRequest): string {
  const ours = tools.find((tool) => new RegExp(`tactful[_.]+${name}$`).test(tool));
  return ours ?? name;
}

/** A model on loopback that speaks the Anthropic, OpenAI and Google APIs, and records what it is asked. */
export class ScriptedModel {
  readonly requests: ModelRequest[] = [];
  /** The size of the context, as reported with each reply. */
  inputTokens = 1200;
  /** The answer to a request for a summary. */
  summary: Reply = "<summary>The work so far.</summary>";
  readonly #cues: { cue: string; replies: Reply[] }[] = [];
  #afterTool: Reply[] = [];
  #openRequests = 0;
  #answeredAt = 0;
  readonly #server = createServer((request, response) => {
    this.#openRequests++;
    response.on("close", () => {
      this.#openRequests--;
      this.#answeredAt = Date.now();
    });
    return this.#serve(request, response);
  });

  /** When it last had a request open. */
  get activeAt(): number {
    return this.#openRequests > 0 ? Date.now() : this.#answeredAt;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get turns(): ModelRequest[] {
    return this.requests.filter(({ kind }) => kind === "turn");
  }

  get summaries(): ModelRequest[] {
    return this.requests.filter(({ kind }) => kind === "summary");
  }

  /** The turns in which the model saw `text` for the first time. */
  heard(text: string): ModelRequest[] {
    return this.turns.filter(({ fresh }) => fresh.includes(text));
  }

  /**
   * Answers the next turn whose fresh text holds `cue` with the first reply, and each tool result after it with the
   * following one. A cue is used once, unless its reply is an error, which hosts retry. All else gets "Reply N."
   */
  when(cue: string, ...replies: Reply[]): this {
    this.#cues.push({ cue, replies });
    return this;
  }

  async start(): Promise<void> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  #replyTo(request: ModelRequest): Reply {
    if (request.kind !== "turn") return request.kind === "summary" ? this.summary : "Scripted";
    const usual = `Reply ${this.turns.length}.`;
    const ranTool = request.messages.findLast(({ role }) => role !== "user")?.role === "tool";
    if (ranTool && this.#afterTool.length > 0) return this.#afterTool.shift() ?? usual;
    const script = this.#cues.find(({ cue }) => request.fresh.includes(cue));
    if (!script) return usual;
    const [first = usual, ...rest] = script.replies;
    if (typeof first === "string" || !("status" in first)) this.#cues.splice(this.#cues.indexOf(script), 1);
    this.#afterTool = rest;
    return first;
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const sendJson = (status: number, body: object) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const { pathname } = new URL(incoming.url ?? "/", this.url);
    const wire = [anthropic, responses, google].find((candidate) => candidate.serves(pathname));
    if (!wire) return sendJson(404, { error: { message: `Nothing is scripted for ${pathname}` } });

    const body = JSON.parse(await readText(incoming));
    const request = describe(wire.read(body), body);
    this.requests.push(request);
    const scripted = this.#replyTo(request);
    const reply = typeof scripted === "string" ? { text: scripted } : scripted;
    if ("status" in reply) {
      const error = { type: "invalid_request_error", code: reply.status, message: "scripted failure" };
      return sendJson(reply.status, { type: "error", error });
    }

    const answer: Answer = { id: String(this.requests.length), pieces: [], inputTokens: this.inputTokens };
    if ("tool" in reply) answer.call = { name: offeredName(reply.tool, request), input: reply.input };
    else if ("slow" in reply) answer.pieces = Array.from({ length: 300 }, (_, n) => `Working on it, step ${n}.\n\n`);
    else Object.assign(answer, { pieces: [reply.text], inputTokens: reply.inputTokens ?? this.inputTokens });
    if (!body.stream && !pathname.includes("streamGenerate")) return sendJson(200, wire.whole(answer));

    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const { name, data, paced } of wire.stream(answer)) {
      if (response.destroyed) return;
      response.write(`${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(data)}\n\n`);
      if (paced && "slow" in reply) await delay(200);
    }
    response.end();
  }
}
