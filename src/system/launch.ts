import { spawn } from "node:child_process";
import { closeSync, existsSync, openSync, renameSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { Refusal } from "../core/errors.ts";
import { type Paths, preparePrivateFolders } from "./paths.ts";
import { packagePath } from "./self.ts";

/** What a daemon prints when it serves, or when another one holds the lock. Anything else is why it cannot start. */
export const LAUNCHED = "launched";

const LARGEST_LOG = 1024 * 1024;
/** The daemon outlives the shell that starts it, so it takes none of that shell's keys or repository settings. */
const INHERITED =
  /^(HOME|PATH|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|DISPLAY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS|XAUTHORITY|SSH_(CONNECTION|TTY)|WSL_(DISTRO_NAME|INTEROP)|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|GIT_SSH\w*|GIT_SSL_CA\w+|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|(https?|all|no)_proxy)$/i;

function daemonEnvironment({ state }: Paths, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => INHERITED.test(name)));
  return env.TACTFUL_HOME ? { ...inherited, TACTFUL_HOME: dirname(state) } : inherited;
}

/** Starts a daemon in the background. Resolves once it serves, or has found that another is running. */
export async function launchDaemon(paths: Paths, env: NodeJS.ProcessEnv = process.env): Promise<void> {
  preparePrivateFolders(paths);
  if ((statSync(paths.log, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG)
    renameSync(paths.log, `${paths.log}.old`);
  const log = openSync(paths.log, "a", 0o600);
  const home = env.HOME || homedir();
  const child = spawn(
    existsSync(process.execPath) ? process.execPath : "node",
    ["--max-semi-space-size=4", packagePath("dist", "daemon.js")],
    {
      cwd: statSync(home, { throwIfNoEntry: false }) ? home : "/",
      env: daemonEnvironment(paths, env),
      detached: true,
      stdio: ["ignore", "pipe", log],
    },
  );
  closeSync(log);
  child.on("error", (error) => child.stdout?.destroy(error)).unref();
  const said = child.stdout ? (await text(child.stdout)).trim() : "";
  if (said !== LAUNCHED) throw new Refusal(said || `The daemon did not start. See ${paths.log}.`);
}
