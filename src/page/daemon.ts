import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../core/errors.ts";
import type { Api } from "../daemon/api.ts";
import type { PageView } from "../daemon/page.ts";
import {
  type CALLS,
  type FromPage,
  HEARTBEAT,
  KEY_HEADER,
  KEY_ITEM,
  SOCKET_PROTOCOL,
  type ToPage,
} from "../web/protocol.ts";
import { Shared, say } from "./state.ts";

export type View = PageView;
export type Agent = View["agents"][number];
type Name = (typeof CALLS)[number];
export type OutputOf<Called extends Name> = Api[Called]["output"];
type Project = string | null | undefined;

const RETRY_AFTER = 1000;
const REPORT_INPUT_EVERY = 5000;
/** What a screen asks for is asked again no more often than this. */
const ASK_EVERY = 150;

/** It stays while the daemon is lost. */
export const view = new Shared<View | undefined>(undefined);
export const connection = new Shared<"connecting" | "open" | "lost">("connecting");

const key = (): string => localStorage.getItem(KEY_ITEM) ?? "";

async function post(path: string, body: object): Promise<unknown> {
  const request = { method: "POST", headers: { [KEY_HEADER]: key() }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => undefined);
  if (response?.status === 401) location.replace("/sign-in");
  const reply = await response?.json().catch(() => undefined);
  if (!reply) throw new Error("Tactful did not answer. Look whether it was done before you try again.");
  if ("error" in reply) throw new Error(reply.error);
  return reply.result;
}

export function call<Called extends Name>(
  name: Called,
  input: Api[Called]["input"],
  project?: Project,
): Promise<OutputOf<Called>> {
  return post(`/api/${name}`, { input, project: project ?? undefined }) as Promise<OutputOf<Called>>;
}

export async function signOut(): Promise<void> {
  await post("/sign-out", {});
  localStorage.clear();
  location.replace("/sign-in");
}

/** The answer to a call that only reads, kept up to date. */
export function useCall<Called extends Name>(
  name: Called,
  input: Api[Called]["input"],
  project?: Project,
): { result?: OutputOf<Called>; error?: string } {
  const asked = JSON.stringify([name, input, project]);
  const [answer, setAnswer] = useState<{ asked?: string; result?: OutputOf<Called>; error?: string }>({});
  useEffect(() => {
    let [isStale, isAsking, isWanted] = [false, false, true];
    const ask = async (): Promise<void> => {
      isStale = true;
      if (isAsking) return;
      for (isAsking = true; isStale && isWanted; await new Promise((resolve) => setTimeout(resolve, ASK_EVERY))) {
        isStale = false;
        const next = await call(name, input, project).then(
          (result) => ({ result }),
          (error) => ({ error: messageOf(error) }),
        );
        if (isWanted) setAnswer((last) => ({ ...(last.asked === asked && { result: last.result }), asked, ...next }));
      }
      isAsking = false;
    };
    void ask();
    const unfollow = view.follow(ask);
    return () => {
      isWanted = false;
      unfollow();
    };
  }, [asked]);
  return answer.asked === asked ? answer : {};
}

let socket: WebSocket | undefined;
let build: string | undefined;
let inputReportedAt = 0;

function connect(): void {
  const own = new WebSocket(`${location.origin.replace("http", "ws")}/view`, [SOCKET_PROTOCOL, key() || "none"]);
  let silence: number | undefined;
  const lose = (): void => {
    clearTimeout(silence);
    own.onclose = own.onmessage = null;
    own.close();
    connection.set("lost");
    // A socket does not say why it was refused. A call does, and leaves the page if this browser is signed out.
    call("ping", {}).catch(() => {});
    setTimeout(connect, RETRY_AFTER);
  };
  const expectWord = (): void => {
    clearTimeout(silence);
    silence = window.setTimeout(lose, 2.5 * HEARTBEAT);
  };
  own.onclose = lose;
  own.onmessage = ({ data }) => {
    expectWord();
    receive(JSON.parse(data));
  };
  expectWord();
  socket = own;
  inputReportedAt = 0;
}

function receive(message: ToPage<View>): void {
  if (message.type === "alert") say({ text: message.title, path: message.path });
  else if (build !== undefined && build !== message.build) location.reload();
  else {
    build = message.build;
    connection.set("open");
    view.set({ ...view.value, ...message.parts } as View);
  }
}

function report(message: FromPage): void {
  const isRepeat = message === "input" && Date.now() - inputReportedAt < REPORT_INPUT_EVERY;
  if (isRepeat || socket?.readyState !== WebSocket.OPEN) return;
  inputReportedAt = message === "input" ? Date.now() : 0;
  socket.send(message);
}

export function followDaemon(): void {
  connect();
  for (const kind of ["keydown", "pointerdown", "wheel"]) {
    addEventListener(kind, () => (kind !== "wheel" || document.hasFocus()) && report("input"), { passive: true });
  }
  addEventListener("blur", () => report("left"));
  document.addEventListener("visibilitychange", () => document.hidden && report("left"));
}
