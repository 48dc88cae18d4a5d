// What `tactful hook` does before a tool call, where curl cannot or the daemon does not answer.

import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { Client } from "../client/index.ts";
import { CORE_EVENT_KINDS } from "../core/event.ts";
import { type GuardReply, type GuardRequest, replyTo } from "../core/guard.ts";
import { fields } from "../hosts/fields.ts";
import { guardFiles } from "../hosts/guards/files.ts";
import { GUARD_PATIENCE_MS, guardRequestIn, isUnattended } from "../hosts/guards/protocol.ts";
import { writeHookRequest } from "../hosts/hook-request.ts";
import { HELD_STATUS, STILL_HELD } from "../hosts/link.ts";
import { resolvePaths } from "../system/paths.ts";

/** What to print for a hook's payload or, where the host has no hooks, for its adapter's request. */
export async function guardOutput(name: string, payload: string, { standby }: { standby: boolean }): Promise<string> {
  const pid = process.env.TACTFUL_HOST_PID;
  const answer = standby ? undefined : await askDaemon(name, writeHookRequest({ pid, payload })).catch(() => undefined);
  if (answer !== undefined) return answer;

  const { hooks } = (await import("../hosts/index.ts")).hostNamed(name);
  const parsed = JSON.parse(payload);
  const isAttended = !isUnattended(process.env);
  if (!hooks) return JSON.stringify(await judge(parsed, () => isAttended && parsed.canAsk));
  const request = guardRequestIn(hooks, fields(parsed));
  return request ? hooks.guard.write(await judge(request, () => isAttended && hooks.guard.canAsk(parsed, pid))) : "";
}

async function askDaemon(host: string, request: string): Promise<string | undefined> {
  const client = new Client({ start: "never" });
  for (let path = isUnattended(process.env) ? "guard/unattended" : "guard"; ; path = "guard/held") {
    const url = `/hooks/${encodeURIComponent(host)}/${path}?sender=${process.pid}`;
    const response = await client.post(url, request, AbortSignal.timeout(GUARD_PATIENCE_MS));
    const answer = await text(response);
    if (response.statusCode !== 200 && response.statusCode !== HELD_STATUS) return undefined;
    if (answer !== STILL_HELD) return answer;
  }
}

async function judge(request: GuardRequest, canAsk: () => boolean): Promise<GuardReply> {
  const [{ judgeAlone }, { hosts }] = await Promise.all([import("../rules/standby.ts"), import("../hosts/index.ts")]);
  const { config, standby, verdicts } = guardFiles(resolvePaths());
  const known = existsSync(standby) ? JSON.parse(readFileSync(standby, "utf8") || "{}") : {};
  const given = judgeAlone(request, config, known, { kinds: CORE_EVENT_KINDS, hosts });
  if (given.objections.length === 0) return {};
  try {
    // The texts may quote the call, so they stay off the disk.
    const objections = given.objections.map((objection) => ({ ...objection, text: "" }));
    mkdirSync(dirname(verdicts), { recursive: true, mode: 0o700 });
    appendFileSync(verdicts, `${JSON.stringify({ ...given, objections })}\n`, { mode: 0o600 });
  } catch {
    // A verdict stands even if it cannot be recorded.
  }
  return replyTo(given.objections, canAsk);
}
