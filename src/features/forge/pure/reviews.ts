import { SECOND } from "../../../core/duration.ts";
import { sameName, type Text } from "../model.ts";

/** A review and its comments are stored one after the other. */
const SAME_MOMENT = 5 * SECOND;

export interface Review {
  /** It may be empty. */
  body: Text;
  comments: Text[];
}

/** The reviews among a subject's texts, each with what was submitted with it. Gitea files later replies there too. */
export function reviewsIn(texts: Text[]): Review[] {
  const reviews = new Map<string | undefined, Review>();
  for (const body of texts) if (body.kind === "review") reviews.set(body.review, { body, comments: [] });
  for (const text of texts) {
    const review = text.kind === "inline comment" ? reviews.get(text.review) : undefined;
    if (!review || !sameName(text.author.login, review.body.author.login)) continue;
    if (text.createdAt <= review.body.createdAt + SAME_MOMENT) review.comments.push(text);
  }
  return [...reviews.values()].map(({ body, comments }) => ({ body, comments: comments.sort(byPlace) }));
}

/** Gitea lists them in any order. */
function byPlace(a: Text, b: Text): number {
  return (a.path ?? "").localeCompare(b.path ?? "", "en", { numeric: true }) || (a.line ?? 0) - (b.line ?? 0);
}

export function isUnedited({ createdAt, updatedAt }: Text): boolean {
  return updatedAt <= createdAt + SAME_MOMENT;
}

/** An approval's "looks good" gives the agent nothing to do, but its inline comments do. */
export function asksForWork({ body, comments }: Review): boolean {
  if (comments.length > 0 || body.verdict === "changes requested") return true;
  return body.verdict !== "approved" && body.body.trim() !== "";
}

/** GitHub wraps each reply to an inline comment in a review of its own. */
export function onlyReplies({ body, comments }: Review): boolean {
  return body.body.trim() === "" && comments.length > 0 && comments.every(({ isReply }) => isReply);
}
