import * as z from "zod";
import type { Edited, ForgeKind, Text } from "../model.ts";
import type { Address } from "../repositories.ts";
import { ForgeError, type Http, unless } from "./http.ts";
import { type Comment, comment, type Hook, hook, issue, textOf } from "./shapes.ts";

/** `unknown`: the token cannot find out. */
export type Rights = "write" | "none" | "unknown";

/** One repository's API. What the forges have in common is here, and each one's own ways are in a subclass. */
export abstract class Forge {
  /** The events that a webhook has to be sent, as the API lists them. */
  abstract readonly hookEvents: readonly string[];
  protected readonly kind: ForgeKind;
  protected readonly http: Http;
  protected readonly root: string;

  constructor(kind: ForgeKind, http: Http, { owner, name }: Address) {
    this.kind = kind;
    this.http = http;
    this.root = `/repos/${owner}/${name}`;
  }

  abstract rightsOf(login: string): Promise<Rights>;

  /** Whether it takes push rights to edit other people's texts. */
  abstract onlyWritersEditOthers(): Promise<boolean>;

  /** A text's recent edits, oldest first. Undefined if the forge will not name the editors. */
  abstract editsOf(text: Text): Promise<Edited[] | undefined>;

  protected abstract list<Item>(path: string, item: z.ZodType<Item>): Promise<Item[]>;

  protected abstract comments(number: number): Promise<Comment[]>;

  /** The bodies and inline comments of a pull request's submitted reviews. */
  protected abstract reviewTexts(number: number): Promise<Text[]>;

  protected abstract hookFields(): object;

  /** The id of a webhook that keeps the forge from making another to this URL. */
  protected abstract hookInTheWay(url: string): Promise<number | undefined>;

  /** Every text of a subject: its description, then the rest by age. Empty if the subject is gone. */
  async conversation(number: number): Promise<Text[]> {
    const subject = await unless([410], this.http.get(`${this.root}/issues/${number}`, issue));
    if (!subject) return [];
    const comments = (await this.comments(number)).map((each) => textOf(this.kind, "comment", number, each));
    const reviews = subject.pull_request ? await this.reviewTexts(number) : [];
    const rest = [...comments, ...reviews].sort((a, b) => a.createdAt - b.createdAt);
    return [textOf(this.kind, "description", number, subject), ...rest];
  }

  /** The texts written or edited since then. */
  async changedSince(since: number): Promise<Text[]> {
    const query = `since=${new Date(since).toISOString().replace(/\.\d+/, "")}`;
    const texts: Text[] = [];
    for (const each of await this.list(`${this.root}/issues?state=all&${query}`, issue)) {
      texts.push(textOf(this.kind, "description", each.number, each));
      if (each.pull_request) texts.push(...(await this.reviewTexts(each.number)));
    }
    for (const each of await this.list(`${this.root}/issues/comments?${query}`, comment)) {
      const number = /\/(\d+)#[^/]*$/.exec(each.html_url)?.[1];
      if (number) texts.push(textOf(this.kind, "comment", Number(number), each));
    }
    return texts.filter(({ updatedAt }) => updatedAt >= since);
  }

  async post(number: number, body: string): Promise<Text> {
    const posted = await this.http.send("POST", `${this.root}/issues/${number}/comments`, { body }, comment);
    return textOf(this.kind, "comment", number, posted);
  }

  /**
   * The forge's words, if it is sure to refuse this token's comments. It is sent an empty comment on issue 0, which
   * cannot exist, so nothing is written. Only a refusal proves anything: 403, or 423 if the repository is archived.
   */
  async commentRefusal(): Promise<string | undefined> {
    const error = await this.post(0, "").catch((thrown: unknown) => thrown);
    return error instanceof ForgeError && (error.status === 403 || error.status === 423) ? error.message : undefined;
  }

  /** The token's login, and the repository as the forge spells it. Fails unless the token can read both. */
  async identify(): Promise<{ account: string; owner: string; name: string }> {
    const login = z.object({ login: z.string() });
    const user = await this.http.get("/user", login);
    const { owner, name } = await this.http.get(this.root, z.object({ owner: login, name: z.string() }));
    return { account: user.login, owner: owner.login, name };
  }

  /** Undefined if the token may not see them. */
  hooks(): Promise<Hook[] | undefined> {
    return unless([403, 404], this.list(`${this.root}/hooks?`, hook));
  }

  /** Makes a webhook, or takes one over. Returns its id, or undefined if the token may not. */
  async setHook(url: string, secret: string): Promise<number | undefined> {
    // With the form content type, Gitea would not sign the bytes that it sends.
    const body = { ...this.hookFields(), active: true, config: { url, secret, content_type: "json" } };
    const id = await this.hookInTheWay(url);
    const [method, path] = id === undefined ? ["POST", "/hooks"] : ["PATCH", `/hooks/${id}`];
    return (await unless([403, 404], this.http.send(method, this.root + path, body, hook)))?.id;
  }

  async deleteHook(id: number): Promise<void> {
    await unless([404], this.http.send("DELETE", `${this.root}/hooks/${id}`, undefined, z.unknown()));
  }

  /** The level that the permission call gives, or undefined if it refuses. */
  protected async levelOf(login: string): Promise<"write" | "less" | undefined> {
    const path = `${this.root}/collaborators/${encodeURIComponent(login)}/permission`;
    const answer = await unless([403, 404], this.http.get(path, z.object({ permission: z.string() })));
    return answer && (isWriteLevel(answer.permission) ? "write" : "less");
  }
}

export function isWriteLevel(level: string | undefined): boolean {
  return level === "write" || level === "admin" || level === "owner";
}

/** An inline comment may be drafted long before its review is submitted, which is when others first see it. */
export function shownWith(review: Text | undefined, inline: Text): Text {
  const shownAt = review?.createdAt ?? 0;
  return { ...inline, createdAt: Math.max(inline.createdAt, shownAt), updatedAt: Math.max(inline.updatedAt, shownAt) };
}
