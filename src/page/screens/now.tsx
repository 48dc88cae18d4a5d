import type { VNode } from "preact";
import { type Agent, useCall, type View } from "../daemon.ts";
import { AgentFacts, State } from "../parts/agent-facts.tsx";
import { Entries } from "../parts/entries.tsx";
import { Empty, Facts, nameOfProject, Paged, Section, When } from "../parts/text.tsx";
import { agentPath } from "../router.ts";

export function Now({ view: { inbox, agents, ended } }: { view: View }): VNode {
  const { result: goals = [] } = useCall("goals.list", {});
  const snoozed = inbox.filter(({ snoozedUntil }) => snoozedUntil);
  const waiting = new Set(agents.filter(({ needsYou }) => needsYou).map(({ id }) => id));
  const open = inbox
    .filter(({ snoozedUntil }) => !snoozedUntil)
    .sort((a, b) => Number(waiting.has(b.conversation ?? "")) - Number(waiting.has(a.conversation ?? "")));
  const drawAgent = (agent: Agent): VNode => (
    <li key={agent.id} class="card agent">
      <header>
        <h3>
          <a href={agentPath(agent.id)}>{agent.name}</a>
        </h3>
        <State agent={agent} />
      </header>
      <AgentFacts agent={agent} goal={goals.find(({ conversation }) => conversation === agent.id)} />
    </li>
  );

  return (
    <div class="columns">
      <h1 class="unseen">Now</h1>
      <Section title="Needs you" count={open.length}>
        {open.length > 0 ? <Entries entries={open} agents={agents} /> : <Empty>Nothing needs you.</Empty>}
        {snoozed.length > 0 && (
          <details>
            <summary>{snoozed.length} snoozed</summary>
            <Entries entries={snoozed} agents={agents} />
          </details>
        )}
      </Section>
      <Section title="Agents" count={agents.length}>
        {agents.length > 0 ? (
          <Paged items={agents} look="cards" draw={drawAgent} />
        ) : (
          <Empty>No agent is running.</Empty>
        )}
        {ended.length > 0 && (
          <details>
            <summary>{ended.length} ended lately</summary>
            <ul class="card rows">
              {ended.map(({ id, name, project, lastSeenAt }) => (
                <li key={id}>
                  <a href={agentPath(id)}>{name}</a>
                  <Facts of={[project && nameOfProject(project), <When key="when" at={lastSeenAt} />]} />
                </li>
              ))}
            </ul>
          </details>
        )}
      </Section>
    </div>
  );
}

/** Where a push notice leads. */
export function OneEntry({ view: { inbox, agents }, id }: { view: View; id: string }): VNode {
  const entries = inbox.filter((entry) => entry.id === id);
  return (
    <div class="narrow">
      <h1 class="unseen">Entry {id}</h1>
      {entries.length > 0 ? (
        <Entries entries={entries} agents={agents} />
      ) : (
        <Empty>This has been settled, or replaced because something changed.</Empty>
      )}
      <p class="onward">
        <a href="/">See all that needs you</a>
      </p>
    </div>
  );
}
