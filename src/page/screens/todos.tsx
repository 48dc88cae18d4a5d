import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { printable } from "../../core/text.ts";
import { describeInstant, describeRepeat, describeWhen } from "../../when/describe.ts";
import { ownLocality } from "../../when/locality.ts";
import { call, type View } from "../daemon.ts";
import { Button, Composer, useWork } from "../parts/controls.tsx";
import { Entries } from "../parts/entries.tsx";
import { Empty, Facts, nameOfProject, Paged, Section, When } from "../parts/text.tsx";

type Todo = View["todos"][number];

const locality = (): ReturnType<typeof ownLocality> => ownLocality({ LANG: navigator.language });

export function Todos({ view }: { view: View }): VNode {
  const projects = [...new Set([...view.todos.map(({ project }) => project), ...view.projects])];
  return (
    <div class="columns">
      <h1 class="unseen">Todos and reminders</h1>
      <div>
        {projects.map((project) => (
          <ProjectTodos key={project} project={project} todos={view.todos.filter((todo) => todo.project === project)} />
        ))}
        {projects.length === 0 && (
          <Section title="Todos">
            <Empty>
              No project is open. Run <code>tactful web</code> in one to see its todos.
            </Empty>
          </Section>
        )}
      </div>
      <Reminders view={view} />
    </div>
  );
}

function ProjectTodos({ project, todos }: { project: string; todos: Todo[] }): VNode {
  const draw = (todo: Todo, place: number): VNode => {
    const before = todos[place - 1];
    const isNewList = before?.list !== todo.list;
    return (
      <li key={todo.id}>
        {isNewList && (before || todo.title !== "Todo") && <h3>{printable(todo.title)}</h3>}
        {todo.section && (isNewList || before?.section !== todo.section) && <h4>{printable(todo.section)}</h4>}
        <TodoBox todo={todo} />
      </li>
    );
  };
  const open = todos.filter(({ status }) => status === "pending" || status === "in_progress");
  return (
    <Section title={nameOfProject(project)} count={open.length}>
      <div class="card">
        {todos.length > 0 ? <Paged items={todos} look="todos" draw={draw} /> : <p class="quiet">No todos yet.</p>}
        <Composer
          isOneLine
          name={`todo ${project}`}
          label="A new todo"
          verb="Add"
          send={(text) => call("todo.add", { text }, project)}
        />
      </div>
    </Section>
  );
}

function TodoBox({ todo }: { todo: Todo }): VNode {
  const { id, project, text, status, depth } = todo;
  const [, run] = useWork();
  // The tick shows at once, and gives way to the next list that the daemon sends.
  const [wish, setWish] = useState<{ over: Todo; isDone: boolean }>();
  const isDone = wish?.over === todo ? wish.isDone : status === "completed";
  const toggle = async (): Promise<void> => {
    setWish({ over: todo, isDone: !isDone });
    await call(isDone ? "todo.reopen" : "todo.done", { ids: [id] }, project).catch((error) => {
      setWish(undefined);
      throw error;
    });
  };
  return (
    <label class={`tick ${status}`} style={{ marginLeft: `${Math.min(depth, 5) * 1.6}rem` }}>
      <input type="checkbox" checked={isDone} onChange={() => run(toggle)} />
      <span>{printable(text)}</span>
      {status === "in_progress" && <span class="state working">in progress</span>}
      {status === "cancelled" && <span class="state">cancelled</span>}
    </label>
  );
}

function Reminders({ view: { inbox, agents, reminders, timers } }: { view: View }): VNode {
  const rung = inbox.filter(({ rule }) => rule === "reminder");
  const coming = [
    ...reminders.map((reminder) => ({ ...reminder, agent: undefined, cancel: "reminders.cancel" as const })),
    ...timers.map((timer) => ({ ...timer, cancel: "timers.cancel" as const })),
  ].sort((a, b) => a.due - b.due);
  const add = async (text: string): Promise<string> => {
    const reminder = await call("reminders.add", { words: text.split(/\s+/), ...locality() });
    const rings = `It rings ${describeWhen(reminder, Date.now(), locality())}.`;
    return [rings, reminder.guess, reminder.held].filter(Boolean).join(" ");
  };
  const draw = ({ id, text, agent, cancel, ...when }: (typeof coming)[number]): VNode => (
    <li key={`${cancel} ${id}`}>
      <div>
        <p>{printable(text)}</p>
        <Facts
          of={[
            <When key="when" at={when.due} />,
            describeInstant(when.due, Date.now(), locality()),
            describeRepeat(when),
            agent && `for ${agent}`,
          ]}
        />
      </div>
      <Button look="plain" label={`Cancel: ${text}`} run={() => call(cancel, { id }).then(() => `Cancelled: ${text}`)}>
        Cancel
      </Button>
    </li>
  );
  return (
    <Section title="Reminders" count={rung.length + coming.length}>
      {rung.length > 0 && <Entries entries={rung} agents={agents} />}
      <div class="card">
        {coming.length > 0 ? <Paged items={coming} look="rows" draw={draw} /> : <p class="quiet">None is set.</p>}
        <Composer isOneLine name="reminder" label="When and what: 20m Stand up" verb="Remind" send={add} />
      </div>
    </Section>
  );
}
