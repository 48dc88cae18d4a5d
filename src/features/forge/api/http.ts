import * as z from "zod";
import { formatDuration, SECOND } from "../../../core/duration.ts";
import { messageOf, Refusal } from "../../../core/errors.ts";
import { clip, printable } from "../../../core/text.ts";

const TIMEOUT = 30 * SECOND;
const MOST_PAGES = 200;

/** A call that failed. `status` is absent if no answer came, or if the answer was "not now". */
export class ForgeError extends Refusal {
  readonly status: number | undefined;
  /** Milliseconds that the forge asked to be left alone. */
  readonly wait: number;

  constructor(message: string, status?: number, wait = 0) {
    super(message);
    this.status = status;
    this.wait = wait;
  }
}

/** Turns the given statuses into undefined, for calls where a refusal is itself an answer. */
export async function unless<Value>(statuses: number[], call: Promise<Value>): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ForgeError && statuses.includes(error.status ?? 0)) return undefined;
    throw error;
  }
}

/** JSON calls with a token, under one base URL. */
export class Http {
  /** The token's scopes, if the latest answer listed them. */
  scopes: string[] | undefined;
  readonly #base: string;
  readonly #token: string;
  readonly #signal: AbortSignal | undefined;

  constructor(base: string, token: string, signal?: AbortSignal) {
    this.#base = base;
    this.#token = token;
    this.#signal = signal;
  }

  get<Value>(path: string, schema: z.ZodType<Value>): Promise<Value> {
    return this.send("GET", path, undefined, schema);
  }

  /** Reads page after page, until one is shorter than `fullPage`. */
  async pages<Item>(path: string, item: z.ZodType<Item>, fullPage: number): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; page <= MOST_PAGES; page++) {
      const found = (await this.get(`${path}&page=${page}`, z.array(item).nullable())) ?? [];
      items.push(...found);
      if (found.length < fullPage) break;
    }
    return items;
  }

  async send<Value>(method: string, path: string, body: unknown, schema: z.ZodType<Value>): Promise<Value> {
    const url = new URL(this.#base + path);
    const call = `${method} ${url.origin}${url.pathname}`;
    // Not AbortSignal.any: on Node 20 it leaks into a long-lived signal, and can lose a timeout to garbage collection.
    const request = new AbortController();
    const timer = setTimeout(() => request.abort(new Error(`no answer in ${formatDuration(TIMEOUT)}`)), TIMEOUT);
    const cancel = (): void => request.abort(this.#signal?.reason);
    this.#signal?.addEventListener("abort", cancel);
    let response: Response;
    let text: string;
    try {
      this.#signal?.throwIfAborted();
      response = await fetch(url, {
        method,
        headers: {
          accept: "application/json",
          authorization: `Bearer ${this.#token}`,
          "content-type": "application/json",
          "user-agent": "tactful",
        },
        body: JSON.stringify(body),
        // Following a redirect would turn a POST into a GET that seems to succeed.
        redirect: method === "GET" ? "follow" : "manual",
        signal: request.signal,
      });
      text = await response.text();
    } catch (error) {
      throw new ForgeError(`${call} failed: ${messageOf((error as Error).cause ?? error).trim()}`);
    } finally {
      clearTimeout(timer);
      this.#signal?.removeEventListener("abort", cancel);
    }
    // The token is not sent on to another origin, so that one's refusal would say nothing about it.
    const { origin } = response.redirected ? new URL(response.url) : url;
    if (origin !== url.origin) throw new ForgeError(`${call} redirects to ${origin}, so add the repository there`);

    this.scopes = response.headers.get("x-oauth-scopes")?.split(/,\s*/);
    const json = parseJson(text);
    if (!response.ok) {
      const said = z.object({ message: z.string() }).safeParse(json).data?.message ?? response.statusText;
      const message = `${call} answered ${response.status}: ${clip(printable(said), 200)}`;
      const wait = rateLimitWait(response, said);
      throw wait === undefined ? new ForgeError(message, response.status) : new ForgeError(message, undefined, wait);
    }
    const parsed = schema.safeParse(json);
    if (!parsed.success) throw new ForgeError(`${call} gave an answer of an unknown shape`, response.status);
    return parsed.data;
  }
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** GitHub reports a spent rate limit as a 403, which must not be read as a lack of rights. */
function rateLimitWait({ status, headers }: Response, message: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (headers.has("retry-after")) return Number(headers.get("retry-after")) * SECOND || 0;
  if (headers.get("x-ratelimit-remaining") === "0") {
    return Number(headers.get("x-ratelimit-reset")) * SECOND - Date.parse(headers.get("date") ?? "") || 0;
  }
  return status === 429 || /rate limit/i.test(message) ? 60 * SECOND : undefined;
}
