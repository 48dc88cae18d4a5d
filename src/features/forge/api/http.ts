import type * as z from "zod";
import { formatDuration, SECOND } from "../../../core/duration.ts";
import { messageOf } from "../../../core/errors.ts";
import { fetchThrough, type ProxyVariables } from "../../../system/proxy.ts";
import { errorFor, ForgeError } from "./errors.ts";
import { type Answer, KnownAnswers } from "./etags.ts";

const TIMEOUT = 30 * SECOND;
const MOST_REDIRECTS = 5;
const LOG_KEPT = 500_000;

const known = new KnownAnswers();

export interface Connection {
  token: string;
  /** The default is the daemon's own environment. */
  proxy?: ProxyVariables;
  signal?: AbortSignal;
  /** What is left of a rest that the forge has asked for. Until it is over, every call fails unsent. */
  restFor?: number;
}

interface Call {
  method: string;
  url: URL;
  body?: unknown;
  etag?: string | null;
  /** A log may be large, and is kept on another host. */
  isLog?: boolean;
}

/** JSON calls with a token, under one base URL. Every GET is conditional, where the forge gives an ETag. */
export class Http {
  /** Of the latest answer. */
  headers = new Headers();
  answeredAt: number | undefined;
  wasRedirected = false;
  readonly #base: string;
  readonly #connection: Connection;

  constructor(base: string, connection: Connection) {
    this.#base = base;
    this.#connection = connection;
  }

  get<Value>(path: string, schema: z.ZodType<Value>): Promise<Value> {
    return this.send("GET", path, undefined, schema);
  }

  async send<Value>(method: string, path: string, body: unknown, schema: z.ZodType<Value>): Promise<Value> {
    const url = new URL(this.#base + path);
    const key = `${this.#connection.token} ${url}`;
    const earlier = method === "GET" ? known.get(key) : undefined;
    const call = { method, url, body, etag: earlier?.headers.get("etag") };
    const { status, ...fresh } = await this.#exchange(call);
    const answer = status === 304 && earlier ? earlier : fresh;
    if (method === "GET") known.keep(key, answer);
    this.headers = answer.headers;
    const parsed = schema.safeParse(parseJson(answer.text));
    if (!parsed.success) throw new ForgeError(`${nameOf(call)} gave an answer of an unknown shape`, status);
    return parsed.data;
  }

  /** The end of a plain text, however long it is. */
  async endOf(path: string): Promise<string> {
    return (await this.#exchange({ method: "GET", url: new URL(this.#base + path), isLog: true })).text;
  }

  async #exchange(call: Call): Promise<Answer & { status: number }> {
    const { signal, restFor = 0 } = this.#connection;
    if (restFor > 0) throw new ForgeError(`${call.url.origin} has asked for a rest`, undefined, restFor);
    // Not AbortSignal.any: on Node 20 it leaks into a long-lived signal, and can lose a timeout to garbage collection.
    const request = new AbortController();
    const timer = setTimeout(() => request.abort(new Error(`no answer in ${formatDuration(TIMEOUT)}`)), TIMEOUT);
    const cancel = (): void => request.abort(signal?.reason);
    signal?.addEventListener("abort", cancel);
    try {
      signal?.throwIfAborted();
      const response = await this.#follow(call, request.signal);
      const text = call.isLog ? await readEnd(response) : await response.text();
      const { status, headers } = response;
      this.headers = headers;
      this.answeredAt = Date.parse(headers.get("date") ?? "") || undefined;
      if (!response.ok && status !== 304) throw errorFor(nameOf(call), response, parseJson(text));
      return { status, headers, text };
    } catch (error) {
      if (error instanceof ForgeError) throw error;
      throw new ForgeError(`${nameOf(call)} failed: ${messageOf((error as Error).cause ?? error).trim()}`);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** `fetch` would turn a redirected POST into a GET that seems to succeed. The token never leaves its origin. */
  async #follow(call: Call, signal: AbortSignal): Promise<Response> {
    const { token, proxy = process.env } = this.#connection;
    const { method, body, etag } = call;
    for (let { url } = call, redirects = 0; ; redirects++) {
      const headers = {
        accept: "application/json",
        "content-type": "application/json",
        "user-agent": "tactful",
        ...(url.origin === call.url.origin && { authorization: `Bearer ${token}` }),
        // Without a cache-control of our own, `fetch` adds "no-cache" to a conditional request.
        ...(etag && { "if-none-match": etag, "cache-control": "max-age=0" }),
      };
      const init = { method, headers, body: JSON.stringify(body), redirect: "manual", signal } as const;
      const response = await fetchThrough(proxy, url, init);
      const location = response.headers.get("location");
      const isFollowed = (method === "GET" ? [301, 302, 303, 307, 308] : [301, 307, 308]).includes(response.status);
      if (!location || !isFollowed || redirects === MOST_REDIRECTS) return response;

      await response.body?.cancel();
      url = new URL(location, url);
      if (url.origin === call.url.origin) this.wasRedirected = true;
      else if (!call.isLog)
        throw new ForgeError(`${nameOf(call)} redirects to ${url.origin}, so add the repository there`);
    }
  }
}

function nameOf({ method, url }: Call): string {
  return `${method} ${url.origin}${url.pathname}`;
}

async function readEnd({ body }: Response): Promise<string> {
  let text = "";
  for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? []) text = (text + chunk).slice(-LOG_KEPT);
  return text;
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
