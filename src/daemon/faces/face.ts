import type { Writable } from "node:stream";
import type { z } from "zod";
import type { Caller } from "../../core/caller.ts";
import { Stopped } from "../../core/errors.ts";
import type { answer, FaceMessage, Profile, Question } from "./protocol.ts";
import type { View } from "./view.ts";

/** A suspended editor reads nothing. Past this it is let go, and it connects again when it resumes. */
const LARGEST_BACKLOG = 16 * 1024 * 1024;

/** One open editor or panel. */
export class Face {
  readonly id: string;
  readonly kind: "editor" | "panel";
  /** One that an agent opened only shows what there is. */
  readonly caller: Caller;
  profile: Profile;
  /** The project of its working folder. */
  home: string | undefined;
  projects: string[] = [];
  focused = false;
  activeAt = 0;
  /** Set while it shows a panel. */
  panel: { project: string | undefined } | undefined;
  readonly #stream: Writable;
  readonly #unanswered = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #calls = 0;
  #shown = "";

  constructor({ id, kind, caller, profile }: Pick<Face, "id" | "kind" | "caller" | "profile">, stream: Writable) {
    this.id = id;
    this.kind = kind;
    this.caller = caller;
    this.profile = profile;
    this.#stream = stream;
  }

  /** What belongs to no project concerns every face, and a terminal panel shows everything. */
  covers(project: string | null | undefined): boolean {
    return !project || this.kind === "panel" || this.projects.includes(project);
  }

  send(message: FaceMessage): void {
    if (this.#stream.writableLength > LARGEST_BACKLOG) this.#stream.destroy();
    else if (this.#stream.writable) this.#stream.write(`${JSON.stringify(message)}\n`);
  }

  show(view: View): void {
    const shown = JSON.stringify(view);
    if (shown !== this.#shown) this.send({ type: "view", view });
    this.#shown = shown;
  }

  /** Rejects with `Stopped` if the editor is too busy to answer in time, or leaves. */
  ask(question: Question, milliseconds: number): { call: number; answer: Promise<unknown> } {
    const call = ++this.#calls;
    const answer = new Promise((resolve, reject) => this.#unanswered.set(call, { resolve, reject }));
    const giveUp = (): void => this.#unanswered.get(call)?.reject(new Stopped("the editor is busy or suspended"));
    const timer = setTimeout(giveUp, milliseconds);
    this.send({ ...question, call, expires: Date.now() + milliseconds });
    return {
      call,
      answer: answer.finally(() => {
        clearTimeout(timer);
        this.#unanswered.delete(call);
      }),
    };
  }

  answered({ call, value, error }: z.output<typeof answer>): void {
    const waiting = this.#unanswered.get(call);
    if (error === undefined) waiting?.resolve(value);
    else waiting?.reject(new Error(error));
  }

  close(): void {
    for (const { reject } of this.#unanswered.values()) reject(new Stopped("the editor has gone"));
    this.#stream.end();
  }
}

/** The open faces, by id. */
export class Roster extends Map<string, Face> {
  /** The editors that are at work on a project, the most recently used first. */
  editors(project?: string | null): Face[] {
    return [...this.values()]
      .filter((face) => face.kind === "editor" && !face.profile.dormant && face.covers(project))
      .sort((a, b) => b.activeAt - a.activeAt);
  }

  /** The editor that the person is in. Not every terminal reports lost focus, so only the last one used can be it. */
  front(): Face | undefined {
    const [latest] = this.editors();
    return latest?.focused ? latest : undefined;
  }
}
