import { connect } from "node:net";
import { headersFor, type PostOptions } from "./http.ts";

export interface Reply {
  statusCode: number;
  text: string;
}

/**
 * One request and its whole reply, without node:http, which takes longer to load than a command takes to run. A reply
 * to HTTP/1.0 comes in no chunks, and ends with the connection.
 */
export function exchange(
  socketPath: string,
  path: string,
  body: string,
  options: PostOptions & { timeout?: number } = {},
): Promise<Reply> {
  const headers = Object.entries(headersFor(body, options)).map(([name, value]) => `${name}: ${value}`);
  return new Promise((resolve, reject) => {
    let received = "";
    const socket = connect({ path: socketPath, signal: options.signal, timeout: options.timeout });
    socket
      .setEncoding("utf8")
      .on("data", (chunk) => {
        received += chunk;
      })
      .on("timeout", () => socket.destroy(new Error("timed out")))
      .on("error", reject)
      .on("end", () => {
        const [head, status] = /^HTTP\/\S+ (\d+).*?\r\n\r\n/s.exec(received) ?? [];
        if (head) resolve({ statusCode: Number(status), text: received.slice(head.length) });
        else reject(new Error("socket hang up"));
      })
      .write([`POST ${path} HTTP/1.0`, "host: localhost", ...headers, "", body].join("\r\n"));
  });
}
