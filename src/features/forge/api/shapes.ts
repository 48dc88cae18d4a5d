import * as z from "zod";
import type { Account, ForgeKind, SubjectId, Text, Verdict } from "../model.ts";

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
  pull_request_review_id: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  position: z.number().nullish(),
  original_position: z.number().nullish(),
  created_at: instant.optional(),
  updated_at: instant.optional(),
  submitted_at: instant.nullish(),
});

export const issue = comment.extend({ number: z.int(), title: z.string(), pull_request: z.unknown().optional() });

export const review = comment.extend({ state: z.string(), comments_count: z.number().optional() });

const side = z.object({ repo: z.object({ id: z.number(), owner: account }).nullish() });

export const pull = z.object({
  id: z.number(),
  number: z.int(),
  html_url: z.string(),
  user: account,
  state: z.string(),
  draft: z.boolean().nullish(),
  merged_at: z.string().nullish(),
  mergeable: z.boolean().nullish(),
  base: side,
  head: side.extend({ ref: z.string(), sha: z.string() }),
});

/** Gitea calls the state `status`, and GitHub calls it `state`. */
export const commitStatus = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string().optional(),
  status: z.string().optional(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});

export const hook = z.object({
  id: z.number(),
  active: z.boolean(),
  events: z.array(z.string()),
  config: z.object({ url: z.string().optional(), content_type: z.string().optional() }),
});

export type Comment = z.output<typeof comment>;
export type Issue = z.output<typeof issue>;
export type Pull = z.output<typeof pull>;
export type Review = z.output<typeof review>;

const VERDICTS: Record<string, Verdict> = {
  APPROVED: "approved",
  REQUEST_CHANGES: "changes requested",
  CHANGES_REQUESTED: "changes requested",
};

export function verdictOf({ state }: Review): Verdict {
  return VERDICTS[state.toUpperCase()] ?? "commented";
}

/** A click turns every LF into CRLF, so texts are compared with LF. */
export function bodyOf(forge: ForgeKind, body: string | null | undefined): string {
  const text = (body ?? "").replace(/\r\n?/g, "\n");
  // GitHub has no front matter in comments. A blank first line stops the checklist parser from seeing any.
  return forge === "github" && /^ *-+\s*\n/.test(text) ? `\n${text}` : text;
}

export function textOf(forge: ForgeKind, kind: Text["kind"], subject: SubjectId, source: Comment | Issue): Text {
  // Gitea numbers every kind of comment in one series, and its deliveries do not tell the kinds apart.
  const series = forge === "github" ? kind.split(" ")[0] : "comment";
  const createdAt = source.created_at ?? source.submitted_at ?? 0;
  // GitHub's `position` counts from the start of the diff. Gitea's is the line, or 0 on the other side.
  const line = forge === "github" ? source.line || source.original_line : source.position || source.original_position;
  return {
    subject,
    id: kind === "description" ? kind : `${series}-${source.id}`,
    kind,
    author: source.user,
    body: bodyOf(forge, source.body),
    url: source.html_url,
    createdAt,
    updatedAt: source.updated_at ?? createdAt,
    title: "title" in source ? source.title : undefined,
    isPull: ("pull_request" in source && Boolean(source.pull_request)) || undefined,
    review: source.pull_request_review_id?.toString(),
    path: source.path,
    line: line || undefined,
    isReply: Boolean(source.in_reply_to_id) || undefined,
    node: source.node_id,
  };
}
