import { relative } from "node:path";
import { defineRule } from "../../core/rule.ts";
import { clip, printable } from "../../core/text.ts";

const NAMED = 3;

interface Memory {
  /** The first few source files that it wrote since it last ran the tests, or was asked to. */
  files?: string[];
}

export const untestedChanges = defineRule({
  name: "untested_changes",
  label: "Untested changes",
  description: "Asks an agent that changed source, and stopped without running the tests, to run them.",
  on: ["file.written", "tests.passed", "tests.failed", "tests.ran", "turn.ended"],
  to: "agent",
  moment: "continue",
  on_interrupt: "skip",
  enabled: false,
  check(context) {
    const { conversation, event } = context;
    const memory: Memory = context.state;
    const { files = [] } = memory;
    if (!conversation?.project || event.project !== conversation.project || event.origin === "replay") return;

    if (event.kind === "file.written") {
      // A write that names no conversation is the person's, and is offered to all of the project's.
      if (!event.conversation || !context.service("source")?.isSource(event.data.path)) return;
      memory.files = [...new Set([...files, relative(conversation.project, event.data.path)])].slice(0, NAMED + 1);
      return;
    }
    // A failed turn cannot be continued, so its changes wait for the next.
    if (event.kind === "turn.ended" && event.data.outcome === "failed") return;
    memory.files = undefined;
    if (event.kind !== "turn.ended") return context.clear();
    if (event.data.outcome === "interrupted") return context.explain("the turn was interrupted");
    if (files.length === 0) return context.explain("it has changed no source since the tests last ran");
    const names = files.slice(0, NAMED).map((file) => clip(printable(file), 100));
    return {
      text: `You changed ${names.join(", ")}${files.length > NAMED ? " and more" : ""}, and have not run the tests since. Run them, or say why not.`,
    };
  },
});
