import type { AgentReply, AgentReport, Signal } from "../core/agent.ts";
import type { Conversation } from "../core/conversation.ts";
import type { GuardReply } from "../core/guard.ts";
import type { Answer } from "../core/wait.ts";
import type { Fields } from "./fields.ts";
import type { AdapterAddress } from "./link.ts";
import type { OutlineFormat } from "./outline.ts";
import type { TranscriptFormat } from "./transcriber.ts";

/** A coding agent: how to install into it, and how to read and answer its command hooks if it has any. */
export interface Host {
  name: string;
  title: string;
  command: string;
  /** Its own names for events, each with the kind that a rule names instead. */
  eventNames: Record<string, string>;
  /** Where it keeps the user's settings. */
  folder(env: NodeJS.ProcessEnv, home: string): string;
  /** What installing consists of. It reads and writes nothing of the host's. */
  plan(folder: string, address: AdapterAddress): Plan;
  /** What the person must still do after installing. */
  nextStep: string;
  /** Its settings that keep it from running what was installed. */
  blockers(surroundings: Surroundings): Blocker[];
  compaction: {
    /** What the person types. */
    command: string;
    /** About the size at which it compacts by itself, on stock settings. Not every host tells its window. */
    startsAt(window: number | undefined): number | undefined;
  };
  hooks?: HookDialect;
  remote?: Remote;
  transcript?: TranscriptFormat;
  /** The error that this turn has failed with, if any, for a host that tells no hook of it. */
  failureOf?(transcript: string, turn: string): string | undefined;
  /** The model's latest words, for a host whose transcript tells no more than that. */
  lastReply?(transcript: string): string | undefined;
}

/** Where the person would start the host. */
export interface Surroundings {
  /** The host's own. */
  folder: string;
  /** The project's root or, outside one, the working folder. */
  project: string;
  env: NodeJS.ProcessEnv;
  /** When the adapter last spoke, if it has since it was installed. */
  heardAt?: number | undefined;
}

export interface Blocker {
  setting: string;
  /** Absent for a variable of the environment. */
  file?: string;
  remedy: string;
}

export interface Plan {
  /** Contents by path. Each must hold `MARK`, which tells it from a file of the user's. */
  files: Record<string, string>;
  /** A folder that is Tactful's alone, and goes with all that the host has added to it. */
  ownFolder?: string;
  settings?: SettingsEdit;
}

/** One entry in a settings file that is the user's. Each function throws on text that it cannot parse. */
export interface SettingsEdit {
  path: string;
  purpose: string;
  /** What stands for a file that is missing or blank. */
  empty: string;
  parse(text: string): unknown;
  isIn(text: string): boolean;
  /** Where to insert what, so that all the other text stays as it is, except a `null` that it `replaces`. */
  insertion(text: string): { at: number; text: string; replaces?: string };
  /** For a file that has been rewritten since, so that the inserted text is no longer found. */
  remove(text: string): string;
}

export interface HookDialect {
  /** Undefined for an event that is of no interest. */
  read(payload: Fields): AgentReport | undefined;
  write(payload: Fields, signal: Signal, reply: AgentReply): string;
  outline: OutlineFormat;
  guard: {
    write(reply: GuardReply): string;
    /** Whether it would put a guard's question to the person. `pid` is the host's process. */
    canAsk(payload: Fields, pid: string | undefined): boolean;
    /** It takes a warning only with the call's result. */
    warnsAfterwards?: boolean;
  };
}

export type RemoteState = "idle" | "busy";

/** The way into an idle conversation, for a host with no adapter inside it that could ask. */
export interface Remote {
  /** Undefined unless this conversation runs where it can be reached. */
  stateOf(conversation: Reachable): Promise<RemoteState | undefined>;
  /** Hooks run in that server, with the environment of whichever terminal began it. This finds the right pane there. */
  findPane(conversation: Reachable, tmuxSocket: string): Promise<string | undefined>;
  /** Whether the server, too, tells of the request that a hook has reported. */
  carries(signal: Signal): boolean;
  watch(conversation: Reachable, listener: RequestListener): RequestWatch;
  /** Rejects unless the host took it. */
  send(conversation: Reachable, reply: AgentReply): Promise<void>;
  /** Resolves once that turn no longer runs. */
  interrupt(conversation: Reachable, turn: string): Promise<void>;
}

export type Reachable = Pick<Conversation, "session" | "transcript" | "cwd" | "turn">;

/** Follows what one agent or subagent asks the person, and closes by itself once nothing is open or expected. */
export interface RequestWatch {
  /** False if the server does not run that agent. */
  ready: Promise<boolean>;
  /** A hook has announced this request. */
  expect(signal: Signal): void;
  /** Rejects, with the reason, unless the host took it. */
  answer(request: string, answer: Answer): Promise<void>;
  close(): void;
}

export interface RequestListener {
  subagent: string | undefined;
  /** The requests that are open as far as Tactful knows. */
  known: string[];
  tell(signal: Signal, turn?: string): void;
  closed(): void;
}
