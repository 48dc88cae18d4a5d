import type { IncomingMessage } from "node:http";
import { BUILD_HEADER, CALLER_HEADER } from "../daemon/protocol.ts";

export interface PostOptions {
  signal?: AbortSignal;
  build?: number;
  caller?: string;
}

/** Resolves with the response as soon as its headers arrive. */
export function post(
  socketPath: string,
  path: string,
  body: string | Buffer,
  options: PostOptions = {},
): Promise<IncomingMessage> {
  // An import would read every export, and so load a whole fetch implementation at each start.
  const { request } = process.getBuiltinModule("node:http");
  const [headers, signal] = [headersFor(body, options), options.signal];
  return new Promise((resolve, reject) => {
    request({ socketPath, path, method: "POST", headers, signal, agent: false }, resolve).on("error", reject).end(body);
  });
}

export function headersFor(
  body: string | Buffer,
  { build = 0, caller = "" }: PostOptions,
): Record<string, string | number> {
  return {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(body),
    [BUILD_HEADER]: build,
    [CALLER_HEADER]: caller,
  };
}

/**
 * The request reached nobody, so it is safe to send again: nothing listens, or the daemon died with it unread, which
 * is when a Unix socket is reset. A daemon that dies after reading only hangs up.
 */
export function isUnreachable(error: unknown): boolean {
  const { syscall, code } = error as NodeJS.ErrnoException;
  return syscall === "connect" || (syscall !== undefined && (code === "ECONNRESET" || code === "EPIPE"));
}
