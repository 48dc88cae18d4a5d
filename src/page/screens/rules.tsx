import type { VNode } from "preact";
import { formatRelative } from "../../core/duration.ts";
import { call, type OutputOf, useCall } from "../daemon.ts";
import { Chart, total, useDays } from "../parts/chart.tsx";
import { Button, ForAWhile, useWork } from "../parts/controls.tsx";
import { Empty, Facts, nameOfProject, Paged, Section, When } from "../parts/text.tsx";
import { go, rulePath } from "../router.ts";

type Rule = OutputOf<"list">[number];
type Project = string | undefined;

const FOLDS: Record<NonNullable<Rule["folded"]>, string> = {
  "no agent": "for coding agents, once one is connected",
  "no forge": "for a forge, once one is connected",
  bookkeeping: "that work behind the scenes",
};

export function Rules({ projects, project }: { projects: string[]; project: Project }): VNode {
  const { result: rules, error } = useCall("list", {}, project);
  const days = useDays();
  const draw = (rule: Rule): VNode => {
    const own = days.filter((day) => day.rule === rule.name);
    const shown = total(own, "shown");
    return (
      <li key={rule.name}>
        <div>
          <p>
            <a href={rulePath(rule.name, project)}>{rule.name}</a> <Standing rule={rule} />
          </p>
          <p class="quiet">{rule.error ?? (rule.description || rule.when)}</p>
          {shown > 0 && (
            <Facts of={[`shown ${shown}`, `acted on ${total(own, "acted")}`, `dismissed ${total(own, "dismissed")}`]} />
          )}
        </div>
        <Switch rule={rule} project={project} />
      </li>
    );
  };
  const inGroups = (members: Rule[]): VNode[] =>
    [...new Set(members.map(({ group }) => group))].map((title) => {
      const own = members.filter(({ group }) => group === title);
      return (
        <Section key={title} title={title} count={own.length}>
          <ul class="card rows rules">{own.map(draw)}</ul>
        </Section>
      );
    });
  const foldedAs = (reason: string | undefined): Rule[] => rules?.filter(({ folded }) => folded === reason) ?? [];
  return (
    <>
      <header class="title">
        <h1>Rules</h1>
        {projects.length > 1 && (
          <select
            aria-label="Project"
            value={project}
            onChange={(event) => go(rulePath(undefined, event.currentTarget.value))}
          >
            {projects.map((path) => (
              <option key={path} value={path}>
                {nameOfProject(path)}
              </option>
            ))}
          </select>
        )}
      </header>
      <Section title="The last four weeks, in all projects">
        <Chart days={days} />
      </Section>
      {error && !rules && <Empty>{error}</Empty>}
      {inGroups(foldedAs(undefined))}
      {Object.entries(FOLDS).map(([reason, words]) => {
        const members = foldedAs(reason);
        return (
          members.length > 0 && (
            <details key={reason}>
              <summary>
                {members.length} {words}
              </summary>
              <ul class="card rows rules">{members.map(draw)}</ul>
            </details>
          )
        );
      })}
    </>
  );
}

export function RuleScreen({ name, project }: { name: string; project: Project }): VNode {
  const rule = useCall("list", {}, project).result?.find((each) => each.name === name);
  const { result: history, error } = useCall("why", { rule: name }, project);
  const days = useDays().filter((day) => day.rule === name);
  const snooze = async (duration: string): Promise<string> => {
    const { until } = await call("snooze", { rule: name, duration }, project);
    return `${name} is back ${formatRelative(until, Date.now())}.`;
  };
  const draw = ({ at, outcome, reason }: OutputOf<"why">[number], place: number): VNode => (
    <li key={place}>
      <span>
        <strong>{outcome}</strong>: {reason}
      </span>
      <When at={at} />
    </li>
  );
  return (
    <>
      <header class="title">
        <h1>{name}</h1>
        {rule && <Switch rule={rule} project={project} />}
        {rule && <Standing rule={rule} />}
      </header>
      {rule && (
        <div class="card lead">
          {rule.description && <p>{rule.description}</p>}
          <p class="quiet">It may next speak {rule.next}.</p>
          <Facts of={[rule.when, project && nameOfProject(project), rule.source]} />
          <footer class="row">
            <ForAWhile verb="Snooze" run={snooze} />
            {rule.snoozedUntil && <Button run={() => call("reset", { rule: name }, project)}>Reset</Button>}
          </footer>
        </div>
      )}
      <Section title="The last four weeks, in all projects">
        <Chart days={days} />
      </Section>
      <Section title="Why">
        {history ? <Paged items={history} look="timeline" draw={draw} /> : error && <Empty>{error}</Empty>}
      </Section>
    </>
  );
}

function Standing({ rule: { state, snoozedUntil } }: { rule: Rule }): VNode | null {
  if (state === "broken") return <span class="state broken">broken</span>;
  if (state !== "snoozed" || !snoozedUntil) return null;
  return <span class="state waiting">snoozed, back {formatRelative(snoozedUntil, Date.now())}</span>;
}

function Switch({ rule: { name, enabled }, project }: { rule: Rule; project: Project }): VNode {
  const [, run] = useWork();
  const flip = (): Promise<unknown> => call("switch", { rule: name, enabled: !enabled }, project);
  return <button type="button" role="switch" aria-label={name} aria-checked={enabled} onClick={() => run(flip)} />;
}
