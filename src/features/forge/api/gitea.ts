import * as z from "zod";
import { sameName, type Text } from "../model.ts";
import { Forge, isWriteLevel, type Rights, shownWith } from "./forge.ts";
import { ForgeError, unless } from "./http.ts";
import { account, type Comment, comment, review, textOf } from "./shapes.ts";

const team = z.object({
  id: z.number(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});
const timelineEntry = z.looseObject({ type: z.string(), review_id: z.number().optional() });
const reviewEntry = z.looseObject({ id: z.number(), state: z.string() });

/** Gitea, and Forgejo, whose API is the same in all that is used here. */
export class Gitea extends Forge {
  readonly hookEvents = ["issues", "issue_comment", "pull_request", "pull_request_comment", "pull_request_review"];
  // An instance serves one job, which may ask about many people.
  readonly #teams = once(() => this.#readTeams());
  readonly #assignees = once(() => unless([403, 404], this.#all("/assignees", account)));

  /**
   * The permission call refuses a write-level token, and overlooks teams. Assignees are exactly the writers of a
   * personal repository, but an organisation's include readers. So each is believed only where it is right.
   */
  async rightsOf(login: string): Promise<Rights> {
    const level = await this.levelOf(login);
    if (level === "write") return "write";
    const teams = await this.#teams();
    if (level === "less" && teams === "personal") return "none";

    const assignees = await this.#assignees();
    if (assignees && !assignees.some((user) => sameName(user.login, login))) return "none";
    if (teams === "personal") return assignees ? "write" : "unknown";
    if (!teams) return "unknown";

    let sawAll = level !== undefined;
    for (const { id, permission, units_map } of teams) {
      const isAdmin = permission === "admin" || permission === "owner";
      if (!isAdmin && !isWriteLevel(units_map?.["repo.code"])) continue;
      const members = await unless([403, 404], this.list(`/teams/${id}/members?`, account));
      if (members?.some((user) => sameName(user.login, login))) return "write";
      if (!members) sawAll = false;
    }
    return sawAll ? "none" : "unknown";
  }

  /** An organisation can give a team write access to issues alone. */
  async onlyWritersEditOthers(): Promise<boolean> {
    return (await this.#teams()) === "personal";
  }

  async editsOf(): Promise<undefined> {
    return undefined;
  }

  /** A server can cap the page size, so only an empty page is the last. */
  protected list<Item>(path: string, item: z.ZodType<Item>): Promise<Item[]> {
    return this.http.pages(`${path}&limit=50`, item, 1);
  }

  protected comments(number: number): Promise<Comment[]> {
    return this.#all(`/issues/${number}/comments`, comment);
  }

  protected async reviewTexts(number: number): Promise<Text[]> {
    const listed = await this.#all(`/pulls/${number}/reviews`, reviewEntry);
    const submitted = listed
      .filter(({ state }) => state !== "PENDING" && state !== "REQUEST_REVIEW")
      .map((each) => review.parse(each));
    if (submitted.length === 0) return [];

    // Only the timeline has a review's comment id and its edited text, but it also shows other people's drafts.
    const timeline = await this.#all(`/issues/${number}/timeline`, timelineEntry);
    const texts: Text[] = [];
    for (const { id, comments_count } of submitted) {
      const entry = timeline.find(({ type, review_id }) => type === "review" && review_id === id);
      const body = entry && textOf(this.kind, "review", number, comment.parse(entry));
      if (body) texts.push(body);
      const inline = comments_count === 0 ? [] : await this.#all(`/pulls/${number}/reviews/${id}/comments`, comment);
      for (const each of inline) texts.push(shownWith(body, textOf(this.kind, "inline comment", number, each)));
    }
    return texts;
  }

  /** Each of these two switches on its whole family of events. */
  protected hookFields(): object {
    return { type: this.kind, events: ["issues", "pull_request"] };
  }

  protected async hookInTheWay(): Promise<undefined> {
    return undefined;
  }

  /** For lists that come whole when no page is asked for. Some of them ignore paging, and would never end. */
  async #all<Item>(path: string, item: z.ZodType<Item>): Promise<Item[]> {
    return (await this.http.get(this.root + path, z.array(item).nullable())) ?? [];
  }

  async #readTeams(): Promise<z.output<typeof team>[] | "personal" | undefined> {
    try {
      return await unless([403, 404], this.#all("/teams", team));
    } catch (error) {
      if (error instanceof ForgeError && error.status === 405) return "personal";
      throw error;
    }
  }
}

function once<Value>(read: () => Promise<Value>): () => Promise<Value> {
  let answer: Promise<Value> | undefined;
  return () => {
    answer ??= read();
    return answer;
  };
}
