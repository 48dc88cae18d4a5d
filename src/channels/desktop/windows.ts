import { randomBytes } from "node:crypto";
import { execIn } from "../surroundings.ts";
import { LONGEST_POST, type Notifier } from "./notifier.ts";

const PROGRAM = "powershell.exe";
/** Windows shows only the toasts of a registered program. */
const SENDER = "{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe";
const MANAGER =
  "$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]";

/** In Base64, no text can end the string that holds it. */
function literal(text: string): string {
  return `[Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('${Buffer.from(text).toString("base64")}'))`;
}

/** From within WSL. */
export const windows: Notifier = {
  program: PROGRAM,
  async post({ title, text, project }, around) {
    const run = async (...lines: string[]): Promise<void> => {
      const script = Buffer.from(["$ErrorActionPreference = 'Stop'", MANAGER, ...lines].join("\n"), "utf16le");
      const argv = [PROGRAM, "-NoProfile", "-NonInteractive", "-EncodedCommand", script.toString("base64")];
      const { code } = await execIn(around, project)(argv, { timeout: LONGEST_POST });
      if (code !== 0) throw new Error(`${PROGRAM} exited with ${code}`);
    };
    const tag = randomBytes(8).toString("hex");
    await run(
      "$content = $manager::GetTemplateContent('ToastText02')",
      "$texts = $content.GetElementsByTagName('text')",
      `$texts.Item(0).InnerText = ${literal(title)}`,
      `$texts.Item(1).InnerText = ${literal(text)}`,
      "$toast = [Windows.UI.Notifications.ToastNotification]::new($content)",
      `$toast.Tag = '${tag}'; $toast.Group = 'tactful'`,
      `$manager::CreateToastNotifier('${SENDER}').Show($toast)`,
    );
    // Windows takes a toast without a word even when it will not show it.
    return { isShown: false, close: () => run(`$manager::History.Remove('${tag}', 'tactful', '${SENDER}')`) };
  },
};
