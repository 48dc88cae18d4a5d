import { execIn } from "../surroundings.ts";
import { LONGEST_POST, type Notifier } from "./notifier.ts";

const SCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

export const macos: Notifier = {
  program: "osascript",
  caveat: "macOS shows its notices only once Script Editor is allowed to, in System Settings > Notifications.",
  async post({ title, text, project }, around) {
    const argv = ["osascript", ...SCRIPT.flatMap((line) => ["-e", line]), "--", title, text];
    const { code, stderr } = await execIn(around, project)(argv, { timeout: LONGEST_POST });
    if (code !== 0) throw new Error(stderr.trim() || "osascript failed");
    // It succeeds whether or not it is allowed to show anything.
    return { isShown: false };
  },
};
