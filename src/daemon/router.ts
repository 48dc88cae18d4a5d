import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf, Refusal } from "../core/errors.ts";
import { Exchange } from "./exchange.ts";
import { LARGEST_REQUEST } from "./protocol.ts";

type Handler = (exchange: Exchange) => unknown;

const TOO_LARGE = "A request must state its length, and hold at most 8 MB.";

/**
 * The socket's routes, all of them POST. A framework built on `Request` would load Node's whole fetch implementation,
 * which takes as long as starting Node.
 */
export class Router {
  readonly #routes: { pattern: RegExp; handle: Handler }[] = [];
  readonly #log: (message: string) => void;

  constructor(log: (message: string) => void) {
    this.#log = log;
  }

  /** `:name` stands for one part of the path. */
  post(path: string, handle: Handler): void {
    this.#routes.push({ pattern: new RegExp(`^${path.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`), handle });
  }

  serve(request: IncomingMessage, response: ServerResponse): void {
    if (!(Number(request.headers["content-length"]) <= LARGEST_REQUEST)) {
      new Exchange(request, response, "", {}).sendJson({ error: TOO_LARGE }, 413);
      return;
    }
    const chunks: Buffer[] = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => void this.#answer(request, response, Buffer.concat(chunks).toString()));
  }

  async #answer(request: IncomingMessage, response: ServerResponse, body: string): Promise<void> {
    const [path = ""] = request.url?.split("?", 1) ?? [];
    const route = request.method === "POST" ? this.#routes.find(({ pattern }) => pattern.test(path)) : undefined;
    const exchange = new Exchange(request, response, body, route?.pattern.exec(path)?.groups ?? {});
    try {
      if (route) await route.handle(exchange);
      else exchange.sendText("Not found", 404);
    } catch (error) {
      const isRefusal = error instanceof Refusal || error instanceof SyntaxError;
      if (!isRefusal) this.#log(`${path} failed: ${(error as Error).stack}`);
      if (!response.headersSent) exchange.sendJson({ error: messageOf(error) }, isRefusal ? 400 : 500);
    }
  }
}
