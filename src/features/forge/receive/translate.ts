import * as z from "zod";
import { account, bodyOf, comment, issue, textOf } from "../api/shapes.ts";
import { type Act, type ForgeKind, sameName, type Text } from "../model.ts";

/** Why a delivery needs no further thought. */
export interface Ignored {
  type: "ignored";
  reason: string;
  number?: number;
}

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

type Delivery = z.output<typeof delivery>;

const TEXT_EVENTS = /^(issues|issue_comment|pull_request(_comment|_approved|_rejected|_review|_review_comment)?)$/;
const NEW_TEXT = ["opened", "created", "submitted"];

/** Reads a delivery. `event` is its `X-GitHub-Event` header, which all three forges send. */
export function translate(forge: ForgeKind, event: string, payload: unknown): Act | Ignored {
  if (!TEXT_EVENTS.test(event)) return { type: "ignored", reason: "not about a text" };
  const found = delivery.safeParse(payload).data;
  const subject = found?.issue ?? found?.pull_request;
  if (!found || !subject) return { type: "ignored", reason: "a payload of an unknown shape" };

  const { action, sender: actor, changes } = found;
  const { number } = subject;
  const ignored = (reason: string): Ignored => ({ type: "ignored", reason, number });
  if (action === "reviewed") return { type: "reviewed", actor, number };
  if (action !== "edited" && !NEW_TEXT.includes(action)) return ignored("no text was written or edited");

  const text = textIn(forge, found, subject);
  const deed = { actor, mayPush: senderMayPush(forge, found, text) };
  if (action !== "edited") return { type: "written", ...deed, text };
  if (changes?.body?.from === undefined) return ignored("no body change");
  const before = bodyOf(forge, changes.body.from);
  return before === text.body ? ignored("no body change") : { type: "edited", ...deed, text, before };
}

/** The body is signed and the headers are not, so the body alone says which text it is about. */
function textIn(forge: ForgeKind, found: Delivery, subject: z.output<typeof issue>): Text {
  const { number } = subject;
  if (found.comment) return textOf(forge, found.issue ? "comment" : "inline comment", number, found.comment);
  const review = comment.safeParse(found.review).data;
  if (!review) return textOf(forge, "description", number, subject);
  // GitHub gives a review no time of last edit.
  return { ...textOf(forge, "review", number, review), updatedAt: subject.updated_at ?? 0 };
}

/** In the delivery of a description's edit, Gitea shows the rights of its author and not of its editor. */
function senderMayPush(forge: ForgeKind, { repository, sender }: Delivery, text: Text): boolean | undefined {
  const describesSender = text.kind !== "description" || sameName(sender.login, text.author.login);
  return forge !== "github" && describesSender ? repository.permissions?.push : undefined;
}
