import { SECOND } from "../../core/duration.ts";
import type { Exec } from "../../core/helpers.ts";

/** What the system says of its own keyboard and screen. Each part is absent where it cannot be had. */
export interface Screen {
  /** Milliseconds since the last key or move of the mouse. */
  idleFor?: number;
  isLocked?: boolean;
}

const GNOME_IDLE = [
  ...["gdbus", "call", "--session", "--dest", "org.gnome.Mutter.IdleMonitor"],
  ...["--object-path", "/org/gnome/Mutter/IdleMonitor/Core", "--method", "org.gnome.Mutter.IdleMonitor.GetIdletime"],
];
const LOGIN_LOCK = ["loginctl", "show-session", "auto", "--property=LockedHint"];

export async function readScreen(exec: Exec, env: NodeJS.ProcessEnv, platform: string): Promise<Screen> {
  const read = async (argv: string[], pattern: RegExp): Promise<string | undefined> => {
    const result = await exec(argv, { timeout: SECOND }).catch(() => {});
    return result?.code === 0 ? pattern.exec(result.stdout)?.[1] : undefined;
  };
  // The person is not at this machine's screen, and WSL's display sees only Linux windows.
  if (env.SSH_CONNECTION || env.WSL_DISTRO_NAME) return {};
  if (platform === "darwin") {
    const [nanoseconds, lock] = await Promise.all([
      read(["ioreg", "-r", "-d", "1", "-c", "IOHIDSystem"], /"HIDIdleTime" = (\d+)/),
      read(["ioreg", "-n", "Root", "-d", "1"], /"(IOConsoleLocked|CGSSessionScreenIsLocked)" ?= ?Yes/),
    ]);
    return { idleFor: nanoseconds === undefined ? undefined : Number(nanoseconds) / 1e6, isLocked: Boolean(lock) };
  }
  if (!env.DISPLAY && !env.WAYLAND_DISPLAY) return {};
  const [gnome, lock] = await Promise.all([read(GNOME_IDLE, /uint64 (\d+)/), read(LOGIN_LOCK, /LockedHint=(yes)/)]);
  // Under Wayland, X sees only the input of its own windows.
  const idle = gnome ?? (env.WAYLAND_DISPLAY ? undefined : await read(["xprintidle"], /^(\d+)/));
  return { idleFor: idle === undefined ? undefined : Number(idle), isLocked: Boolean(lock) };
}
