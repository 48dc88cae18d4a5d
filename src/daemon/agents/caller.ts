import type { ServerResponse } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { Refusal } from "../../core/errors.ts";
import { LARGEST_REQUEST } from "../protocol.ts";

/** The other end of one request, which may hang up at any moment. */
export class Caller {
  readonly #context: Context;
  readonly #response: ServerResponse;

  constructor(context: Context) {
    this.#context = context;
    this.#response = (context.env as HttpBindings).outgoing;
  }

  body(): Promise<string> {
    const { req } = this.#context;
    if (Number(req.header("content-length")) <= LARGEST_REQUEST) return req.text();
    throw new Refusal("A request must state its length, and hold at most 8 MB.");
  }

  /** Aborted once the caller has gone without an answer. */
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
