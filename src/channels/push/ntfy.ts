import { createHmac, randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import * as z from "zod";
import { MINUTE } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { rank } from "../../core/finding.ts";
import { clip, printable } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";
import { proxyVariables } from "../../system/proxy.ts";
import type { Push } from "../wording.ts";
import { type Call, parseUrl, send, stream, warningsOn } from "./http.ts";
import { PushError, type PushKind, type Sender } from "./kind.ts";
import type { Replies } from "./replies.ts";

const REPLIES = "-replies";
/** ntfy allows 64 characters, which must leave room for the topic of the replies. */
const TOPIC = /^[\w-]{1,56}$/;
const SHORTEST_UNGUESSABLE = 20;
const MOST_BUTTONS = 3;
/** It marks Tactful's own notices, which come back on the topic among the replies. */
const OWN_TAG = "robot";
/** The server speaks every 45 s. A connection that has outlived a sleep says nothing. */
const LONGEST_SILENCE = 2 * MINUTE;

const config = z.object({
  server: z.url(),
  topic: z.string().regex(TOPIC),
  authorization: z.string().optional(),
  answers: z.boolean(),
  /** Keeps the ids of this channel's notices apart from those of another machine on the topic. */
  salt: z.string(),
  proxy: z.record(z.string(), z.string()).optional(),
});
type Config = z.output<typeof config>;

const line = z.object({
  id: z.string().regex(/^\w+$/),
  event: z.string(),
  message: z.string().default(""),
  tags: z.array(z.string()).default([]),
});

export const ntfy: PushKind<Config> = {
  config,
  configure({ target, token, answers = false, env }, others) {
    const { origin: server, pathname, username, password } = parseUrl(target);
    const given = pathname.replace(/^\/|\/$/g, "");
    if (given && !TOPIC.test(given)) throw new Refusal("A topic has up to 56 letters, digits, _ and -, and no slash.");
    if (token && !/^[!-~]+$/.test(token)) throw new Refusal("The token must be one word, such as tk_….");
    const earlier = others.find((other) => other.server === server && (!given || other.topic === given));
    const login = username && `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64")}`;
    return {
      server,
      topic: given || earlier?.topic || `tactful-${randomBytes(12).toString("hex")}`,
      authorization: token ? `Bearer ${token}` : login || earlier?.authorization,
      answers,
      salt: earlier?.salt ?? randomBytes(12).toString("hex"),
      proxy: proxyVariables(env),
    };
  },
  describe: ({ server, topic, authorization }) => ({
    to: new URL(server).host,
    identity: `${server}/${topic}`,
    subscribe: `${server}/${topic}`,
    secrets: [...(authorization?.split(" ").slice(1) ?? []), ...(topic.length < SHORTEST_UNGUESSABLE ? [] : [topic])],
  }),
  open(settings, { replies }) {
    const topic = new Topic(settings, replies);
    return {
      send: (push, signal) => topic.publish(push, signal),
      withdraw: ({ id }, signal) => topic.delete(id, signal),
      examine: (signal) => topic.examine(signal),
      listen: settings.answers ? (signal, onOpen) => topic.listen(signal, onOpen) : undefined,
    } satisfies Sender;
  },
};

class Topic {
  readonly #config: Config;
  readonly #replies: Replies;

  constructor(settings: Config, replies: Replies) {
    this.#config = settings;
    this.#replies = replies;
  }

  async publish(push: Push, signal: AbortSignal): Promise<void> {
    const { server, topic, answers } = this.#config;
    const { buttons = [], notes = [] } = answers ? await this.#replies.offer(push, MOST_BUTTONS) : {};
    const url = `${server}/${topic}${REPLIES}`;
    const notice = {
      // A notice that is sent again takes the place of the first.
      sequence_id: this.#sequenceOf(push.id),
      title: push.title,
      click: push.url,
      message: [push.text, ...notes].join("\n\n"),
      priority: rank(push.priority) + 1,
      actions: buttons.map(({ label, secret }) => ({ action: "http", label, url, body: secret, clear: true })),
    };
    await this.#post(notice, signal);
  }

  async delete(id: string, signal: AbortSignal): Promise<void> {
    await this.#replies.revoke(id);
    const path = `${this.#config.topic}/${this.#sequenceOf(id)}`;
    // An older server cannot take a notice back. Its buttons are dead all the same.
    await this.#isRefused([404, 405], this.#call("DELETE", path, signal));
  }

  /** Buttons post to a topic of their own, and the person types into the one that they read. */
  async listen(signal: AbortSignal, onOpen: () => void): Promise<void> {
    const { topic } = this.#config;
    const path = `${topic},${topic}${REPLIES}/json?since=${this.#replies.cursor ?? "all"}`;
    const input = await stream({ ...this.#call("GET", path, signal), patience: LONGEST_SILENCE });
    try {
      for await (const text of createInterface({ input })) {
        const { id, event, message, tags } = line.parse(JSON.parse(text));
        if (event === "open") onOpen();
        if (event !== "message" || tags.includes(OWN_TAG)) continue;
        const { title, reason } = (await this.#replies.take(message, id)) ?? {};
        if (reason) await this.#post({ title, message: clip(printable(maskSecrets(reason)), 300) }, signal);
      }
    } finally {
      input.destroy();
    }
  }

  async examine(signal: AbortSignal): Promise<string[]> {
    const { server, topic, answers, authorization } = this.#config;
    const asAnyone = (method: string, path: string): Call => ({ ...this.#call(method, path, signal), headers: {} });
    if (answers && authorization) {
      // A button cannot carry the token: whoever reads the notice would have it.
      const press = { ...asAnyone("POST", `${topic}${REPLIES}?cache=no&tags=${OWN_TAG}`), body: "Test" };
      if (await this.#isRefused([401, 403], press))
        throw new Refusal(
          `Buttons post without your token. On the server, run: ntfy access everyone ${this.#pattern()} write`,
        );
    }
    if (answers) await send(this.#call("GET", `${topic},${topic}${REPLIES}/json?poll=1&since=1s`, signal));
    const isOpen =
      topic.length < SHORTEST_UNGUESSABLE && !(await this.#isRefused([401, 403], asAnyone("GET", `${topic}/auth`)));
    const risk = `Anyone who guesses this topic can read your notices${answers ? " and answer as you" : ""}.`;
    return [
      ...warningsOn(server),
      ...(isOpen ? [`${risk} Remove the channel, and add it without a topic to get a safe one.`] : []),
    ];
  }

  #pattern(): string {
    const { topic } = this.#config;
    return /^tactful-[\da-f]{24}$/.test(topic) ? `'tactful-*${REPLIES}'` : `${topic}${REPLIES}`;
  }

  async #post(notice: object, signal: AbortSignal): Promise<void> {
    const body = JSON.stringify({ topic: this.#config.topic, tags: [OWN_TAG], ...notice });
    const reply = await send({ ...this.#call("POST", "", signal), body });
    // A portal that asks for a login says 200 to anything.
    if (!/"id": ?"/.test(reply))
      throw new PushError(`${new URL(this.#config.server).host} did not answer as ntfy does`);
  }

  #isRefused(statuses: number[], call: Call): Promise<boolean> {
    return send(call).then(
      () => false,
      (error) => (statuses.includes(error.status) ? true : Promise.reject(error)),
    );
  }

  #call(method: string, path: string, signal: AbortSignal): Call {
    const { server, authorization, proxy } = this.#config;
    return { method, url: `${server}/${path}`, headers: authorization ? { authorization } : {}, proxy, signal };
  }

  #sequenceOf(id: string): string {
    return createHmac("sha256", this.#config.salt).update(id).digest("hex").slice(0, 24);
  }
}
