import type { Channel } from "../core/channel.ts";
import type { Browsers } from "./browsers.ts";

/** All of the daemon that the listener can reach. */
export interface Backend {
  /** Runs a command as the person. */
  call(name: string, project: string | undefined, input: unknown): Promise<unknown>;
  view(): Promise<object>;
  /** Calls back whenever something that the page shows may be different. Returns the way to stop. */
  watch(changed: () => void): () => void;
  noteInput(): void;
  log(message: string): void;
}

export interface ListenerOptions {
  /** 0 for any free one. */
  port: number;
  backend: Backend;
  browsers: Browsers;
  publicOrigin(): string | undefined;
}

export interface Listener {
  port: number;
  channel: Channel;
  /** Closes the tabs of browsers that are no longer signed in. */
  expel(): void;
  close(): Promise<void>;
}
