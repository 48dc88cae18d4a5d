import type { Presence } from "../../core/channel.ts";
import { MINUTE, SECOND } from "../../core/duration.ts";
import type { InboxEntry } from "../../core/nudge.ts";
import { defineTable } from "../../core/table.ts";
import type { Digest } from "../../engine/bulletins.ts";
import { execIn, type Surroundings } from "../surroundings.ts";
import { readScreen, type Screen } from "./screen.ts";
import { type TmuxClient, tmuxClients } from "./tmux.ts";

/** People turn to something else soon after a prompt. */
const LOOKS_AFTER_PROMPT = 10 * SECOND;
/** A key in the pane that is still in front leaves time to read. */
const LOOKS_AFTER_KEY = MINUTE;
/** Input this recent outweighs a locked screen: it came over SSH, or from another device. */
const OUTWEIGHS_LOCK = 15 * SECOND;

const declared = defineTable<{ since: number; until?: number }>("channels.away");

/** Where the person is. Only input counts, and it is forgotten at a restart: in doubt, they are away. */
export class Whereabouts {
  readonly #around: Surroundings;
  #lastSignAt = 0;
  #lastPrompt: { conversation: string | undefined; at: number } | undefined;

  constructor(around: Surroundings) {
    this.#around = around;
  }

  /** The person pressed a key in one of Tactful's faces at this time. */
  noteInput(at: number): void {
    const { settings, engine } = this.#around;
    const isReturn = at - this.#lastSignAt >= settings(undefined).away_after;
    this.#lastSignAt = Math.max(this.#lastSignAt, at);
    if (isReturn) engine().ladder.lookAgain();
  }

  notePrompt(conversation: string | undefined, at: number): void {
    this.#lastPrompt = { conversation, at };
    this.noteInput(at);
  }

  /** What the person said with `tactful away`, while it holds. */
  get away(): { since: number; until?: number } | undefined {
    const said = this.#around.store.rows.get(declared, "", "");
    return (said?.until ?? Infinity) > this.#around.clock.now() ? said : undefined;
  }

  /** Without a length, until `back`. Resolves with the time at which it ends. */
  leave(milliseconds?: number): Promise<number | undefined> {
    const { store, clock, engine } = this.#around;
    return store.db.durably(() => {
      const until = milliseconds === undefined ? undefined : clock.now() + milliseconds;
      store.rows.put(declared, "", "", { since: this.away?.since ?? clock.now(), until }, 0);
      engine().ladder.lookAgain();
      return until;
    });
  }

  comeBack(): Promise<Digest> {
    const { store, clock, engine } = this.#around;
    return store.db.durably(() => {
      const since = this.away?.since ?? Infinity;
      store.rows.put(declared, "", "", undefined, 0);
      this.noteInput(clock.now());
      engine().ladder.lookAgain();
      return engine().ladder.digestSince(since);
    });
  }

  /** The rest of the desk is worth asking about only if there is somewhere to push to. */
  async presenceFor(entries: InboxEntry[], canPush: boolean): Promise<Presence[]> {
    const { engine, clock, settings, session, platform, isInEditor } = this.#around;
    if (this.away) return entries.map(() => ({ lastSignAt: this.#lastSignAt, gone: true }));

    const exec = execIn(this.#around);
    const concerned = new Set(entries.map(({ conversation }) => conversation));
    const panes = new Map(
      engine()
        .agents.list()
        .map(({ id, tmux }) => [id, tmux]),
    );
    const sockets = new Set(
      [...panes].flatMap(([id, tmux]) => (tmux && (canPush || concerned.has(id)) ? tmux.socket : [])),
    );
    const [screen, ...servers] = await Promise.all([
      canPush ? readScreen(exec, session(), platform) : ({} as Screen),
      ...[...sockets].map(async (socket) => [socket, await tmuxClients(exec, socket)] as const),
    ]);
    const clients = new Map(servers);
    const now = clock.now();
    const lastKeyAt = Math.max(this.#lastSignAt, ...[...clients.values()].flat().map((client) => client.lastKeyAt));
    const gone = screen.isLocked && now - lastKeyAt > OUTWEIGHS_LOCK;
    const lastSignAt = Math.max(lastKeyAt, gone ? 0 : now - (screen.idleFor ?? now));
    return entries.map(({ conversation, project }) => {
      if (gone) return { lastSignAt, gone };
      const tmux = panes.get(conversation ?? "");
      const longest = settings(project ?? undefined).away_after;
      const lookingUntil = this.#lookingUntil(conversation, tmux?.pane, clients.get(tmux?.socket ?? "") ?? [], longest);
      return { lastSignAt, lookingUntil, inEditor: isInEditor(project) };
    });
  }

  #lookingUntil(
    conversation: string | undefined,
    pane: string | undefined,
    clients: TmuxClient[],
    longest: number,
  ): number {
    if (conversation === undefined) return 0;
    if (clients.length > 0) {
      const watching = clients.filter((client) => client.pane === pane && client.isFocused);
      // tmux rounds the time down to the second.
      return Math.max(0, ...watching.map(({ lastKeyAt }) => lastKeyAt + SECOND + Math.min(LOOKS_AFTER_KEY, longest)));
    }
    const prompt = this.#lastPrompt;
    const isLatestInput = prompt?.conversation === conversation && prompt.at >= this.#lastSignAt;
    return isLatestInput ? prompt.at + Math.min(LOOKS_AFTER_PROMPT, longest) : 0;
  }
}
