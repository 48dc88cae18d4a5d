import type { AlertHead, Channel } from "../core/channel.ts";
import type { Clock } from "../core/clock.ts";
import { messageOf, Refusal } from "../core/errors.ts";
import { type SettingsSource, valuesOf } from "../core/settings.ts";
import { defineTable } from "../core/table.ts";
import type { Store } from "../store/index.ts";
import { loadBundle } from "../system/self.ts";
import type { Backend, Listener } from "./backend.ts";
import { type Browser, Browsers, LINK_LIFETIME } from "./browsers.ts";
import { pathOfAlert } from "./protocol.ts";
import { webSettings } from "./settings.ts";

interface Wish {
  isOn: boolean;
  /** Kept, so that bookmarks and open tabs outlast a restart. */
  port: number;
  /** Where the person has asked for the page, the latest first. It shows these even while nothing runs there. */
  projects: string[];
}

export interface Invitation {
  /** At the public address, if there is one. */
  url: string;
  /** A second link, for this machine, if `url` is at the public address. */
  localUrl?: string;
  expiresAt: number;
}

const MOST_PROJECTS = 10;

const wishes = defineTable<Wish>("web.listener");

/** The switch of the page's listener. The listener is a bundle of its own, and is not read until it is wanted. */
export class Web {
  readonly browsers: Browsers;
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #settings: SettingsSource;
  #backend: Backend | undefined;
  #listener: Listener | undefined;
  #switching: Promise<unknown> = Promise.resolve();

  constructor({ store, clock, settings }: { store: Store; clock: Clock; settings: SettingsSource }) {
    this.#store = store;
    this.#clock = clock;
    this.#settings = settings;
    this.browsers = new Browsers(store, clock);
  }

  get wish(): Wish {
    return this.#store.rows.get(wishes, "", "") ?? { isOn: false, port: 0, projects: [] };
  }

  get channel(): Channel | undefined {
    return this.#listener?.channel;
  }

  /** Only an address that a phone can reach is worth a link. */
  linkTo(alert: AlertHead): string | undefined {
    const origin = this.#listener && this.#publicOrigin();
    return origin && origin + pathOfAlert(alert);
  }

  connect(backend: Backend): void {
    this.#backend = backend;
  }

  /** Listens again where it did before the daemon stopped. */
  resume(): Promise<unknown> {
    return this.#inTurn(async () => this.wish.isOn && this.#listen(this.#configured().port ?? this.wish.port));
  }

  start(project: string | undefined): Promise<Invitation> {
    return this.#inTurn(async () => {
      const { port: fixed } = this.#configured();
      const { port } = await (fixed ? this.#listen(fixed) : this.#listen(this.wish.port).catch(() => this.#listen(0)));
      const projects = [...new Set([project ?? [], this.wish.projects].flat())].slice(0, MOST_PROJECTS);
      await this.#save({ isOn: true, port, projects });
      const linkAt = (origin: string): string => `${origin}/sign-in#${this.browsers.invite()}`;
      const [local, origin] = [linkAt(`http://127.0.0.1:${port}`), this.#publicOrigin()];
      const links = origin ? { url: linkAt(origin), localUrl: local } : { url: local };
      return { ...links, expiresAt: this.#clock.now() + LINK_LIFETIME };
    });
  }

  /** Resolves with whether it was on. */
  stop(): Promise<boolean> {
    return this.#inTurn(async () => {
      const { wish } = this;
      this.browsers.forgetLinks();
      await this.#hangUp();
      await this.#save({ ...wish, isOn: false });
      return wish.isOn;
    });
  }

  async revoke(id: string | undefined): Promise<Browser[]> {
    const revoked = await this.browsers.revoke(id);
    this.#listener?.expel();
    return revoked;
  }

  close(): Promise<void> {
    return this.#inTurn(() => this.#hangUp());
  }

  async #listen(port: number): Promise<Listener> {
    if (this.#listener?.port === port) return this.#listener;
    const [backend, { browsers }] = [this.#backend, this];
    if (!backend) throw new Error("The page has no daemon to show.");
    const { listen } = loadBundle<typeof import("./listener/index.ts")>("listener");
    const opened = await listen({ port, backend, browsers, publicOrigin: () => this.#publicOrigin() }).catch(
      (error) => {
        const cause = error.code === "EADDRINUSE" ? "another program has it" : messageOf(error);
        throw new Refusal(`The page cannot listen on port ${port}: ${cause}.`);
      },
    );
    await this.#hangUp();
    this.#listener = opened;
    return opened;
  }

  async #hangUp(): Promise<void> {
    await this.#listener?.close();
    this.#listener = undefined;
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#switching.then(work);
    this.#switching = done.catch(() => {});
    return done;
  }

  #save(wish: Wish): Promise<void> {
    return this.#store.db.durably(() => this.#store.rows.put(wishes, "", "", wish, 0));
  }

  #configured(): { port?: number; url?: string } {
    return valuesOf(webSettings, this.#settings(undefined));
  }

  #publicOrigin(): string | undefined {
    const { url } = this.#configured();
    return url && new URL(url).origin;
  }
}
