import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import type { GuardReply, GuardRequest } from "../../core/guard.ts";
import type { AdapterAddress } from "../link.ts";
import { nodeTransport } from "../node-link.ts";
import { isUnguarded } from "./files.ts";
import { type AdapterGuardRequest, GUARD_PATIENCE_MS, GUARD_TIMEOUT_S, isUnattended } from "./protocol.ts";

const START_WAIT_MS = 600;

export type AskGuards = (request: GuardRequest & { cwd: string; canAsk: boolean }) => Promise<GuardReply>;

/** The guards, for a host that runs its plugins on Node or Bun. It never rejects. */
export function guardsAt(address: AdapterAddress): AskGuards {
  const { post, start } = nodeTransport(address);

  async function askDaemon(request: AdapterGuardRequest): Promise<GuardReply> {
    for (;;) {
      const body = JSON.stringify({ ...request, deadline: Date.now() + GUARD_PATIENCE_MS });
      const { status, text } = await post("/agents/guard", body, GUARD_PATIENCE_MS);
      if (status !== 200) throw new Error(text);
      const reply = JSON.parse(text);
      if (!reply.held) return reply;
    }
  }

  function askStandby(request: AdapterGuardRequest): Promise<GuardReply> {
    const timeout = GUARD_TIMEOUT_S * 1000;
    const standby = spawn("sh", [address.script, "standby"], { stdio: ["pipe", "pipe", "ignore"], timeout });
    standby.on("error", () => {});
    standby.stdin.on("error", () => {}).end(JSON.stringify(request));
    return json(standby.stdout) as Promise<GuardReply>;
  }

  return async (given) => {
    if (isUnguarded(address.guards, given.cwd)) return {};
    const request = { ...given, id: randomUUID(), isUnattended: isUnattended(process.env) };
    return askDaemon(request)
      .catch(async (error) => {
        // Only a failure to connect has a code. A daemon that is there and silent is not asked twice.
        if (!error.code) throw error;
        await start(START_WAIT_MS);
        return askDaemon(request);
      })
      .catch(() => askStandby(request))
      .catch(() => ({}));
  };
}
