import { type Command, InvalidArgumentError, Option } from "commander";
import type { OutputOf } from "../../client/index.ts";
import { formatRelative } from "../../core/duration.ts";
import { printable } from "../../core/text.ts";
import { proxyVariables } from "../../system/proxy.ts";
import { call } from "../connect.ts";
import { findToken, type TokenOptions } from "../forge-login.ts";
import { JSON_OPTION, type JsonOption, paint, say, show, warn } from "../output.ts";
import { table } from "../table.ts";

interface AddOptions extends JsonOption, TokenOptions {
  account?: string;
  webhookUrl?: string;
  poll?: boolean;
  sharedAccount?: boolean;
  mention?: string;
}

export function registerForge(program: Command): void {
  const forge = program
    .command("forge")
    .description("bring failed checks, reviews, ticks and mentions from a forge to the agent");

  forge
    .command("add [url]")
    .description("serve a repository on Forgejo, Gitea or GitHub, by default this project's; run it again to change it")
    .option("--token-env <name>", "the variable that holds the token", "TACTFUL_FORGE_TOKEN")
    .option("--token-file <path>", "read the token from a file instead")
    .option("--use-login", "use the login that gh or tea has, without asking")
    .option("--account <login>", "whose token it is, if the token cannot say")
    .option("--webhook-url <url>", "where the forge can reach the receiver")
    .addOption(new Option("--poll", "use no webhook").conflicts("webhookUrl"))
    .option(
      "--shared-account",
      "a person uses the token's account too (default: if it is your login or owns the repository)",
    )
    .option("--no-shared-account", "the account is the agent's alone")
    .option("--mention <name>", 'the name that calls the agent (default: its account, or "tactful" if that is shared)')
    .option(...JSON_OPTION)
    .action(async (typed: string | undefined, options: AddOptions) => {
      const { webhookUrl, poll, account, sharedAccount: shared, mention: handle } = options;
      const { url, isAdded } = await call("forge.resolve", { url: typed });
      const [found, proxy] = [await findToken(url, isAdded, options), proxyVariables()];
      const added = await call("forge.add", { url, ...found, account, proxy, webhookUrl, poll, shared, handle });
      const proof = added.webhook && !added.manual ? await call("forge.prove", { repository: added.url }) : undefined;
      const delivers = proof !== undefined && !proof.whyNot;
      show(options, { ...added, delivers, ...proof }, () => describeAdded(added, proof?.whyNot).map(printable));
      if (added.cannotComment) warn(added.cannotComment);
    });

  forge
    .command("remove <repository>")
    .description("stop serving a repository, and delete its token and its webhook")
    .action(async (repository: string) => {
      const { url, hookRemains } = await call("forge.remove", { repository });
      say(`Removed ${url}.`);
      if (hookRemains) warn(`Delete its webhook at ${url}/settings/hooks (${hookRemains}).`);
    });

  forge
    .command("list")
    .description("list the repositories that are served")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      show(options, await call("forge.list", {}), (repositories) =>
        repositories.length === 0
          ? ["No repository has been added. In a clone, run: tactful forge add"]
          : table(repositories.map((it) => [it.url, it.kind, `@${it.handle}`, it.webhook ?? "polled"].map(printable))),
      );
    });

  forge
    .command("follow <subject>")
    .description("wake a live conversation for an issue or pull request: its URL, or owner/name#7")
    .option("--conversation <name>", "which one, if this project has several")
    .action(async (subject: string, { conversation }: { conversation?: string }) => {
      const followed = await call("forge.follow", { subject, conversation });
      say(`${followed.conversation} follows ${followed.subject}.`);
      if (!followed.wakes) warn("This host cannot be woken, so it hears of a tick or mention with your next prompt.");
    });

  forge
    .command("unfollow <subject>")
    .description("go back to starting an agent for an issue or pull request")
    .action(async (subject: string) => say(`Nothing follows ${(await call("forge.unfollow", { subject })).subject}.`));

  forge
    .command("log")
    .description("show each delivery of the last seven days, and its fate")
    .option("-n, --limit <count>", "how many of the latest to show", parseCount, 50)
    .option("--failed", "only those that can be retried")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption & { limit: number; failed?: boolean }) => {
      show(options, await call("forge.log", { limit: options.limit, failed: options.failed }), (deliveries) =>
        deliveries.length === 0 ? ["There are no deliveries to show."] : table(deliveries.map(rowOf)),
      );
    });

  forge
    .command("retry <id>")
    .description("repeat a failed delivery")
    .action(async (id: string) => say(`Retrying delivery ${(await call("forge.retry", { id })).id}.`));
}

function parseCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Expected a whole number from 1.");
  return Number(text);
}

function describeAdded(added: OutputOf<"forge.add">, whyNoDelivery: string | undefined): string[] {
  const { url, kind, account, shared, handle, webhook, manual, hasAgent } = added;
  const lines = [
    `Added ${url} (${kind}). An agent that pushes there hears of failed checks and reviews.`,
    `Mention @${handle} there to call the agent.`,
    shared
      ? `The agent shares the account ${account} with you, so your own ticks and mentions count.`
      : `All that ${account} does counts as the agent's, and wakes nothing. If that is you, add --shared-account.`,
  ];
  if (added.isAccountAssumed) lines.push(`The token cannot say whose it is. If not ${account}'s, give --account.`);
  if (!webhook) lines.push("It is polled. For ticks to wake the agent at once, give --webhook-url.");
  else if (whyNoDelivery) lines.push(whyNoDelivery, "Until a delivery arrives, it is polled.");
  else if (!manual) lines.push(`Its webhook delivers to ${webhook}, and a test delivery has arrived.`);
  else {
    const fields = [
      ["  URL", webhook],
      ["  Content type", "application/json"],
      ["  Secret", manual.secret],
      ["  Events", manual.events.join(", ")],
    ];
    lines.push(`The token may not create webhooks. Have an admin add this one at ${manual.page}`, ...table(fields));
    lines.push("Until a delivery arrives, it is polled.");
  }
  if (!hasAgent)
    lines.push('To have an agent started where no conversation follows, set acp = ["opencode", "acp"] under [forge].');
  return lines;
}

function rowOf({
  id,
  at,
  repository,
  number,
  branch,
  event,
  actor,
  fate,
  reason,
}: OutputOf<"forge.log">[number]): string[] {
  const within = number !== undefined ? `#${number}` : branch ? ` ${branch}` : "";
  const subject = repository.split("/").slice(-2).join("/") + within;
  const outcome = reason.startsWith(fate) ? reason : `${fate}: ${reason}`;
  return [
    paint("bold", id),
    ...[formatRelative(at, Date.now()), subject, event, actor ?? ""].map(printable),
    fate === "failed" ? paint("red", outcome) : printable(outcome),
  ];
}
