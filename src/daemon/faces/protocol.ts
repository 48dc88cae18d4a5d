import { isAbsolute } from "node:path";
import * as z from "zod";
import type { InboxEntry } from "../../core/nudge.ts";
import type { View } from "./view.ts";

/** The lines of JSON that answer `POST /v1/faces`, for as long as the face is open. */
export type FaceMessage =
  | { type: "view"; view: View }
  /** Say this in passing. */
  | { type: "notify"; text: string }
  | (Question & { call: number; expires: number });

/** What an editor answers with `POST /v1/faces/<id>/answer`, unless it reads it only after it expires. */
export type Question =
  | { type: "condition"; rule: string; project?: string; event?: EditorEvent }
  /** `condition` is the call whose payload the action gets. */
  | { type: "action"; condition: number; interrupt: boolean }
  | { type: "choice"; args: unknown };

const path = z.string().max(4096).refine(isAbsolute, "Expected an absolute path.");
const name = z.string().min(1).max(200);

const luaRule = z.object({
  /** As a rule file would have them. */
  fields: z.looseObject({ name }),
  /** Milliseconds that the editor gives its condition. */
  timeout: z.number().positive(),
});

const profile = z.object({
  cwd: path,
  /** Those of the open files. */
  folders: z.array(path).max(1000).default([]),
  env: z.record(z.string(), z.string()).default({}),
  markers: z.array(name).optional(),
  settings: z.unknown().optional(),
  rules: z.array(luaRule).max(10_000).default([]),
  requireProject: z.boolean().default(false),
  /** It shows the inbox, and does nothing else. */
  dormant: z.boolean().default(false),
});

const editorEvent = z.object({
  /** An autocmd's name. */
  name,
  bufnr: z.int(),
  /** Absent unless the buffer is a file's. */
  path: path.optional(),
  filetype: z.string(),
  match: z.string().optional(),
});

/** Whatever has changed. The request that opens the stream holds the first. */
export const update = z.object({
  profile: profile.optional(),
  /** `stillFor` is the milliseconds since the last key. */
  presence: z.object({ focused: z.boolean(), stillFor: z.number().min(0) }).optional(),
  /** The folder whose rules its panel shows, or false once that is closed. */
  panel: z.union([path, z.literal(false)]).optional(),
  writes: z.array(z.object({ path, source: z.boolean().optional() })).default([]),
  events: z.array(editorEvent).default([]),
});

export const opening = update.extend({
  /** The face chooses it, so that it outlasts a restart of the daemon. */
  id: z.string().regex(/^[\w-]{1,60}$/),
  kind: z.enum(["editor", "panel"]),
  profile,
});

export const answer = z.object({ call: z.int(), value: z.unknown().optional(), error: z.string().optional() });

/** What a Lua rule passed to `actions.prompt`. */
export const prompt = z.object({
  rule: name,
  project: path.optional(),
  text: z.string(),
  choices: z.array(z.object({ label: z.string(), harmless: z.boolean().optional(), args: z.unknown() })).default([]),
  interrupt: z.boolean(),
});

export interface EditorCheck {
  findings: { rule: string; text: string }[];
  errors: { rule: string; error: string }[];
  /** The one entry that was asked for, if it is loud enough for a menu. */
  entry?: InboxEntry;
}

export type Profile = z.output<typeof profile>;
export type LuaRule = z.output<typeof luaRule>;
export type EditorEvent = z.output<typeof editorEvent>;
export type Update = z.output<typeof update>;
export type Opening = z.input<typeof opening>;
export type Prompt = z.output<typeof prompt>;
