import { nameOf } from "../core/conversation.ts";
import { DAY } from "../core/duration.ts";
import { messageOf } from "../core/errors.ts";
import { type Api, answerCall } from "./api.ts";
import type { Daemon } from "./daemon.ts";
import { type View, viewFor } from "./faces/view.ts";

const ENDED_STAY = 3 * DAY;
const MOST_ENDED = 20;

/** The terminal panel's view, with the projects that it covers and the agents that have ended lately. */
export interface PageView extends View {
  projects: string[];
  ended: { id: string; name: string; project?: string; lastSeenAt: number }[];
}

async function viewOf(daemon: Daemon): Promise<PageView> {
  const { engine, machine, store, web } = daemon;
  const inbox = engine.inbox();
  const ended = store.conversations.endedSince(Date.now() - ENDED_STAY, MOST_ENDED).map((conversation) => {
    const { id, project, lastSeenAt } = conversation;
    return { id, name: nameOf(conversation), project, lastSeenAt };
  });
  const concerned = [...inbox, ...ended].flatMap(({ project }) => project ?? []);
  const projects = [...new Set([...web.wish.projects, ...engine.status().projects, ...concerned])].filter((project) =>
    machine.exists(project),
  );
  const viewpoint = { kind: "panel", home: undefined, projects, panel: undefined } as const;
  return { ...(await viewFor(daemon, viewpoint, { inbox, front: false, offered: false })), projects, ended };
}

async function callFor(daemon: Daemon, name: string, cwd: string | undefined, input: unknown): Promise<unknown> {
  if (name !== "act") return answerCall(daemon, name, { cwd, input }, undefined);
  const request = { ...Object(input), from: "the web page" };
  const result = (await answerCall(daemon, name, { cwd, input: request }, undefined)) as Api["act"]["output"];
  // A browser runs no step. The entry stays, for a terminal to take up.
  if (!("done" in result)) await daemon.engine.actions.finish(request.id, false);
  return result;
}

/** Gives the web page its way to the daemon, and serves it again if it was on. Returns the way to stop. */
export function mountPage(daemon: Daemon): () => Promise<void> {
  const { web, engine, channels, log } = daemon;
  web.connect({
    call: (name, project, input) => callFor(daemon, name, project, input),
    view: () => viewOf(daemon),
    watch: (changed) => engine.subscribe(changed),
    noteInput: () => channels.whereabouts.noteInput(Date.now()),
    log,
  });
  if (web.wish.isOn) {
    Promise.resolve(daemon.folders.prepare(undefined))
      .then(() => web.resume())
      .then(
        () => engine.reportProblem("web", undefined),
        (error) => engine.reportProblem("web", `${messageOf(error)} Run \`tactful web\` again.`),
      );
  }
  return () => web.close();
}
