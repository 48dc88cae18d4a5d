import { dirname } from "node:path";
import { causedBy } from "../../core/caller.ts";
import { SECOND } from "../../core/duration.ts";
import { messageOf } from "../../core/errors.ts";
import type { EventDraft } from "../../core/event.ts";
import type { Bulletin } from "../../engine/bulletins.ts";
import { findProject, realPath } from "../../system/projects.ts";
import type { Daemon } from "../daemon.ts";
import { LEVELS } from "../settings-book.ts";
import { UnsavedNews } from "../storage.ts";
import { Editors } from "./editors.ts";
import type { Face, Roster } from "./face.ts";
import { LuaRules } from "./lua-rules.ts";
import type { Update } from "./protocol.ts";
import { viewFor } from "./view.ts";

/** A burst of changes makes one view. */
const GATHER_FOR = 25;
/** Some things change with time alone, such as the state of an agent that has gone silent. */
const LONGEST_QUIET = 30 * SECOND;

/** Keeps the open editors and panels in step with the engine. */
export class Faces {
  readonly roster: Roster;
  readonly editors: Editors;
  readonly lua: LuaRules;
  readonly #daemon: Daemon;
  readonly #unsaved: UnsavedNews;
  readonly #attachments = new WeakMap<Face, (() => void)[]>();
  readonly #complaints = new WeakMap<Face, string[]>();
  readonly #unsubscribe: () => void;
  #refresh: { at: number; timer: NodeJS.Timeout } | undefined;
  #refreshing = Promise.resolve();
  #closed = false;

