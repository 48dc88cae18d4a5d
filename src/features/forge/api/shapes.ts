import * as z from "zod";
import type { Account, ForgeKind, Text } from "../model.ts";

// The fields that Tactful reads, which the three forges name alike in deliveries and in their APIs.

export const instant = z.iso.datetime({ offset: true }).transform(Date.parse);

export const account = z
  .object({ login: z.string(), id: z.number().optional(), type: z.string().optional() })
  .nullish()
  .transform((user): Account => {
    const { login = "ghost", id = 1, type } = user ?? {};
    // Gitea has no bot flag, but gives its system accounts negative ids.
    return { login, bot: !user || type === "Bot" || login.endsWith("[bot]") || id < 0 };
  });

export const comment = z.object({
  id: z.number(),
  node_id: z.string().optional(),
  user: account,
  body: z.string().nullish(),
  html_url: z.string(),
  path: z.string().optional(),
  created_at: instant.optional(),
  updated_at: instant.optional(),
  submitted_at: instant.nullish(),
});

export const issue = comment.extend({ number: z.int(), title: z.string(), pull_request: z.unknown().optional() });

export const review = comment.extend({ state: z.string(), comments_count: z.number().optional() });

export const hook = z.object({
  id: z.number(),
  active: z.boolean(),
  events: z.array(z.string()),
  config: z.object({ url: z.string().optional(), content_type: z.string().optional() }),
});

export type Comment = z.output<typeof comment>;
export type Issue = z.output<typeof issue>;
export type Hook = z.output<typeof hook>;

/** A click turns every LF into CRLF, so texts are compared with LF. */
export function bodyOf(forge: ForgeKind, body: string | null | undefined): string {
  const text = (body ?? "").replace(/\r\n?/g, "\n");
  // GitHub has no front matter in comments. A blank first line stops the checklist parser from seeing any.
  return forge === "github" && /^ *-+\s*\n/.test(text) ? `\n${text}` : text;
}

export function textOf(forge: ForgeKind, kind: Text["kind"], number: number, source: Comment | Issue): Text {
  // Gitea numbers every kind of comment in one series, and its deliveries do not tell the kinds apart.
  const series = forge === "github" ? kind.split(" ")[0] : "comment";
  const createdAt = source.created_at ?? source.submitted_at ?? 0;
  return {
    number,
    id: kind === "description" ? kind : `${series}-${source.id}`,
    kind,
    author: source.user,
    body: bodyOf(forge, source.body),
    url: source.html_url,
    createdAt,
    updatedAt: source.updated_at ?? createdAt,
    title: "title" in source ? source.title : undefined,
    path: source.path,
    node: source.node_id,
  };
}
