import { basename } from "node:path";
import { HOUR, MINUTE, SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import { rank } from "../../core/finding.ts";
import type { InboxEntry } from "../../core/nudge.ts";
import type { Daemon } from "../daemon.ts";
import type { Face, Roster } from "./face.ts";

/** How long a nudge waits for a pause in the typing before the desktop gets it. */
const PATIENCE = 2 * MINUTE;
/** After this it is old news, and only stays in the inbox. */
const LONGEST_WAIT = HOUR;
/** A finding younger than this needs no second look. */
const FRESH_FOR = SECOND;

interface Waiting {
  entry: InboxEntry;
  since: number;
  desktopFailed?: boolean;
}

/**
 * Gives each interruption to one place: the focused editor, else the desktop, else the next editor to be focused.
 * Whoever delivers one first takes it off the waiting list, so no two can.
 */
export class Interrupter {
  readonly #daemon: Daemon;
  readonly #roster: Roster;
  readonly #changed: () => void;
  readonly #waiting = new Map<string, Waiting>();
  readonly #claimed = new WeakMap<Face, Waiting>();

  constructor(daemon: Daemon, roster: Roster, changed: () => void) {
    this.#daemon = daemon;
    this.#roster = roster;
    this.#changed = changed;
  }

  tell(entry: InboxEntry, interrupt: boolean): void {
    if (interrupt && this.isLoud(entry)) this.#wait({ entry, since: Date.now() });
    else this.#roster.editors(entry.project)[0]?.send({ type: "notify", text: `${entry.label}: ${entry.text}` });
  }

  digest(text: string): void {
    const editor = this.#roster.front();
    if (editor) editor.send({ type: "notify", text });
    else void this.#daemon.desktop.notify({ title: "Tactful", text, project: undefined });
  }

  /** Whether it may interrupt as things stand now: focus mode or a snooze may have begun since it passed the gates. */
  isLoud({ rule, priority, project, snoozedUntil }: InboxEntry): boolean {
    const { engine, settings } = this.#daemon;
    const { enabled, focused } = engine.status();
    const place = project ?? undefined;
    const source = engine.findRule(place, rule);
    const isOn = enabled && source !== undefined && engine.switches.isOn(source);
    const least = focused ? "critical" : settings.for(place).interrupt_priority;
    return isOn && snoozedUntil === undefined && rank(priority) >= Math.max(rank(least), rank("normal"));
  }

  hasOfferFor(face: Face): boolean {
    return this.#offersFor(face).length > 0;
  }

  /** The most urgent interruption that is still true, for an editor that is ready to show it. */
  async claim(face: Face): Promise<InboxEntry | undefined> {
    for (let [next] = this.#offersFor(face); next; [next] = this.#offersFor(face)) {
      const entry = await this.#take(next);
      if (!entry) continue;
      this.#claimed.set(face, next);
      return entry;
    }
    return undefined;
  }

  /** The person began to type while the claim was on its way. */
  giveBack(face: Face): void {
    const claimed = this.#claimed.get(face);
    if (claimed) this.#wait(claimed);
    this.#claimed.delete(face);
  }

  /** Sends to the desktop what no editor will show. Returns when to call it again. */
  route(now: number): number {
    const front = this.#roster.front();
    const inbox = new Set(this.#waiting.size > 0 ? this.#daemon.engine.inbox().map(slotOf) : []);
    let next = Infinity;
    for (const [slot, waiting] of this.#waiting) {
      const { entry, since, desktopFailed } = waiting;
      if (!inbox.has(slot) || now - since > LONGEST_WAIT) this.#waiting.delete(slot);
      else if (desktopFailed) continue;
      else if (front?.covers(entry.project) && now < since + PATIENCE) next = Math.min(next, since + PATIENCE);
      else this.#toDesktop(waiting).catch((error) => this.#daemon.log(`No interruption: ${messageOf(error)}`));
    }
    return next;
  }

  #wait(waiting: Waiting): void {
    this.#waiting.set(slotOf(waiting.entry), waiting);
    this.#changed();
  }

  #offersFor(face: Face): Waiting[] {
    if (this.#waiting.size === 0 || face !== this.#roster.front()) return [];
    return [...this.#waiting.values()]
      .filter(({ entry }) => face.covers(entry.project))
      .sort((a, b) => rank(b.entry.priority) - rank(a.entry.priority));
  }

  async #toDesktop(waiting: Waiting): Promise<void> {
    const entry = await this.#take(waiting);
    if (!entry) return;
    const { label, text, project } = entry;
    const title = project ? `${label} · ${basename(project)}` : label;
    const isShown = await this.#daemon.desktop.notify({ title, text, project: project ?? undefined });
    if (!isShown) this.#wait({ ...waiting, desktopFailed: true });
  }

  /** Takes it off the list, and gives its entry as it is now, unless that no longer calls for an interruption. */
  async #take({ entry, since }: Waiting): Promise<InboxEntry | undefined> {
    const { engine } = this.#daemon;
    const slot = slotOf(entry);
    const current = (): InboxEntry | undefined => engine.inbox().find((other) => slotOf(other) === slot);
    this.#waiting.delete(slot);
    this.#changed();
    let latest = current();
    if (latest && Date.now() - since >= FRESH_FOR) {
      const { id } = latest;
      const verified = await engine.actions.verify(id);
      // New evidence gives the entry a new id. The same id without a verdict means that the check failed.
      latest = verified ?? current();
      if (!verified && latest?.id === id) return undefined;
    }
    return latest && this.isLoud(latest) ? latest : undefined;
  }
}

function slotOf({ rule, project, conversation, key }: InboxEntry): string {
  return JSON.stringify([rule, project, conversation, key]);
}
