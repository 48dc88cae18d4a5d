import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { Lab } from "./lab.ts";
import { Phone, type PhoneNotice, startNtfy } from "./ntfy.ts";

/** Gives a lab real ntfy as a channel with answers, and a phone that follows it. */
export async function addPhone(lab: Lab) {
  const server = await startNtfy();
  onTestFinished(server.stop);
  const { subscribe } = JSON.parse(await lab.tactful("channel", "add", "ntfy", server.url, "--answers", "--json"));
  return { server, phone: await new Phone(subscribe).subscribe() };
}

export async function noticeWith(phone: Phone, text: string): Promise<PhoneNotice> {
  const find = () => phone.shown().find(({ message }) => message.includes(text));
  await expect.poll(find).toBeDefined();
  return find();
}

/** How many replies the daemon has logged as ignored. */
export function ignoredReplies(lab: Lab): number {
  return readFileSync(join(lab.tactfulHome, "state/daemon.log"), "utf8").split("was ignored").length - 1;
}
