import { hash } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { Refusal } from "../core/errors.ts";

export interface Paths {
  config: string;
  rules: string;
  /** Readable by its owner alone. */
  state: string;
  database: string;
  socket: string;
  lock: string;
  /** Meaningful only while the lock is held. */
  pid: string;
  log: string;
  /** Exists after `daemon stop`, and tells hooks and editors not to start the daemon. */
  stopped: string;
  /** The processes of the live agents, for commands that must know them without a daemon. */
  liveAgents: string;
  /** The `PATH` that the latest daemon started with. */
  lastPath: string;
}

/** macOS allows 104 bytes and Linux 108, with the terminator. */
const LONGEST_SOCKET_PATH = 100;

export function resolvePaths(env: NodeJS.ProcessEnv = process.env): Paths {
  const xdg = (variable: string, fallback: string): string => {
    const folder = env[variable];
    return join(folder && isAbsolute(folder) ? folder : join(env.HOME || homedir(), fallback), "tactful");
  };
  const home = env.TACTFUL_HOME ? resolve(env.TACTFUL_HOME) : undefined;
  const config = home ?? xdg("XDG_CONFIG_HOME", ".config");
  const state = home ? join(home, "state") : xdg("XDG_STATE_HOME", ".local/state");
  return {
    config: join(config, "config.toml"),
    rules: join(config, "rules"),
    state,
    database: join(state, "tactful.db"),
    socket: socketFor(state),
    lock: join(state, "daemon.lock"),
    pid: join(state, "daemon.pid"),
    log: join(state, "daemon.log"),
    stopped: join(state, "stopped"),
    liveAgents: join(state, "live-agents.json"),
    lastPath: join(state, "path.json"),
  };
}

/** Not in `XDG_RUNTIME_DIR` or `TMPDIR`: a hook, an editor and a shell must agree on it, and those differ between them. */
function socketFor(state: string): string {
  const beside = join(state, "daemon.sock");
  if (Buffer.byteLength(beside) <= LONGEST_SOCKET_PATH) return beside;
  return join(`/tmp/tactful-${process.getuid?.()}-${hash("sha256", state).slice(0, 16)}`, "daemon.sock");
}

/** A socket in `/tmp` could be another user's, who would then be sent our prompts. */
export function requireOwnSocket(socket: string): void {
  const owner = lstatSync(dirname(socket), { throwIfNoEntry: false })?.uid;
  if (owner !== undefined && owner !== process.getuid?.())
    throw new Refusal(`${dirname(socket)} belongs to another user.`);
}

/** Creates the folders of the state and the socket, for their owner alone. Refuses one that is someone else's. */
export function preparePrivateFolders({ state, socket }: Paths): void {
  for (const folder of [state, dirname(socket)]) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (lstatSync(folder).uid !== process.getuid?.()) throw new Refusal(`${folder} belongs to another user.`);
    chmodSync(folder, 0o700);
  }
}
