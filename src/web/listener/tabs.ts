import type { WebSocket } from "ws";
import { titleOf } from "../../channels/wording.ts";
import type { Channel } from "../../core/channel.ts";
import { isWithin, MINUTE } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import { installedBuild } from "../../system/build.ts";
import type { ListenerOptions } from "../backend.ts";
import type { Secrets } from "../browsers.ts";
import { type FromPage, HEARTBEAT, pathOfAlert, type ToPage } from "../protocol.ts";

interface Tab {
  socket: WebSocket;
  secrets: Secrets;
  /** The JSON of each part of the view, as it was last sent. */
  shown: Map<string, string>;
  /** The person's latest input, while the tab is in front. */
  inputAt?: number;
}

/** A burst of changes makes one view. */
const GATHER_FOR = 20;
/** A tab that is merely open says nothing of where the person is. */
const LOOKS_AFTER_INPUT = MINUTE;
/** A sleeping phone reads nothing. Past this it is let go, and it connects again when it wakes. */
const LARGEST_BACKLOG = 8 * 1024 * 1024;

/** Keeps the open tabs in step with the daemon. */
export class Tabs {
  /** While the person is in a tab, it takes the desktop's place. */
  readonly channel: Channel = {
    name: "the web page",
    rung: "desk",
    takes: () => this.#inFront().length > 0,
    send: async (alert) => {
      const tabs = this.#inFront();
      if (tabs.length === 0) throw new Error("you have left it");
      for (const tab of tabs) this.#send(tab, { type: "alert", title: titleOf(alert), path: pathOfAlert(alert) });
      return "shown";
    },
  };
  readonly #tabs = new Set<Tab>();
  readonly #options: ListenerOptions;
  readonly #build = String(installedBuild());
  readonly #unwatch: () => void;
  readonly #heartbeat = setInterval(() => this.#refresh(), HEARTBEAT);
  #isStale = false;
  #isRefreshing = false;

  constructor(options: ListenerOptions) {
    this.#options = options;
    this.#unwatch = options.backend.watch(() => this.#refresh());
  }

  open(socket: WebSocket, secrets: Secrets): void {
    const tab: Tab = { socket, secrets, shown: new Map() };
    this.#tabs.add(tab);
    socket.on("error", () => socket.terminate());
    socket.on("close", () => this.#tabs.delete(tab));
    socket.on("message", (data) => {
      const isInput = String(data) === ("input" satisfies FromPage);
      tab.inputAt = isInput ? Date.now() : undefined;
      if (isInput) this.#options.backend.noteInput();
    });
    this.#refresh();
  }

  expel(): void {
    for (const { socket, secrets } of this.#tabs) if (!this.#options.browsers.admits(secrets)) socket.terminate();
  }

  close(): void {
    this.#unwatch();
    clearInterval(this.#heartbeat);
    for (const { socket } of this.#tabs) socket.terminate();
    this.#tabs.clear();
  }

  #inFront(): Tab[] {
    return [...this.#tabs].filter(({ inputAt }) => isWithin(inputAt, LOOKS_AFTER_INPUT, Date.now()));
  }

  #refresh(): void {
    this.#isStale = true;
    if (!this.#isRefreshing && this.#tabs.size > 0) this.#showAfter(GATHER_FOR);
  }

  #showAfter(pause: number): void {
    this.#isRefreshing = true;
    setTimeout(async () => {
      const start = performance.now();
      this.#isStale = false;
      await this.#show().catch((error) => this.#options.backend.log(`The page was not refreshed: ${messageOf(error)}`));
      this.#isRefreshing = false;
      // However busy the agents are, their hooks keep most of the daemon's time.
      if (this.#isStale) this.#showAfter(Math.max(GATHER_FOR, 2 * (performance.now() - start)));
    }, pause);
  }

  async #show(): Promise<void> {
    if (this.#tabs.size === 0) return;
    this.expel();
    const view = Object.entries(await this.#options.backend.view());
    const parts = view.map(([name, value = null]) => ({ name, value, json: JSON.stringify(value) }));
    for (const tab of this.#tabs) {
      const changed = parts.filter(({ name, json }) => tab.shown.get(name) !== json);
      for (const { name, json } of changed) tab.shown.set(name, json);
      const values = Object.fromEntries(changed.map(({ name, value }) => [name, value]));
      this.#send(tab, { type: "view", parts: values, build: this.#build });
    }
  }

  #send({ socket }: Tab, message: ToPage): void {
    if (socket.bufferedAmount > LARGEST_BACKLOG) socket.terminate();
    else socket.send(JSON.stringify(message));
  }
}
