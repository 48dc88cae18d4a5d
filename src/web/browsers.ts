import { hash, randomBytes } from "node:crypto";
import type { Clock } from "../core/clock.ts";
import { DAY, MINUTE } from "../core/duration.ts";
import { Refusal } from "../core/errors.ts";
import { defineTable } from "../core/table.ts";
import type { Store } from "../store/index.ts";

export const LINK_LIFETIME = 5 * MINUTE;
/** Counted from a browser's last visit. */
const SIGN_IN_LIFETIME = 30 * DAY;

export interface Browser {
  id: string;
  /** Such as `Safari on iPhone`, by its own account. */
  name: string;
  signedInAt: number;
  lastSeenAt: number;
}

export interface Secrets {
  cookie: string;
  key: string;
}

/** By the digest of the cookie. `key` is a digest too. */
const signedIn = defineTable<Browser & { key: string }>("web.browsers", { lifetime: SIGN_IN_LIFETIME });

const newSecret = (): string => randomBytes(24).toString("base64url");
const digestOf = (secret: string): string => hash("sha256", secret);

/** The links that are waiting to be used, and the browsers that have used one. */
export class Browsers {
  readonly #store: Store;
  readonly #clock: Clock;
  /** When each ends, by its digest. */
  readonly #links = new Map<string, number>();

  constructor(store: Store, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  /** Returns the secret of a new link. */
  invite(): string {
    const secret = newSecret();
    this.#links.set(digestOf(secret), this.#clock.now() + LINK_LIFETIME);
    return secret;
  }

  forgetLinks(): void {
    this.#links.clear();
  }

  /** Spends a link. Undefined if it is unknown, used or too old. */
  async signIn(link: string, name: string): Promise<Secrets | undefined> {
    const now = this.#clock.now();
    const endsAt = this.#links.get(digestOf(link)) ?? 0;
    this.#links.delete(digestOf(link));
    if (endsAt <= now) return undefined;
    const [cookie, key] = [newSecret(), newSecret()];
    const row = { id: randomBytes(3).toString("hex"), name, signedInAt: now, lastSeenAt: now, key: digestOf(key) };
    await this.#store.db.durably(() => this.#store.rows.put(signedIn, "", digestOf(cookie), row, now));
    return { cookie, key };
  }

  /** Enough for the page's code, which holds nothing of the person's. */
  knows(cookie: string): boolean {
    return this.#rowOf(cookie) !== undefined;
  }

  admits({ cookie, key }: Secrets): boolean {
    const [row, now] = [this.#rowOf(cookie), this.#clock.now()];
    if (row?.key !== digestOf(key)) return false;
    if (now - row.lastSeenAt > 10 * MINUTE)
      this.#store.rows.put(signedIn, "", digestOf(cookie), { ...row, lastSeenAt: now }, now);
    return true;
  }

  list(): Browser[] {
    const rows = this.#store.rows.entries(signedIn, "").filter(([, row]) => this.#isCurrent(row));
    return rows.map(([, { key, ...browser }]) => browser);
  }

  /** Without an id: every browser, and every link that is still unused. */
  async revoke(id: string | undefined): Promise<Browser[]> {
    const { db, rows } = this.#store;
    const chosen = rows.entries(signedIn, "").filter(([, row]) => id === undefined || row.id === id);
    if (id === undefined) this.forgetLinks();
    else if (chosen.length === 0) throw new Refusal(`There is no browser "${id}". \`tactful web list\` lists them.`);
    await db.durably(() => {
      for (const [digest] of chosen) rows.put(signedIn, "", digest, undefined, 0);
    });
    return chosen.map(([, { key, ...browser }]) => browser);
  }

  signOut(cookie: string): Promise<void> {
    return this.#store.db.durably(() => this.#store.rows.put(signedIn, "", digestOf(cookie), undefined, 0));
  }

  #rowOf(cookie: string): (Browser & { key: string }) | undefined {
    const row = this.#store.rows.get(signedIn, "", digestOf(cookie));
    return row && this.#isCurrent(row) ? row : undefined;
  }

  #isCurrent({ lastSeenAt }: Browser): boolean {
    return this.#clock.now() - lastSeenAt < SIGN_IN_LIFETIME;
  }
}
