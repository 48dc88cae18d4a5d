import type { Alert, AlertHead, Channel } from "../../core/channel.ts";
import { messageOf } from "../../core/errors.ts";
import type { Diagnosis } from "../../core/feature.ts";
import type { InboxEntry } from "../../core/nudge.ts";
import { clip, printable } from "../../core/text.ts";
import { execIn, type Surroundings } from "../surroundings.ts";
import { textOf, titleOf } from "../wording.ts";
import { linux } from "./linux.ts";
import { macos } from "./macos.ts";
import { LONGEST_POST, type Notifier, type Posting } from "./notifier.ts";
import { overSsh } from "./ssh.ts";
import { windows } from "./windows.ts";

const JUMP = "jump";

/** Notifications on the screen that the person sits at. */
export class Desktop implements Channel {
  readonly name = "the desktop";
  readonly rung = "desk";
  readonly #around: Surroundings;
  /** In memory only, since after a new login the system's ids are other programs'. */
  readonly #postings = new Map<string, Posting>();

  constructor(around: Surroundings) {
    this.#around = around;
  }

  readonly takes = ({ project }: Pick<InboxEntry, "project">): boolean =>
    this.#around.settings(project ?? undefined).desktop_notifications;

  async send(alert: Alert): Promise<"shown" | "sent"> {
    const project = alert.project ?? undefined;
    const canJump = alert.entries[0]?.actions.some(({ id, harmless }) => id === JUMP && harmless);
    const jump = (): void => void this.#jump(alert).catch((error) => this.#around.log(`No jump: ${messageOf(error)}`));
    const note = { title: titleOf(alert), text: textOf(alert), project, onClick: canJump ? jump : undefined };
    const posting = await this.#notifier(project).post(note, this.#around);
    this.#postings.set(alert.id, posting);
    return posting.isShown ? "shown" : "sent";
  }

  /** A note that cannot be closed soon goes by itself. */
  async withdraw({ id }: AlertHead): Promise<void> {
    const posting = this.#postings.get(id);
    this.#postings.delete(id);
    await posting?.close?.().catch(() => {});
  }

  /** Says something that is no entry of the inbox. A failure is only logged. */
  async say(text: string): Promise<void> {
    if (!this.takes({ project: null })) return;
    await this.#notifier(undefined)
      .post({ title: "Tactful", text: clip(printable(text), 300) }, this.#around)
      .catch((error) => this.#around.log(`No desktop notification: ${messageOf(error)}`));
  }

  async diagnose(project: string | undefined): Promise<Diagnosis> {
    const { program, caveat = "" } = this.#notifier(project);
    if (!program) return { name: "desktop", status: "ok", text: caveat };
    const found = await execIn(this.#around, project)(["/bin/sh", "-c", 'command -v "$0"', program]);
    if (found.code === 0) return { name: program, status: "ok", text: `${found.stdout.trim()} ${caveat}`.trim() };
    return { name: program, status: "warning", text: "It is not on the PATH, so there are no desktop notifications." };
  }

  #notifier(project: string | undefined): Notifier {
    const session = this.#around.session(project);
    const local = session.WSL_DISTRO_NAME ? windows : this.#around.platform === "darwin" ? macos : linux;
    return session.SSH_CONNECTION ? overSsh(local) : local;
  }

  async #jump({ id, project }: AlertHead): Promise<void> {
    const { actions } = this.#around.engine();
    const step = await actions.begin({ id, action: JUMP });
    if ("done" in step) return;
    const exec = execIn(this.#around, project ?? undefined);
    const ran =
      "argv" in step ? await exec(step.argv, { cwd: step.cwd, timeout: LONGEST_POST }).catch(() => {}) : undefined;
    await actions.finish(id, ran?.code === 0);
  }
}
