import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { messageOf, Refusal } from "../core/errors.ts";
import { ask, hasTerminal } from "./ask.ts";

export interface TokenOptions {
  tokenEnv: string;
  tokenFile?: string;
  useLogin?: boolean;
}

/**
 * The token that the person gave or, with their leave, the one that gh or tea has for this host. None where a
 * repository that has been added is to keep its own.
 */
export async function findToken(
  url: string,
  isAdded: boolean,
  options: TokenOptions,
): Promise<{ token?: string; isLogin?: boolean }> {
  const { tokenEnv, tokenFile, useLogin } = options;
  if (tokenFile !== undefined) return { token: await readToken(tokenFile) };
  const given = useLogin ? undefined : process.env[tokenEnv]?.trim();
  if (given || (isAdded && !useLogin)) return { token: given || undefined };

  const { host } = new URL(url);
  const otherwise = `Put the forge's token in ${tokenEnv}, or use --token-file.`;
  const login = await findLogin(new URL(url));
  if (!login)
    throw new Refusal(useLogin ? `Neither gh nor tea has a lasting login for ${host}. ${otherwise}` : otherwise);
  const found = { token: login.token, isLogin: true };
  if (useLogin) return found;
  if (!hasTerminal()) throw new Refusal(`${otherwise} Or give --use-login, for the one that ${login.program} has.`);
  const answer = await ask(`${login.program} is logged in to ${host}. May Tactful keep and use its token? [y/N]`);
  if (/^y(es)?$/i.test(answer.trim())) return found;
  throw new Refusal(otherwise);
}

async function readToken(path: string): Promise<string> {
  const text = await readFile(path, "utf8").catch((error) => {
    throw new Refusal(`The token cannot be read: ${messageOf(error)}`);
  });
  if (text.trim()) return text.trim();
  throw new Refusal(`${path} is empty.`);
}

async function findLogin({ host, protocol }: URL): Promise<{ program: string; token: string } | undefined> {
  const [gh, tea] = await Promise.all([
    outputOf("gh", ["auth", "token", "--hostname", host]),
    outputOf("tea", ["login", "helper", "get"], `protocol=${protocol.slice(0, -1)}\nhost=${host}\n\n`),
  ]);
  const teaToken = /^password=(\S+)\s*$/m.exec(tea)?.[1];
  // A login by OAuth gives a JWT, which expires within the hour.
  if (teaToken && !teaToken.startsWith("eyJ")) return { program: "tea", token: teaToken };
  return /^\S+$/.test(gh) ? { program: "gh", token: gh } : undefined;
}

/** Empty if the program is missing, fails or hangs. */
function outputOf(program: string, args: string[], input = ""): Promise<string> {
  // gh would give these for any host but GitHub's own.
  const { GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN, ...env } = process.env;
  return new Promise((resolve) => {
    const child = execFile(program, args, { env, timeout: 10_000 }, (error, stdout) =>
      resolve(error ? "" : stdout.trim()),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}
