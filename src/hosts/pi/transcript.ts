import { join } from "node:path";
import { count, type Fields, fields, list, text, textOfBlocks } from "../fields.ts";
import { foldersStarting } from "../folders.ts";
import { contentOf, type Transcriber, type TranscriptFormat } from "../transcriber.ts";
import { abilitiesOf, toolSignal } from "./translate.ts";

/** Rows are read in the order of their writing, so branches of the session's tree follow one another. */
export const piTranscript: TranscriptFormat = {
  host: "pi",
  title: "pi",
  abilities: abilitiesOf({ hasUI: true }),
  foldersOf: (folder, project) => foldersStarting(join(folder, "sessions"), `-${project.replace(/[/\\:]/g, "-")}-`),
  recognises: ({ type, cwd, message }) =>
    (type === "session" && typeof cwd === "string") || (type === "message" && "role" in fields(message)),

  read(row, transcriber) {
    if (row.type === "session") {
      transcriber.session = text(row.id) ?? transcriber.session;
      transcriber.cwd = text(row.cwd) ?? transcriber.cwd;
    } else if (row.type === "message") readMessage(fields(row.message), transcriber);
    else if (row.type === "compaction") transcriber.compacted();
    else if (row.type === "custom_message") {
      transcriber.cue({ text: textOfBlocks(row.content), from: row.customType === "tactful" ? "tactful" : "host" });
    }
  },
};

function readMessage(message: Fields, transcriber: Transcriber): void {
  if (message.role === "user") {
    transcriber.prompt({ text: textOfBlocks(contentOf(message)), steers: transcriber.isBetweenSteps });
  } else if (message.role === "toolResult") {
    transcriber.toolFinished(message.toolCallId, ({ input }) => toolSignal({ ...message, input }));
  } else if (message.role === "assistant") readReply(message, transcriber);
}

function readReply(message: Fields, transcriber: Transcriber): void {
  const content = contentOf(message);
  const { stopReason, usage } = message;
  transcriber.working();
  transcriber.details.contextTokens = count(fields(usage).totalTokens) || transcriber.details.contextTokens;
  const calls = list(content).filter(({ type }) => type === "toolCall");
  if (stopReason === "aborted") transcriber.interrupt();
  // pi tries again after some errors, within the same turn.
  else if (stopReason === "error" || calls.length === 0)
    transcriber.lastWord(textOfBlocks(content), stopReason === "error");
  else for (const { id, name, arguments: input } of calls) transcriber.toolStarted(id, name, input);
}
