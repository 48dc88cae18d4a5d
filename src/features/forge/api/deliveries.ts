import { createHmac, timingSafeEqual } from "node:crypto";
import * as z from "zod";
import { type Changed, type ForgeKind, type Ignored, sameName, type Text } from "../model.ts";
import type { Forge, Translation } from "./forge.ts";
import { account, bodyOf, comment, type Issue, issue, textOf } from "./shapes.ts";

// Gitea and Forgejo sign and shape their deliveries as GitHub does, but for what is noted here.

const envelope = z.object({ action: z.string().optional(), repository: z.object({ full_name: z.string() }) });
const delivery = z.object({
  action: z.string(),
  sender: account,
  repository: z.object({ permissions: z.object({ push: z.boolean() }).nullish() }),
  issue: issue.nullish(),
  pull_request: issue.nullish(),
  comment: comment.nullish(),
  review: z.unknown().optional(),
  changes: z.object({ body: z.object({ from: z.string().nullish() }).nullish() }).nullish(),
});
const commitNews = z.object({
  sha: z.string().optional(),
  ref: z.string().optional(),
  check_run: z.object({ head_sha: z.string() }).optional(),
});

type Delivery = z.output<typeof delivery>;

const TEXT_EVENTS = /^(issues|issue_comment|pull_request(_comment|_approved|_rejected|_review|_review_comment)?)$/;
const NEW_TEXT = ["opened", "created", "submitted"];
const PULL_CHANGES = ["closed", "reopened", "synchronize", "synchronized"];

export const verifier: Forge["verifier"] = (headers) => {
  const hex = /^sha256=([\da-f]{64})$/i.exec(String(headers["x-hub-signature-256"]))?.[1];
  if (!hex) return undefined;
  return (body, secret) => timingSafeEqual(createHmac("sha256", secret).update(body).digest(), Buffer.from(hex, "hex"));
};

export function translator(forge: ForgeKind): Forge["translate"] {
  return (headers, payload) => {
    const { action, repository } = envelope.safeParse(payload).data ?? {};
    if (!repository) return undefined;
    const event = String(headers[`x-${forge}-event`] ?? headers["x-github-event"]);
    const act = TEXT_EVENTS.test(event) ? readText(forge, event, payload) : readOther(event, payload);
    return { repository: repository.full_name, event: action ? `${event}.${action}` : event, act };
  };
}

function readOther(event: string, payload: unknown): Changed | Ignored {
  const { sha, ref, check_run } = commitNews.safeParse(payload).data ?? {};
  const head = event === "status" ? sha : event === "check_run" ? check_run?.head_sha : undefined;
  if (head) return { type: "changed", head };
  if (event === "push" && ref?.startsWith("refs/heads/")) return { type: "changed", branch: ref.slice(11) };
  return { type: "ignored", reason: "not about a text, a check or a branch" };
}

function readText(forge: ForgeKind, event: string, payload: unknown): Translation["act"] {
  const found = delivery.safeParse(payload).data;
  const opening = found?.issue ?? found?.pull_request;
  if (!found || !opening) return { type: "ignored", reason: "a payload of an unknown shape" };

  const { action, sender: actor, changes } = found;
  const subject = String(opening.number);
  const ignored = (reason: string): Ignored => ({ type: "ignored", reason, subject });
  if (action === "reviewed") return { type: "reviewed", actor, subject };
  if (event === "pull_request" && PULL_CHANGES.includes(action)) return { type: "changed", subject };
  if (action !== "edited" && !NEW_TEXT.includes(action)) return ignored("no text was written or edited");

  const text = textIn(forge, found, opening);
  // GitHub sends a review's body and each of its inline comments apart.
  if (action !== "edited" && text.review) return { type: "reviewed", actor, subject, review: text.review };
  const deed = { actor, mayPush: senderMayPush(forge, found, text) };
  if (action !== "edited") return { type: "written", ...deed, text };
  if (changes?.body?.from === undefined) return ignored("no body change");
  const before = bodyOf(forge, changes.body.from);
  return before === text.body ? ignored("no body change") : { type: "edited", ...deed, text, before };
}

/** The body is signed and the headers are not, so the body alone says which text it is about. */
function textIn(forge: ForgeKind, found: Delivery, opening: Issue): Text {
  const subject = String(opening.number);
  if (found.comment) return textOf(forge, found.issue ? "comment" : "inline comment", subject, found.comment);
  const review = comment.safeParse(found.review).data;
  if (!review) return { ...textOf(forge, "description", subject, opening), isPull: !found.issue || undefined };
  // GitHub gives a review no time of last edit.
  return { ...textOf(forge, "review", subject, review), review: String(review.id), updatedAt: opening.updated_at ?? 0 };
}

/** In the delivery of a description's edit, Gitea shows the rights of its author and not of its editor. */
function senderMayPush(forge: ForgeKind, { repository, sender }: Delivery, text: Text): boolean | undefined {
  const describesSender = text.kind !== "description" || sameName(sender.login, text.author.login);
  return forge !== "github" && describesSender ? repository.permissions?.push : undefined;
}
