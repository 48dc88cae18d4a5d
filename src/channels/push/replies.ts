import { hash, randomBytes, randomInt } from "node:crypto";
import { DAY } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import { defineTable } from "../../core/table.ts";
import { clip, printable } from "../../core/text.ts";
import { maskSecrets } from "../../secrets/index.ts";
import type { Surroundings } from "../surroundings.ts";
import type { Push } from "../wording.ts";

/** The answers that one notice offers. It holds digests alone. */
interface Offer {
  /** Of the entry's words, as they were shown. */
  words: string;
  /** Each action's id, by the digest of its button's secret or of the code. */
  actions: Record<string, string>;
}

/** What the person must hear of their reply, since the notice alone would not show it. */
export interface Setback {
  title: string;
  reason: string;
}

/** No letter or digit that can be taken for another. */
const CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789";
const CODE_LENGTH = 6;

/** By channel, and then by entry. */
const offers = defineTable<Offer>("channels.offers", { lifetime: 7 * DAY });
/** By channel: the last reply that was read. */
const cursors = defineTable<string>("channels.cursors", { lifetime: 7 * DAY });

const notTaken = (reason: string): Setback => ({ title: "Your answer was not taken", reason });
const digestOf = (text: string): string => hash("sha256", text);

/** Gives one channel's notices their single-use secrets, and acts on those that come back. */
export class Replies {
  readonly #channel: string;
  readonly #around: Surroundings;

  constructor(channel: string, around: Surroundings) {
    this.#channel = channel;
    this.#around = around;
  }

  get cursor(): string | undefined {
    return this.#around.store.rows.get(cursors, "", this.#channel);
  }

  /** The buttons for a notice, and the lines to add to it. Any that the entry had before are dead. */
  async offer(
    { entries, isWhole }: Push,
    most: number,
  ): Promise<{ buttons?: { label: string; secret: string }[]; notes?: string[] }> {
    const [entry, second] = entries;
    const declared = entry?.actions.filter(({ afar }) => afar) ?? [];
    if (!entry || second || declared.length === 0) return {};
    const allowed = declared.filter(({ afar }) => afar === "always" || isWhole);
    const pressed = allowed.filter(({ asks }) => !asks).slice(0, most);
    const typed = allowed.find(({ asks }) => asks);
    const labelOf = ({ label }: { label: string }): string => clip(printable(maskSecrets(label)), 40);
    const buttons = pressed.map((action) => ({
      id: action.id,
      label: labelOf(action),
      secret: randomBytes(16).toString("hex"),
    }));
    const code = Array.from({ length: CODE_LENGTH }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join("");
    const keys = [...buttons, ...(typed ? [{ id: typed.id, secret: code }] : [])];
    const actions = Object.fromEntries(keys.map(({ id, secret }) => [digestOf(secret), id]));
    await this.#save(entry.id, { words: digestOf(entry.text), actions });

    const left = declared.filter((action) => action !== typed && !pressed.includes(action));
    const cause = allowed.length < declared.length ? "The request is not shown here in full. " : "";
    const notes = [
      ...(typed ? [`${labelOf(typed)}: send this topic the code ${code} and then your words.`] : []),
      ...(left.length > 0 ? [`${cause}Only at your desk: ${clip(left.map(labelOf).join(", "), 120)}.`] : []),
    ];
    return { buttons, notes };
  }

  revoke(id: string): Promise<void> {
    return this.#save(id, undefined);
  }

  /** Acts on a reply: a button's secret, or a code and words. If a true one has no effect yet, it resolves with why. */
  async take(reply: string, cursor: string): Promise<Setback | undefined> {
    const { store, clock, engine, log } = this.#around;
    const ignore = (why: string): undefined => void log(`A reply on ${this.#channel} was ignored: ${why}.`);
    const [, key = "", input = ""] = /^\s*([a-z\d]+)[:,.]?(?:\s+([\s\S]*))?$/i.exec(reply) ?? [];
    const digest = digestOf(key.toLowerCase());
    await engine().ladder.ready();
    store.rows.put(cursors, "", this.#channel, cursor, clock.now());
    const [id, offer] = store.rows.entries(offers, this.#channel).find(([, { actions }]) => actions[digest]) ?? [];
    if (id === undefined || !offer) return ignore("its secret or code is unknown, used or expired");

    const entry = engine()
      .inbox()
      .find((open) => open.id === id && digestOf(open.text) === offer.words);
    const action = entry?.actions.find((each) => each.id === offer.actions[digest] && each.afar);
    if (action?.asks && input.trim() === "") return notTaken("Put your words after the code.");
    await this.revoke(id);
    if (!action) return ignore(`entry ${id} has been settled or has changed`);
    try {
      const result = await engine().actions.begin({
        id,
        action: action.id,
        input: action.asks && input,
        from: this.#channel,
      });
      if ("done" in result) return result.held ? { title: "Your answer is waiting", reason: result.done } : undefined;
      await engine().actions.finish(id, false);
      return notTaken("That runs a program, so it can be done only at your desk.");
    } catch (error) {
      ignore(messageOf(error));
      // Words that were refused can be put right, and no second notice would bring a new code.
      if (action.asks && !store.rows.get(offers, this.#channel, id)) await this.#save(id, offer);
      return notTaken(messageOf(error));
    }
  }

  #save(id: string, offer: Offer | undefined): Promise<void> {
    const { store, clock } = this.#around;
    return store.db.durably(() => store.rows.put(offers, this.#channel, id, offer, clock.now()));
  }
}
