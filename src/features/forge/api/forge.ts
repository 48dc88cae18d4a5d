import type { IncomingHttpHeaders } from "node:http";
import type {
  Account,
  Act,
  Address,
  Changed,
  Check,
  Edited,
  ForgeKind,
  Ignored,
  PullRequest,
  SubjectId,
  Text,
} from "../model.ts";
import type { Connection, Http } from "./http.ts";

/** All that differs between forges. Nothing outside this folder knows a forge's paths, headers or spellings. */
export interface Forge {
  kind: ForgeKind;
  /** Whether this forge runs at the site that `http` calls. */
  answersAt(http: Http): Promise<boolean>;
  /** Undefined if the delivery is not signed. Otherwise, a test of whether a secret signed this body. */
  verifier(headers: IncomingHttpHeaders): ((body: Buffer, secret: string) => boolean) | undefined;
  /** Undefined if the payload names no repository. */
  translate(headers: IncomingHttpHeaders, payload: unknown): Translation | undefined;
  /** Splits the web address of an issue or pull request. */
  readSubjectUrl(url: string): { repository: string; subject: SubjectId; isPull: boolean } | undefined;
  webhookPage(repositoryUrl: string): string;
  /** The events to ask for in a webhook. */
  webhookEvents: readonly string[];
  /** Why a delivery to this address is likely not to arrive, if the forge's stock settings explain it. */
  whyUndelivered(webhookUrl: string): string | undefined;
  connect(address: Address, connection: Connection): RepositoryApi;
}

export interface Translation {
  /** `owner/name` */
  repository: string;
  /** The forge's name for what happened, for the log. */
  event: string;
  act: Act | Changed | Ignored;
}

/** `unknown`: the token cannot find out. */
export type Rights = "write" | "none" | "unknown";

export interface Webhook {
  id: number;
  url: string | undefined;
  active: boolean;
  sendsJson: boolean;
  /** The events that ticks, mentions and reviews need, and that it does not send. */
  lacks: string[];
  takesTests: boolean;
  /** The forge's own words on its latest delivery, if that failed. */
  lastError?: string;
}

/** One repository's API, for the length of one job. Every list is read to its end. */
export interface RepositoryApi {
  /** The forge's clock at its latest answer. */
  readonly answeredAt: number | undefined;
  /** A call was redirected, as after a renaming. */
  readonly wasRedirected: boolean;

  /** The repository as the forge spells it today. */
  locate(): Promise<{ owner: string; name: string }>;
  /** The token's login. Undefined if the token cannot find out. */
  account(): Promise<string | undefined>;
  rightsOf(login: string): Promise<Rights>;
  /** Whether it takes push rights to edit other people's texts. */
  onlyWritersEditOthers(): Promise<boolean>;

  /** Every text of a subject: its description, then the rest by age. Empty if the subject is gone. */
  conversation(subject: SubjectId): Promise<Text[]>;
  /** The bodies and inline comments of a pull request's submitted reviews. */
  reviewTexts(subject: SubjectId): Promise<Text[]>;
  /** The descriptions of the subjects that have changed since then, and the comments written or edited since. */
  changedSince(since: number): Promise<Text[]>;
  /** A text's recent edits, oldest first. Undefined if the forge will not name the editors. */
  editsOf(text: Text): Promise<Edited[] | undefined>;
  hasOpenSubjects(): Promise<boolean>;

  /** Undefined if the subject is an issue, or gone. */
  pullRequest(subject: SubjectId): Promise<PullRequest | undefined>;
  /** The open pull request of one of the repository's own branches, never of a fork's namesake. */
  pullRequestOf(branch: string): Promise<SubjectId | undefined>;
  /** Who opened the pull requests that have this branch's commit as their head, and so start checks on it. */
  proposersOf(branch: string, commit: string): Promise<Account[]>;
  /** Undefined if there is no such branch. */
  headOf(branch: string): Promise<string | undefined>;
  /** `forkOwner`: whose fork the commit is followed in. Where the forge tells, other forks' checks are left out. */
  checksOn(commit: string, forkOwner?: Account): Promise<Check[]>;
  /** The end of a check's log, where the forge has one. */
  logOf(check: Check, commit: string): Promise<string | undefined>;

  post(subject: SubjectId, body: string): Promise<Text>;
  /** The forge's words, if it is sure to refuse this token's comments. Nothing is written. */
  commentRefusal(): Promise<string | undefined>;

  /** Undefined if the token may not see them. */
  webhooks(): Promise<Webhook[] | undefined>;
  /** Makes a webhook, or takes one over. Returns its id, or undefined if the token may not. */
  setWebhook(url: string, secret: string): Promise<number | undefined>;
  /** Has the forge send a delivery. */
  testWebhook(id: number): Promise<void>;
  deleteWebhook(id: number): Promise<void>;
}