  constructor(daemon: Daemon) {
    const changed = (): void => this.refresh();
    this.#daemon = daemon;
    this.roster = daemon.roster;
    this.editors = new Editors(daemon);
    this.lua = new LuaRules(daemon, this.roster, this.editors, changed);
    this.#unsaved = new UnsavedNews(daemon, (text) => this.editors.say(text));
    daemon.store.db.onLoss((error) => this.#unsaved.writeFailed(error));
    this.#unsubscribe = daemon.engine.subscribe((bulletin) => {
      this.#take(bulletin);
      if (this.roster.size > 0 && (bulletin.type === "changed" || bulletin.type === "decision")) changed();
    });
  }

  join(face: Face): void {
    const earlier = this.roster.get(face.id);
    if (earlier) this.leave(earlier);
    this.roster.set(face.id, face);
  }

  leave(face: Face): void {
    if (this.roster.get(face.id) !== face) return;
    this.roster.delete(face.id);
    face.close();
    this.#attach(face, []);
    this.#daemon.settings.set(face.id, undefined);
    this.lua.retract(face);
    this.editors.settle(face, false);
    this.#daemon.engine.ladder.lookAgain();
    this.#refreshAt(Date.now());
  }

  /** Resolves once the writes and events in it are on disk. */
  async update(face: Face, { profile, presence, panel, writes, events }: Update): Promise<void> {
    const front = this.roster.front();
    if (profile) face.profile = face.caller.is === "person" ? profile : { ...profile, rules: [], dormant: true };
    if (presence) {
      face.focused = presence.focused;
      if (presence.focused) face.activeAt = Date.now() - presence.stillFor;
      if (face.caller.is === "person") this.#daemon.channels.whereabouts.noteInput(face.activeAt);
    }
    if (panel !== undefined) face.panel = panel ? { project: this.projectOf(face, panel) } : undefined;
    if (profile) await this.#adopt(face);
    if (front !== this.roster.front()) this.#daemon.engine.ladder.lookAgain();
    if (profile || presence || panel !== undefined) this.#refreshAt(Date.now());

    const drafts: EventDraft[] = [
      ...writes.map(({ path, source }) => {
        const real = realPath(path);
        return { kind: "file.written", project: this.projectOf(face, dirname(real)), data: { path: real, source } };
      }),
      ...events.map((event) => ({
        kind: `editor.${event.name}`,
        project: (event.path && this.projectOf(face, event.path)) ?? face.home,
        data: { ...event, editor: face.id },
      })),
    ];
    const { engine } = this.#daemon;
    // Its turn may have changed since the face opened.
    const id = face.caller.is === "agent" ? face.caller.conversation?.id : undefined;
    const caller = id === undefined ? face.caller : { ...face.caller, conversation: engine.agents.get(id) };
    await Promise.all(drafts.map((draft) => engine.emit({ ...causedBy(caller, draft.project), ...draft })));
  }

  refresh(): void {
    this.#refreshAt(Date.now() + GATHER_FOR);
  }

  projectOf({ profile: { markers } }: Face, path: string): string | undefined {
    return markers ? findProject(path, markers) : this.#daemon.machine.projectOf(path);
  }

  close(): void {
    this.#closed = true;
    this.#unsubscribe();
    clearTimeout(this.#refresh?.timer);
    for (const face of this.roster.values()) this.leave(face);
  }

  #take(bulletin: Bulletin): void {
    if (bulletin.type === "digest") this.editors.say(bulletin.text);
    else if (bulletin.type === "unsaved") this.#unsaved.ring(bulletin.entry);
    else if (bulletin.type === "decision") this.lua.decided(bulletin.decision);
    else if (bulletin.type === "nudge" && !bulletin.interrupt && !this.lua.owns(bulletin.entry))
      this.editors.mention(bulletin.entry);
  }

  /** Its settings and rules are in force before its projects' timers run. */
  async #adopt(face: Face): Promise<void> {
    const { environments } = this.#daemon;
    const { cwd, folders, env, dormant } = face.profile;
    face.home = this.projectOf(face, cwd);
    face.projects = [...new Set([cwd, ...folders].flatMap((folder) => this.projectOf(face, folder) ?? []))];
    const places = [...new Set([face.home, ...face.projects])];
    if (face.caller.is === "person") for (const project of places) environments.note(project, env);
    await Promise.all(places.map((project) => this.#daemon.folders.prepare(project)));
    if (this.roster.get(face.id) !== face) return;

    if (face.kind === "editor") {
      const complaints = [...this.#overlay(face), ...this.lua.publish(face)];
      const known = this.#complaints.get(face) ?? [];
      for (const text of complaints) if (!known.includes(text)) face.send({ type: "notify", text });
      this.#complaints.set(face, [...new Set([...known, ...complaints])]);
    }
    this.#attach(face, dormant ? [] : face.projects);
  }

  /** Returns what is wrong with the editor's options. A mistyped rule name does not cost it the others. */
  #overlay({ id, profile, projects, home }: Face): string[] {
    const { settings, engine } = this.#daemon;
    settings.set(id, undefined);
    if (profile.settings === undefined || profile.dormant) return [];
    try {
      const values = settings.format.check(profile.settings, { restricted: true });
      settings.set(id, { values, projects, level: LEVELS.editor });
      const ruleNames = [home, ...projects].flatMap((project) => engine.ruleNames(project));
      settings.format.check(values, { ruleNames: [...ruleNames, ...profile.rules.map(({ fields }) => fields.name)] });
      return [];
    } catch (error) {
      return [`setup(): ${messageOf(error)}`];
    }
  }

  #attach(face: Face, projects: string[]): void {
    const before = this.#attachments.get(face) ?? [];
    this.#attachments.set(
      face,
      projects.map((project) => this.#daemon.engine.attach(project)),
    );
    for (const detach of before) detach();
  }

  #refreshAt(at: number): void {
    if (this.#closed || at >= (this.#refresh?.at ?? Infinity)) return;
    clearTimeout(this.#refresh?.timer);
    const timer = setTimeout(
      () => {
        this.#refresh = undefined;
        this.#refreshing = this.#refreshing
          .then(() => this.#showAll())
          .catch((error) => this.#daemon.log(`The faces were not refreshed: ${messageOf(error)}`));
      },
      Math.max(0, at - Date.now()),
    );
    this.#refresh = { at, timer };
  }

  async #showAll(): Promise<void> {
    if (this.#closed) return;
    const now = Date.now();
    if (this.roster.size === 0) return;
    const entries = this.#daemon.engine.inbox().filter((entry) => !this.lua.isUnworded(entry));
    this.#refreshAt(entries.reduce((at, { snoozedUntil = at }) => Math.min(at, snoozedUntil), now + LONGEST_QUIET));
    const front = this.roster.front();
    for (const face of this.roster.values()) {
      // The first view tells a face that its rules and settings are in force.
      if (!this.#attachments.has(face)) continue;
      const inbox = entries.filter(({ project }) => face.covers(project));
      const offered = this.editors.offerFor(face) !== undefined;
      face.show(await viewFor(this.#daemon, face, { inbox, offered, front: face === front }));
    }
  }
}
