import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { HOUR, SECOND } from "../../core/duration.ts";
import { execIn, type Surroundings } from "../surroundings.ts";
import { LONGEST_POST, type Note, type Notifier, type Posting } from "./notifier.ts";

const PROGRAM = "notify-send";
const CLOSE = [
  ...["gdbus", "call", "--session", "--dest", "org.freedesktop.Notifications"],
  ...["--object-path", "/org/freedesktop/Notifications", "--method", "org.freedesktop.Notifications.CloseNotification"],
];
/** Some versions keep the id in a buffer for as long as they wait for a click, unless `stdbuf` stops them. */
const UNBUFFERED = 'command -v stdbuf >/dev/null && exec stdbuf -oL "$0" "$@"; exec "$0" "$@"';
const WAIT_FOR_ID = 5 * SECOND;

export const linux: Notifier = {
  program: PROGRAM,
  async post(note, around) {
    const options = ["--print-id", ...(note.onClick ? ["--action=default=Go to the agent"] : [])];
    // Before libnotify 0.7.10 there are neither ids nor actions.
    return notifySend(options, note, around).catch((error) =>
      /unknown option/i.test(error.message) ? notifySend([], note, around) : Promise.reject(error),
    );
  },
};

/** It prints the id once the server has taken the note, and then the action if there is a click. */
function notifySend(
  options: string[],
  { title, text, project, onClick }: Note,
  around: Surroundings,
): Promise<Posting> {
  const child = spawn(
    "/bin/sh",
    ["-c", UNBUFFERED, PROGRAM, "--app-name=Tactful", ...options, "--", title, literal(text)],
    {
      cwd: "/",
      env: { ...around.session(project), LANGUAGE: "en" },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: onClick ? HOUR : LONGEST_POST,
    },
  );
  const stop = (): void => void child.kill();
  process.once("exit", stop);
  let id: string | undefined;
  let complaint = "";
  const close = async (): Promise<void> => {
    // On an interrupt it closes its own note.
    if (child.exitCode === null) child.kill("SIGINT");
    if (id) await execIn(around, project)([...CLOSE, id], { timeout: LONGEST_POST });
  };
  return new Promise((resolve, reject) => {
    const unsure = onClick && setTimeout(resolve, WAIT_FOR_ID, { isShown: false, close });
    child.stderr.on("data", (chunk) => {
      complaint += chunk;
    });
    createInterface({ input: child.stdout }).on("line", (line) => {
      if (line === "default") onClick?.();
      if (!/^[1-9]\d*$/.test(line)) return;
      id = line;
      resolve({ isShown: true, close });
    });
    child.on("error", reject);
    child.on("close", (code) => {
      clearTimeout(unsure);
      process.off("exit", stop);
      if (code === 0) resolve({ isShown: true, close });
      else if (code === 127) reject(new Error(`${PROGRAM} is not on the PATH`));
      else reject(new Error(complaint.trim() || `${PROGRAM} failed`));
    });
  });
}

/** notify-send expands backslashes in the body, and servers read it as markup. */
function literal(text: string): string {
  return text.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
