import type { Command } from "commander";
import { formatRelative, formatSpan } from "../../core/duration.ts";
import { Refusal } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, show } from "../output.ts";
import { qrCode } from "../qr-code.ts";
import { table } from "../table.ts";

export function registerWeb(program: Command): void {
  const web = program
    .command("web")
    .description("serve the web page on this machine, and print a link that signs one browser in")
    .option(...JSON_OPTION)
    .action(start);

  web
    .command("stop")
    .description("stop serving the page")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      show(options, await call("web.stop", {}), ({ wasOn }) => [wasOn ? "The page is off." : "The page was not on."]);
    });

  web
    .command("list")
    .description("list the browsers that are signed in")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      const ago = (instant: number): string => formatRelative(instant, Date.now());
      show(options, await call("web.list", {}), (browsers) =>
        browsers.length === 0
          ? ["No browser is signed in."]
          : table(
              browsers.map(({ id, name, signedInAt, lastSeenAt }) => [
                paint("bold", id),
                name,
                `signed in ${ago(signedInAt)}, last seen ${ago(lastSeenAt)}`,
              ]),
            ),
      );
    });

  web
    .command("revoke [id]")
    .description("sign a browser out")
    .option("--all", "every browser, and every link that is still unused")
    .option(...JSON_OPTION)
    .action(async (id: string | undefined, { all = false, ...options }: JsonOption & { all?: boolean }) => {
      if (all === (id !== undefined)) throw new Refusal("Give either an id from `tactful web list`, or --all.");
      show(options, await call("web.revoke", { id }), ({ length }) => [`Signed out ${plural(length, "browser")}.`]);
    });
}

async function start(options: JsonOption): Promise<void> {
  const invitation = await call("web.start", {});
  const code = options.json ? [] : await qrCode(invitation.url);
  const span = formatSpan(invitation.expiresAt - Date.now());
  show(options, invitation, ({ url, localUrl }) => [
    ...code,
    "",
    ...(localUrl ? [url, `On this machine: ${localUrl}`] : [url]),
    "",
    `A link signs one browser in, within ${span}. \`tactful web stop\` turns the page off.`,
  ]);
}
