import type { ExecResult } from "../core/helpers.ts";
import { outputOf, type RunGit, records } from "./quiet.ts";

/** The last value of each key. Section and key names are in lower case; branch and remote names are as written. */
export type GitConfig = ReadonlyMap<string, string>;

export const LIST_CONFIG = ["config", "--list", "-z"];

/**
 * The same git, which lists its config once for a `status` and what stands next to that, as all of them need it. The
 * list is dropped as soon as the caller waits for anything else, since that may change the config.
 */
export function listingConfigOnce(run: RunGit): RunGit {
  let listed: ReturnType<RunGit> | undefined;
  let running = 0;
  const dropIfIdle = (): void => {
    if (running === 0) listed = undefined;
  };
  const counted: RunGit = (args, options) => {
    running++;
    return run(args, options).finally(() => {
      if (--running === 0 && listed) setImmediate(dropIfIdle);
    });
  };
  return (args, options) => {
    if (args.join() !== LIST_CONFIG.join() || options?.cwd !== undefined) {
      if (!args.includes("status")) listed = undefined;
      return counted(args, options);
    }
    listed ??= counted(args, options);
    return listed;
  };
}

export async function readConfig(run: RunGit): Promise<GitConfig> {
  return configIn(await run(LIST_CONFIG));
}

export function configIn(listed: ExecResult): GitConfig {
  const entries = records(outputOf(listed));
  return new Map(
    entries.map((entry) => {
      const [key = "", ...lines] = entry.split("\n");
      return [key, lines.join("\n")];
    }),
  );
}

/** The configured remotes, `origin` first. A name that git would read as an option is left out. */
export function remotesOf(config: GitConfig): string[] {
  const names = [...config.keys()].flatMap((key) => /^remote\.([^-].*)\.url$/.exec(key)?.[1] ?? []);
  return names.toSorted((left, right) => Number(right === "origin") - Number(left === "origin"));
}

/** Whether only named branches of the remote get a remote-tracking ref, as after `clone --depth 1`. */
export function isSingleBranch(config: GitConfig, remote: string): boolean {
  return /^\+?refs\/heads\/[^*]+$/.test(config.get(`remote.${remote}.fetch`) ?? "");
}
