import { once } from "node:events";
import { createServer } from "node:net";
import type { Context } from "../../../core/context.ts";
import { messageOf, Refusal } from "../../../core/errors.ts";
import { LOOPBACK } from "../../../system/proxy.ts";
import { type ForgeSettings, forgeSettings } from "../settings.ts";
import { status } from "../tables.ts";

/** A forge on this machine can reach the receiver as it is. Any other has to be given an address. */
export function localUrl({ host, port }: ForgeSettings, site: string): string | undefined {
  if (!LOOPBACK.test(new URL(site).hostname)) return undefined;
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}/`;
}

export function cannotListen(error: string): string {
  return `Forge deliveries cannot be received: ${error}. Change port or host under [forge] in config.toml, then run tactful forge add again.`;
}

/** A webhook to a port that another program holds would hand that program the repository's texts. */
export async function checkPort(context: Context): Promise<void> {
  const { host, port } = context.settings(forgeSettings);
  const receiver = context.table(status).get("receiver");
  if (receiver?.address.endsWith(`:${port}`) && !receiver.error) return;
  const probe = createServer();
  await once(probe.listen(port, host), "listening").catch((error) => {
    throw new Refusal(cannotListen(messageOf(error)));
  });
  await once(probe.close(), "close");
}
