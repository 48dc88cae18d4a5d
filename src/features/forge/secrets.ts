import type { Context } from "../../core/context.ts";
import { MASK, maskSecrets } from "../../secrets/index.ts";
import { loadRepositories } from "./repositories.ts";
import { forgeSettings } from "./settings.ts";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD/i;
/** A shorter value is a setting, such as a limit on tokens. */
const SHORTEST_SECRET = 12;

/** Masks secrets, knowing every repository's token and webhook secret, and the keys that the agent was given. */
export function withoutSecrets(context: Context, text: string): string {
  return maskSecrets(text, knownSecrets(context));
}

/** For a text that is to be tidied and cut before it is masked in full: part of a token would not be recognised. */
export function withoutKnownSecrets(context: Context, text: string): string {
  return knownSecrets(context).reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

function knownSecrets({ stateFolder, settings }: Context): string[] {
  const kept = loadRepositories(stateFolder).flatMap(({ token, webhook }) =>
    webhook ? [token, webhook.secret] : token,
  );
  const given = Object.entries(settings(forgeSettings).env)
    .filter(([name, value]) => SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET)
    .map(([, value]) => value);
  return [...kept, ...given].filter(Boolean);
}
