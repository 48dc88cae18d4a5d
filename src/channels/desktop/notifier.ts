import type { Surroundings } from "../surroundings.ts";

export interface Note {
  title: string;
  text: string;
  project?: string;
  /** What a click does, where the system reports one. */
  onClick?(): void;
}

export interface Posting {
  /** The system has said that it is on the screen. */
  isShown: boolean;
  close?(): Promise<unknown>;
}

/** One system's way to put a note on the screen. */
export interface Notifier {
  /** What it needs on the `PATH`. */
  program?: string;
  /** What `doctor` should add. */
  caveat?: string;
  /** Rejects, with the cause, if nothing can have been shown. */
  post(note: Note, around: Surroundings): Promise<Posting>;
}

export const LONGEST_POST = 10_000;
