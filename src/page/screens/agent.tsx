import type { VNode } from "preact";
import { type Agent, call, useCall, type View } from "../daemon.ts";
import { drafts, saveDraft } from "../drafts.ts";
import { AgentFacts, type Goal, State } from "../parts/agent-facts.tsx";
import { Button, Composer, Copyable, useWork } from "../parts/controls.tsx";
import { Entries } from "../parts/entries.tsx";
import { Empty, Section, Words } from "../parts/text.tsx";
import { Timeline } from "../parts/timeline.tsx";
import { useShared } from "../state.ts";

export function AgentScreen({ view: { agents, inbox }, id }: { view: View; id: string }): VNode {
  const { result: timeline, error } = useCall("timeline", { conversation: id });
  const goal = useCall("goals.list", {}).result?.find(({ conversation }) => conversation === id);
  const agent = agents.find((each) => each.id === id);
  const unsent = useShared(drafts).get(`tell ${id}`);
  const entries = inbox.filter(({ conversation }) => conversation === id);
  return (
    <>
      <header class="title">
        <h1>{agent?.name ?? timeline?.name ?? "An agent"}</h1>
        {agent ? <State agent={agent} /> : <span class="state">ended</span>}
      </header>
      <div class="columns even">
        <div>
          {entries.length > 0 && (
            <Section title="Needs you">
              <Entries entries={entries} agents={agents} />
            </Section>
          )}
          {agent ? (
            <Controls agent={agent} goal={goal} />
          ) : (
            <Section title="At work on">
              <Empty>This agent is no longer running.</Empty>
              {unsent && (
                <div class="card step">
                  <h3>You had not sent this</h3>
                  <Copyable text={unsent.text} />
                </div>
              )}
            </Section>
          )}
        </div>
        <Section title="Timeline">{timeline ? <Timeline {...timeline} /> : error && <Empty>{error}</Empty>}</Section>
      </div>
    </>
  );
}

function Controls({ agent, goal }: { agent: Agent; goal: Goal | undefined }): VNode {
  const { id, name, project, lastReply } = agent;
  const stopGoal = async (): Promise<string> => (await call("goals.stop", { conversation: id }, project)).confirmation;
  const hasGoal = goal?.state === "active" || goal?.state === "paused";
  return (
    <Section title="At work on">
      <div class="card">
        <AgentFacts agent={{ ...agent, news: agent.waitsFor || !lastReply ? agent.news : null }} goal={goal} />
        {lastReply && !agent.waitsFor && (
          <blockquote aria-label="The end of its last reply">
            <Words text={lastReply} />
          </blockquote>
        )}
        <Composer
          name={`tell ${id}`}
          label={`Message to ${name}`}
          verb="Send"
          send={async (text) => (await call("agents.tell", { agent: id, text }, project)).done}
        />
        <footer class="row">
          <Button run={async () => (await call("agents.interrupt", { agent: id }, project)).done}>Interrupt</Button>
          {hasGoal && <Button run={stopGoal}>Stop the goal</Button>}
        </footer>
        {!hasGoal && <GoalForm agent={agent} />}
      </div>
    </Section>
  );
}

function GoalForm({ agent: { id, project } }: { agent: Agent }): VNode {
  const typed = useShared(drafts);
  const [isBusy, run] = useWork();
  const textOf = (part: string): string | undefined => typed.get(`goal ${part} ${id}`)?.text;
  const field = (part: string, label: string, placeholder: string): VNode => (
    <label>
      {label}
      <input
        {...{ placeholder, value: textOf(part) ?? "" }}
        autocapitalize="off"
        onInput={({ currentTarget }) => saveDraft(`goal ${part} ${id}`, { text: currentTarget.value })}
      />
    </label>
  );
  const submit = (form: HTMLFormElement): Promise<void> =>
    run(async () => {
      const ticked = new FormData(form);
      const terms = { text: textOf("text"), until: textOf("until"), tries: textOf("tries") };
      const ends = { todos: ticked.has("todos"), checks: ticked.has("checks") };
      const { confirmation } = await call("goals.set", { ...terms, ...ends, conversation: id }, project);
      for (const part of Object.keys(terms)) saveDraft(`goal ${part} ${id}`, undefined);
      return confirmation;
    });
  return (
    <details>
      <summary>Give it a goal</summary>
      <form
        class="fields"
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        {field("text", "What it should do", "Leave empty to keep its present job")}
        {field("until", "Until this command passes", "npm test")}
        <label class="tick">
          <input type="checkbox" name="todos" /> Until its todos are done
        </label>
        <label class="tick">
          <input type="checkbox" name="checks" /> Until the forge's checks pass
        </label>
        {field("tries", "Most tries", "5")}
        <button type="submit" class="main" aria-disabled={isBusy}>
          Set the goal
        </button>
      </form>
    </details>
  );
}
