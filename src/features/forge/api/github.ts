import * as z from "zod";
import type { Edited, Text } from "../model.ts";
import type { Address } from "../repositories.ts";
import { Forge, type Rights, shownWith } from "./forge.ts";
import { Http, unless } from "./http.ts";
import { account, bodyOf, type Comment, comment, instant, review, textOf } from "./shapes.ts";

const PAGE = 100;
const inlineComment = comment.extend({ pull_request_review_id: z.number().nullish() });

// Despite its name, `diff` holds the whole text as that edit left it. The newest comes first.
const HISTORY = `query($id: ID!) { node(id: $id) { ... on Comment {
  userContentEdits(first: 50) { nodes { editedAt deletedAt diff editor { login type: __typename } } }
} } }`;
const version = z.object({
  editedAt: instant,
  // An author can delete a version. Its changes would then pass for the next editor's, so such a history is not used.
  deletedAt: z.null().optional(),
  diff: z.string(),
  // GraphQL leaves off the suffix that sets an app's login apart from a user's.
  editor: account.transform(({ login, bot }) => ({ login: bot ? login.replace(/(\[bot\])?$/, "[bot]") : login, bot })),
});
const history = z.object({
  data: z.object({ node: z.object({ userContentEdits: z.object({ nodes: z.array(version) }) }) }),
});

export class GitHub extends Forge {
  readonly hookEvents = [
    "issues",
    "issue_comment",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
  ];
  readonly #graph: Http;
  readonly #hasScopes: boolean;

  constructor(address: Address, token: string, signal?: AbortSignal) {
    const hosted = address.site === "https://github.com";
    const api = hosted ? "https://api.github.com" : `${address.site}/api`;
    super("github", new Http(hosted ? api : `${api}/v3`, token, signal), address);
    this.#graph = new Http(api, token, signal);
    this.#hasScopes = /^gh[po]_/.test(token);
  }

  /** A classic or OAuth token without the scope gets the same 404 as one with it, but the answer lists its scopes. */
  override async commentRefusal(): Promise<string | undefined> {
    const refusal = await super.commentRefusal();
    const scopes = this.#hasScopes ? this.http.scopes : undefined;
    const lacksScope = scopes !== undefined && !scopes.includes("repo") && !scopes.includes("public_repo");
    return lacksScope ? "it has neither the scope repo nor public_repo" : refusal;
  }

  async rightsOf(login: string): Promise<Rights> {
    const level = await this.levelOf(login);
    return level === "less" ? "none" : (level ?? "unknown");
  }

  async onlyWritersEditOthers(): Promise<boolean> {
    return true;
  }

  async editsOf(text: Text): Promise<Edited[] | undefined> {
    const query = { query: HISTORY, variables: { id: text.node } };
    const answer = await unless([403, 404], this.#graph.send("POST", "/graphql", query, z.unknown()));
    const versions = history.safeParse(answer).data?.data.node.userContentEdits.nodes.toReversed() ?? [];
    // A history that does not lead to the text in hand proves nothing about it.
    if (!versions.some(({ diff }) => bodyOf("github", diff) === text.body)) return undefined;
    return versions.slice(1).map(({ editedAt, diff, editor }, index) => ({
      type: "edited",
      actor: editor,
      before: bodyOf("github", versions[index]?.diff),
      text: { ...text, body: bodyOf("github", diff), updatedAt: editedAt },
    }));
  }

  protected list<Item>(path: string, item: z.ZodType<Item>): Promise<Item[]> {
    return this.http.pages(`${path}&per_page=${PAGE}`, item, PAGE);
  }

  protected comments(number: number): Promise<Comment[]> {
    return this.list(`${this.root}/issues/${number}/comments?`, comment);
  }

  protected async reviewTexts(number: number): Promise<Text[]> {
    const reviews = await this.list(`${this.root}/pulls/${number}/reviews?`, review);
    const submitted = new Map(
      reviews.filter(({ state }) => state !== "PENDING").map((it) => [it.id, textOf("github", "review", number, it)]),
    );
    const inline = (await this.list(`${this.root}/pulls/${number}/comments?`, inlineComment)).map((each) =>
      shownWith(submitted.get(each.pull_request_review_id ?? 0), textOf("github", "inline comment", number, each)),
    );
    return [...submitted.values(), ...inline];
  }

  protected hookFields(): object {
    return { name: "web", events: this.hookEvents };
  }

  protected async hookInTheWay(url: string): Promise<number | undefined> {
    return (await this.hooks())?.find(({ config }) => config.url === url)?.id;
  }
}
