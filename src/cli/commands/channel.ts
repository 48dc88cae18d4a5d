import type { Command } from "commander";
import type { InputOf, OutputOf } from "../../client/index.ts";
import { formatRelative } from "../../core/duration.ts";
import { messageOf, Refusal } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import { readUserFile } from "../../system/files.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, print, say, show, warn } from "../output.ts";
import { qrCode } from "../qr-code.ts";
import { table } from "../table.ts";

interface AddOptions extends JsonOption {
  name?: string;
  answers?: boolean;
  tokenEnv?: string;
  tokenFile?: string;
}

const TOKEN = "TACTFUL_NTFY_TOKEN";
const NAME_OPTION = ["--name <name>", "what to call it (default: its kind)"] as const;

export function registerChannel(program: Command): void {
  const channel = program
    .command("channel")
    .description("reach you on your phone or in a chat while you are away")
    .enablePositionalOptions();
  const add = channel.command("add").description("add a channel, and send it a test").enablePositionalOptions();

  add
    .command("ntfy <url>")
    .description("push to an ntfy server; without a topic in the URL, an unguessable one is made")
    .option("--answers", "let notices carry buttons, with which whoever can read the topic answers as you")
    .option("--token-env <name>", `the variable that holds an access token (default: ${TOKEN})`)
    .option("--token-file <path>", "read the token from a file instead")
    .option(...NAME_OPTION)
    .option(...JSON_OPTION)
    .action((url: string, options: AddOptions) =>
      addChannel({ kind: "ntfy", target: [url], token: tokenFrom(options), answers: options.answers }, options),
    );

  add
    .command("webhook <url>")
    .description("post each notice as JSON")
    .option(...NAME_OPTION)
    .option(...JSON_OPTION)
    .action((url: string, options: AddOptions) => addChannel({ kind: "webhook", target: [url] }, options));

  add
    .command("command <argv...>")
    .description("run a program with each notice as JSON on its standard input")
    .passThroughOptions()
    .option(...NAME_OPTION)
    .option(...JSON_OPTION)
    .action((target: string[], options: AddOptions) => addChannel({ kind: "command", target }, options));

  channel
    .command("list", { isDefault: true })
    .description("list the channels, and how each last fared")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => show(options, await call("channel.list", {}), renderChannels));

  channel
    .command("test [name]")
    .description("send a test to one channel, or to all")
    .option(...JSON_OPTION)
    .action(async (name: string | undefined, options: JsonOption) => {
      const tested = await call("channel.test", { name });
      show(options, tested, renderChannels);
      if (tested.length === 0 || tested.some(({ lastError }) => lastError)) process.exitCode = 1;
    });

  channel
    .command("remove <name>")
    .description("remove a channel, with its topic and its token")
    .action(async (name: string) => {
      await call("channel.remove", { name });
      say(`Removed ${name}.`);
    });
}

function tokenFrom({ tokenEnv, tokenFile }: AddOptions): string | undefined {
  let token: string | undefined;
  try {
    token = (tokenFile === undefined ? process.env[tokenEnv ?? TOKEN] : readUserFile(tokenFile))?.trim();
  } catch (error) {
    throw new Refusal(`The token cannot be read: ${messageOf(error)}`);
  }
  if (!token && (tokenFile ?? tokenEnv)) throw new Refusal(`${tokenFile ?? tokenEnv} holds no token.`);
  return token || undefined;
}

async function addChannel(request: InputOf<"channel.add">, options: AddOptions): Promise<void> {
  const added = await call("channel.add", { ...request, name: options.name });
  const { name, to, subscribe, answers, warnings } = added;
  show(options, added, () =>
    [
      `Added ${name}, and sent it a test.`,
      `While you are away, ${to} gets the words of your nudges: the project, the agent, its question or the command`,
      "that it wants to run, and your reminders. Whatever looks like a secret is masked.",
      ...(answers
        ? ["Notices carry buttons. Whoever can read the topic can answer as you, so keep it to yourself."]
        : []),
      ...(subscribe ? ["", `Subscribe to this in the ntfy app: ${subscribe}`] : []),
    ].map(printable),
  );
  if (subscribe && !options.json) print(...(await qrCode(subscribe)));
  for (const warning of warnings) warn(warning);
}

function renderChannels(channels: OutputOf<"channel.list">): string[] {
  if (channels.length === 0) return ["No channel has been added. Run: tactful channel add ntfy <url>"];
  return table(
    channels.map(({ name, kind, to, answers, lastSent, lastError }) => [
      paint("bold", printable(name)),
      answers ? `${kind}, with answers` : kind,
      printable(to),
      lastError ? paint("red", printable(lastError)) : lastSent ? `sent ${formatRelative(lastSent, Date.now())}` : "",
    ]),
  );
}
