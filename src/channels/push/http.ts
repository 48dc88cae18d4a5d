import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { DAY, formatSpan, SECOND } from "../../core/duration.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import { clip, printable } from "../../core/text.ts";
import { dispatcherFor, LOOPBACK, type ProxyVariables } from "../../system/proxy.ts";
import { PushError } from "./kind.ts";

export interface Call {
  method: string;
  url: string;
  headers?: Record<string, string>;
  body?: string;
  proxy?: ProxyVariables;
  signal: AbortSignal;
  /** How long the server may be silent. */
  patience?: number;
}

type Answer = { statusCode?: number; headers: IncomingHttpHeaders; body: Readable };

const PATIENCE = 20 * SECOND;
const LONGEST_REPLY = 2000;

/** A web address as people type it. The message does not repeat it, since it may hold a secret. */
export function parseUrl([text = "", extra]: string[]): URL {
  const address = /^[a-z][\w+.-]*:\/\//i.test(text.trim()) ? text.trim() : `https://${text.trim()}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^https?:$/.test(url.protocol) && extra === undefined) return url;
  throw new Refusal("Expected one web address that begins with https:// or http://.");
}

export function warningsOn(address: string): string[] {
  const { protocol, hostname } = new URL(address);
  return protocol === "http:" && !LOOPBACK.test(hostname)
    ? ["The address is http://, so notices travel unencrypted."]
    : [];
}

/** Resolves with the body of a 2xx answer. No redirect is followed, and errors name the host alone. */
export async function stream(call: Call): Promise<Readable> {
  const { host } = new URL(call.url);
  const {
    statusCode = 0,
    headers,
    body,
  } = await request(call).catch((error) => {
    if (/wrong version number/.test(messageOf(error)))
      throw new PushError(`${host} does not speak https. Try http://.`);
    throw new PushError(`${host} cannot be reached: ${messageOf(error) || error.code}`);
  });
  if (statusCode >= 200 && statusCode < 300) return body;
  const text = await beginningOf(body).catch(() => "");
  const said = /"error":"([^"]*)"/.exec(text)?.[1] ?? (text.trimStart().startsWith("<") ? "" : text.trim());
  const after = String(headers["retry-after"] ?? "");
  const rest = Number(after) * SECOND || Date.parse(after) - Date.now();
  const message = `${host} answered ${statusCode}${said && `: ${clip(printable(said), 200)}`}`;
  throw new PushError(message, statusCode, rest > 0 ? Math.min(rest, DAY) : undefined);
}

export async function send(call: Call): Promise<string> {
  return beginningOf(await stream(call));
}

async function beginningOf(body: Readable): Promise<string> {
  let text = "";
  for await (const chunk of body) {
    text += chunk;
    if (text.length > LONGEST_REPLY) break;
  }
  return text;
}

/** Not `fetch`, which would add 18 MB to a daemon that only waits for answers. A proxy needs it all the same. */
async function request({ method, url, headers, body, proxy = {}, signal, patience = PATIENCE }: Call): Promise<Answer> {
  const dispatcher = await dispatcherFor(proxy, new URL(url));
  if (dispatcher) {
    const options = { method: method as "GET", headers, body, signal, headersTimeout: patience, bodyTimeout: patience };
    return (await import("undici")).request(url, { ...options, dispatcher });
  }
  const protocol = url.startsWith("https:") ? await import("node:https") : await import("node:http");
  const answer = await new Promise<IncomingMessage>((resolve, reject) => {
    const sent = protocol.request(url, { method, headers, signal, timeout: patience, agent: false }, resolve);
    sent.on("timeout", () => sent.destroy(new Error(`it was silent for ${formatSpan(patience)}`)));
    sent.on("error", reject).end(body);
  });
  return { statusCode: answer.statusCode, headers: answer.headers, body: answer };
}
