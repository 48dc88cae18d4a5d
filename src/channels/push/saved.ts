import { existsSync, renameSync, writeFileSync } from "node:fs";
import * as z from "zod";
import { Refusal } from "../../core/errors.ts";
import { readUserFile } from "../../system/files.ts";
import { command } from "./command.ts";
import type { PushKind } from "./kind.ts";
import { ntfy } from "./ntfy.ts";
import { webhook } from "./webhook.ts";

export const KINDS: Record<"ntfy" | "webhook" | "command", PushKind> = { ntfy, webhook, command };

export const kindName = z.enum(Object.keys(KINDS) as (keyof typeof KINDS)[]);

const file = z.array(z.object({ name: z.string(), kind: kindName, config: z.unknown() }));
export type SavedChannel = z.output<typeof file>[number];

export function loadChannels(path: string): SavedChannel[] {
  try {
    const saved = existsSync(path) ? file.parse(JSON.parse(readUserFile(path))) : [];
    return saved.map((channel) => ({ ...channel, config: KINDS[channel.kind].config.parse(channel.config) }));
  } catch {
    // The parser's own error would quote the file, which holds secrets.
    throw new Refusal(
      `${path} is damaged, so nothing is pushed. Mend it, or delete it and run tactful channel add again.`,
    );
  }
}

export function saveChannels(path: string, channels: SavedChannel[]): void {
  writeFileSync(`${path}.new`, JSON.stringify(channels, null, 2), { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}
