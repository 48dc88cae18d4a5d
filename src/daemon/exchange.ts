import type { IncomingMessage, ServerResponse } from "node:http";

/** One request, read whole, and its answer. The other end may hang up at any moment. */
export class Exchange {
  readonly body: string;
  /** The parts of the path that its route names. */
  readonly params: Record<string, string | undefined>;
  readonly response: ServerResponse;
  readonly #request: IncomingMessage;

  constructor(request: IncomingMessage, response: ServerResponse, body: string, params: Exchange["params"]) {
    this.#request = request;
    this.response = response;
    this.body = body;
    this.params = params;
  }

  header(name: string): string | undefined {
    return this.#request.headers[name]?.toString();
  }

  query(name: string): string | undefined {
    return new URLSearchParams(this.#request.url?.split("?")[1]).get(name) ?? undefined;
  }

  sendJson(value: unknown, status = 200): void {
    this.#send(status, "application/json", JSON.stringify(value));
  }

  sendText(text: string, status = 200): void {
    this.#send(status, "text/plain; charset=UTF-8", text);
  }

  /** Whether the other end has gone, if no answer has been sent yet. */
  get hasHungUp(): boolean {
    return this.response.destroyed || !this.response.socket?.writable;
  }

  /** Aborted once the other end has gone without an answer. */
  hangUp(): AbortController {
    const controller = new AbortController();
    this.whenDone((answered) => answered || controller.abort());
    return controller;
  }

  /** Calls back when the exchange is over, with whether the answer was written out. */
  whenDone(callback: (answered: boolean) => unknown): void {
    const { response } = this;
    const { socket } = response;
    if (this.hasHungUp) callback(false);
    else response.once("close", () => callback(response.writableFinished && !socket?.errored));
  }

  #send(status: number, type: string, body: string): void {
    this.response.writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
  }
}
