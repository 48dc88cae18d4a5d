import type { ComponentChildren, VNode } from "preact";
import { formatDuration } from "../../core/duration.ts";
import type { Outcome } from "../../core/nudge.ts";
import { plural } from "../../core/text.ts";
import type { OutputOf } from "../daemon.ts";
import { rulePath } from "../router.ts";
import { Empty, Facts, nameOfProject, Paged, When, Words } from "./text.tsx";

type Props = OutputOf<"timeline">;
type Past = Props["past"][number];

const WANTS = { permission: "permission", dialog: "an answer in a dialog", question: "an answer" };
/** How each outcome looks, and what it is called. Any other is a plain line. */
const LOOKS: Partial<Record<Outcome, [look: string, title: string]>> = {
  handed: ["injected", "Sent to the agent"],
  delivered: ["injected", "Sent to the host"],
  held: ["withheld", "Held back"],
  dropped: ["withheld", "Not sent"],
  denied: ["verdict", "Denied"],
  asked: ["verdict", "Made to ask"],
  warned: ["verdict", "Warned"],
  broken: ["verdict", "Broken rule"],
};

function sentenceFor(event: Extract<Past, { kind: string }>): string {
  switch (event.kind) {
    case "conversation.started":
      return event.data.source === "resume" ? "The conversation was resumed" : "The conversation began";
    case "conversation.ended":
      return event.data.crashed ? "Its host stopped unexpectedly" : "The conversation ended";
    case "prompt.submitted":
      return event.origin === "person" ? "You began a turn" : "A turn began";
    case "turn.resumed":
      return "The turn went on";
    case "turn.ended": {
      const { outcome, durationMs, toolCalls, failure } = event.data;
      const how = outcome === "interrupted" ? "was interrupted" : failure ? `failed (${failure.cause})` : outcome;
      return `The turn ${how} after ${formatDuration(durationMs)} and ${plural(toolCalls, "tool call")}`;
    }
    case "wait.began":
      return `It began to wait for ${WANTS[event.data.kind]}${event.data.tool ? ` (${event.data.tool})` : ""}`;
    case "wait.ended":
      return `Its wait for ${WANTS[event.data.kind]} ended`;
    case "context.compacted":
      return "Its context was compacted";
  }
}

export function Timeline({ past, queued, project }: Props): VNode {
  const ruleLink = (rule: string): VNode => <a href={rulePath(rule, project)}>{rule}</a>;
  const draw = (item: Past, place: number): VNode => {
    const when = <When at={item.at} />;
    if ("kind" in item) {
      return (
        <li key={past.length - place} class={item.kind === "wait.began" ? "wait" : undefined}>
          <span>{sentenceFor(item)}</span> {when}
        </li>
      );
    }
    const { rule, label, source, outcome, reason } = item;
    const [look, title] = LOOKS[outcome] ?? [];
    if (!title) {
      return (
        <li key={past.length - place} class="aside">
          <span>
            {label} · {outcome}: {reason}
          </span>
          {when}
        </li>
      );
    }
    const facts = [ruleLink(rule), source && nameOfProject(source), when];
    return <Apart key={past.length - place} {...{ look, title, label, reason, facts }} />;
  };
  if (past.length + queued.length === 0) return <Empty>Nothing has happened in the last week.</Empty>;
  return (
    <>
      {queued.length > 0 && (
        <ul class="timeline">
          {queued.map(({ id, rule, label, text, heldBecause: reason = "it waits for its moment" }) => (
            <Apart
              key={id}
              look="withheld"
              title="Not sent yet"
              {...{ label, reason, text }}
              facts={[ruleLink(rule)]}
            />
          ))}
        </ul>
      )}
      <Paged items={past} look="timeline" draw={draw} />
    </>
  );
}

interface ApartProps {
  look: string | undefined;
  title: string;
  label: string;
  reason: string;
  text?: string;
  facts: ComponentChildren[];
}

/** What Tactful did, or held back, as opposed to what the agent and the person did. */
function Apart({ look, title, label, reason, text, facts }: ApartProps): VNode {
  return (
    <li class={look}>
      <div class="apart">
        <p>
          <span class="tag">{title}</span> <strong>{label}</strong>
        </p>
        {text && <Words text={text} />}
        <p class="reason">{reason}</p>
        <Facts of={facts} />
      </div>
    </li>
  );
}
