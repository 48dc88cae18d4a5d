import { nameOf } from "../../core/conversation.ts";
import { digest } from "../../core/digest.ts";
import { onOneLine } from "../../core/message.ts";
import { defineRule } from "../../core/rule.ts";
import { clip } from "../../core/text.ts";
import type { ToolCall } from "../../core/tool-call.ts";
import { maskSecrets } from "../../secrets/index.ts";

const TELL_AGENT_AT = 3;
const TELL_PERSON_AT = 6;
const COMMANDS_REMEMBERED = 50;

/** With these, a status other than zero is an answer. */
const QUESTIONS = /^([ef]?grep|rg|ag|test|\[\[?|diff|cmp|which|type|pgrep)$/;
const TRIMMINGS = /^(cd|head|tail|tee|cat|echo)$/;

/** The same for a command whose output is merely cut in another way. Undefined for a mere question. */
function keyOf({ commands, line }: ToolCall): string | undefined {
  const work = commands.filter(({ program, wraps }) => !wraps && !TRIMMINGS.test(program));
  const deeds = work.filter(({ program }) => !QUESTIONS.test(program));
  if (deeds.length > 0) return digest(deeds.map(({ folder, program, words }) => [folder, program, words]));
  return work.length > 0 ? undefined : digest(line);
}

export const stuck = defineRule({
  name: "stuck",
  label: "Stuck",
  description: "Tells an agent to step back when one command has failed three times running, and you at six",
  on: "tool.finished",
  enabled: false,
  if: { tool: "shell" },
  to: "agent",
  on_interrupt: "skip",
  mid_turn: true,
  check({ event, conversation, state, clear, service }) {
    const { data, content, subagent } = event;
    const key = content.call && keyOf(content.call);
    // A command that was cut short or denied has not failed.
    if (!key || !conversation || data.exit || subagent) return;
    // A pipe hides the exit status of most failing test runs.
    const tests = data.ok ? service("testRuns")?.resultOf(event) : undefined;
    if (tests === "unknown") return;
    const ok = data.ok && tests !== "failed";
    const { [key]: earlier = 0, ...others } = (state.failures ?? {}) as Record<string, number>;
    if (ok && earlier === 0) return;
    const failures = ok ? 0 : earlier + 1;
    const remembered = Object.fromEntries(Object.entries(others).slice(-COMMANDS_REMEMBERED));
    state.failures = ok ? remembered : { ...remembered, [key]: failures };
    if (ok) return clear(key);

    const excerpt = onOneLine(clip(maskSecrets(content.call?.line ?? ""), 200));
    if (failures === TELL_PERSON_AT) {
      const text = `${nameOf(conversation)} may be stuck. This has failed ${failures} times running:`;
      return { key, outlet: "inbox", text, excerpt };
    }
    if (failures !== TELL_AGENT_AT) return;
    const advice = "Step back: read the error, check what you assume, and try another way or ask the user.";
    return { key, text: `${advice} This has failed ${failures} times running:`, excerpt };
  },
});
