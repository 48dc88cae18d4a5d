import type { ServerResponse } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";

/** One request and its answer. The other end may hang up at any moment. */
export class Exchange {
  readonly #response: ServerResponse;

  constructor(context: Context) {
    this.#response = (context.env as HttpBindings).outgoing;
  }

  /** Aborted once the other end has gone without an answer. */
  hangUp(): AbortController {
    const controller = new AbortController();
    this.whenDone((answered) => answered || controller.abort());
    return controller;
  }

  /** Calls back when the exchange is over, with whether the answer was written out. */
  whenDone(callback: (answered: boolean) => unknown): void {
    const response = this.#response;
    const { socket } = response;
    if (response.destroyed || !socket?.writable) callback(false);
    else response.once("close", () => callback(response.writableFinished && !socket.errored));
  }
}
