import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { formatRelative } from "../../core/duration.ts";
import type { Step } from "../../core/finding.ts";
import type { InboxEntry } from "../../core/nudge.ts";
import { type Agent, call } from "../daemon.ts";
import { drafts, saveDraft, sending } from "../drafts.ts";
import { agentPath, rulePath } from "../router.ts";
import { useShared } from "../state.ts";
import { Button, Composer, Copyable, ForAWhile } from "./controls.tsx";
import { Facts, nameOfProject, Paged, When, Words } from "./text.tsx";

type Action = InboxEntry["actions"][number];

/** A card that has just come, or moved, may be under a finger that was aiming at another. */
const SETTLES_IN = 500;

/** It outlasts the entry's id, which changes with the evidence. */
function draftName({ rule, project, conversation, key }: InboxEntry, action: Action): string {
  return JSON.stringify([rule, project, conversation, key, action.id]);
}

function shellWord(word: string): string {
  return /^[\w./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function Entries({ entries, agents }: { entries: InboxEntry[]; agents: Agent[] }): VNode {
  const draw = (entry: InboxEntry, place: number): VNode => (
    <Entry key={entry.id} entry={entry} place={place} agent={agents.find(({ id }) => id === entry.conversation)} />
  );
  return <Paged items={entries} look="cards" draw={draw} />;
}

function Entry({ entry, place, agent }: { entry: InboxEntry; place: number; agent: Agent | undefined }): VNode {
  const { id, rule, label, project, priority, text, actions, createdAt, snoozedUntil } = entry;
  const [handed, setHanded] = useState<{ step: Step; command: string[] }>();
  const [settledAt, setSettledAt] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setSettledAt(place), SETTLES_IN);
    return () => clearTimeout(timer);
  }, [place]);
  const isHeld = settledAt !== place;

  const act = async (action: Action, input?: string): Promise<string | undefined> => {
    const step = await call("act", { id, action: action.id, input }, project);
    if ("done" in step) return step.done;
    setHanded({ step, command: ["tactful", "act", id, action.id, ...(input ? ["--", input] : [])] });
    return undefined;
  };
  const snooze = async (duration: string): Promise<string> => {
    const { until } = await call("inbox.snooze", { id, duration });
    return `It is back ${formatRelative(until, Date.now())}.`;
  };
  const isUrgent = !snoozedUntil && (priority === "high" || priority === "critical" || agent?.waitsFor);

  return (
    <li class={isUrgent ? "card urgent" : "card"}>
      <article aria-label={label}>
        <header>
          <h3>
            <a href={`/entries/${id}`}>{label}</a>
          </h3>
          <Facts
            of={[
              agent && <a href={agentPath(agent.id)}>{agent.name}</a>,
              project && nameOfProject(project),
              snoozedUntil ? (
                <>
                  back <When at={snoozedUntil} />
                </>
              ) : (
                <When at={createdAt} />
              ),
            ]}
          />
        </header>
        <Words text={text} />
        {actions.map(
          (action) =>
            action.asks && (
              <Composer
                key={action.id}
                name={draftName(entry, action)}
                {...{ label: action.asks, verb: action.label, answers: text }}
                send={(input) => act(action, input)}
              />
            ),
        )}
        <footer class="row">
          {actions.map(
            (action) =>
              !action.asks && (
                <Button key={action.id} isHeld={isHeld} run={() => act(action)}>
                  {action.label}
                </Button>
              ),
          )}
          <span class="row tight end">
            <ForAWhile verb="Snooze" run={snooze} />
            <Button look="plain" isHeld={isHeld} run={() => call("dismiss", { id }).then(() => "Dismissed.")}>
              Dismiss
            </Button>
            <a class="plain" href={rulePath(rule, project)}>
              Why?
            </a>
          </span>
        </footer>
        <div role="status">{handed && <HandedStep {...handed} />}</div>
      </article>
    </li>
  );
}

function HandedStep({ step, command }: { step: Step; command: string[] }): VNode {
  if ("url" in step && /^https?:\/\//i.test(step.url)) {
    return (
      <p class="step">
        <a href={step.url} target="_blank" rel="noreferrer">
          {step.url}
        </a>
      </p>
    );
  }
  return (
    <div class="step">
      <p class="quiet">This needs a terminal. Run:</p>
      <Copyable text={command.map(shellWord).join(" ")} />
    </div>
  );
}

/** Answers whose entry was settled elsewhere while they were being typed. */
export function StrandedDrafts({ inbox }: { inbox: InboxEntry[] }): VNode | null {
  const answers = [...useShared(drafts)].filter(([name, draft]) => draft.answers && !sending.has(name));
  if (answers.length === 0) return null;
  const open = new Set(inbox.flatMap((entry) => entry.actions.map((action) => draftName(entry, action))));
  const stranded = answers.filter(([name]) => !open.has(name));
  if (stranded.length === 0) return null;
  return (
    <ul class="cards stranded">
      {stranded.map(([name, { text, answers = "" }]) => (
        <li key={name} class="card">
          <h3>This was settled before you sent your answer</h3>
          <Words text={answers} />
          <Copyable text={text} />
          <footer class="row">
            <Button run={async () => saveDraft(name, undefined)}>Discard</Button>
          </footer>
        </li>
      ))}
    </ul>
  );
}
