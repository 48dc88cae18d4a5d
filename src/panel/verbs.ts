import { basename } from "node:path";
import { Client } from "../client/index.ts";
import { runStep } from "../client/steps.ts";
import { formatRelative } from "../core/duration.ts";
import type { InboxEntry } from "../core/nudge.ts";
import { type Choice, Dialog, type Outcome } from "./dialog.ts";
import type { Item } from "./lines.ts";
import type { Screen } from "./screen.ts";

type Agent = NonNullable<Item["agent"]>;

const LINES_OF_WHY = 10;
const SNOOZE = "30m";

function clientFor({ project }: Item): Client {
  return new Client({ cwd: project });
}

/** Enter: a nudge's or an agent's menu, a rule's check, or a todo's tick. */
export async function open(item: Item, screen: Screen): Promise<Outcome> {
  const { entry, rule, todo } = item;
  if (entry) return menuOf(entry, item, screen);
  if (item.agent) return agentMenu(item, item.agent);
  if (todo) {
    await clientFor(item).call(todo.status === "completed" ? "todo.reopen" : "todo.done", { ids: [todo.id] });
    return undefined;
  }
  if (rule === undefined) return why(item);
  const { findings, errors } = await clientFor(item).call("check", { rule });
  const said = [...findings.map(({ text }) => text), ...errors.map(({ error }) => `It could not be checked: ${error}`)];
  return `${rule}: ${said.join(" ") || "nothing needs attention."}`;
}

export async function snooze(item: Item): Promise<Outcome> {
  if (item.rule === undefined) return "Only a nudge or a rule can be snoozed.";
  const client = clientFor(item);
  const { until, rule = "It" } = item.entry
    ? await client.call("inbox.snooze", { id: item.entry.id, duration: SNOOZE })
    : { ...(await client.call("snooze", { rule: item.rule, duration: SNOOZE })), rule: item.rule };
  return `${rule} is snoozed, and is back ${formatRelative(until, Date.now())}.`;
}

export async function dismiss(item: Item): Promise<Outcome> {
  const { entry, reminder } = item;
  if (reminder) return `Cancelled: ${(await clientFor(item).call(reminder.cancel, { id: reminder.id })).text}`;
  if (!entry) return "Only a nudge or a reminder can be dismissed.";
  await clientFor(item).call("dismiss", { id: entry.id });
  return `Dismissed: ${entry.text}`;
}

export async function toggle(item: Item): Promise<Outcome> {
  if (item.rule === undefined) return "Only a rule can be turned on or off.";
  const { enabled } = await clientFor(item).call("switch", { rule: item.rule });
  return `${item.rule} is ${enabled ? "on" : "off"}.`;
}

export async function tell(item: Item): Promise<Outcome> {
  const { agent } = item;
  if (!agent) return "Only an agent can be told something.";
  const submit = async (text: string): Promise<Outcome> =>
    (await clientFor(item).call("agents.tell", { agent: agent.id, text })).done;
  return new Dialog(agent.name, accountOf(agent), { asks: "Tell it:", submit });
}

export async function interrupt(item: Item): Promise<Outcome> {
  if (!item.agent) return "Only an agent can be interrupted.";
  return (await clientFor(item).call("agents.interrupt", { agent: item.agent.id })).done;
}

function accountOf({ task, waitsFor, lastReply }: Agent): string {
  const parts = { Task: task, "Waits for": waitsFor?.text, "Last reply": lastReply };
  return Object.entries(parts)
    .flatMap(([title, text]) => (text ? [`${title}: ${text}`] : []))
    .join("\n\n");
}

function agentMenu(item: Item, agent: Agent): Dialog {
  const jump = async (): Promise<Outcome> => {
    const code = await runStep(await clientFor(item).call("agents.jump", { agent: agent.id }));
    return code === 0 ? undefined : "Its pane could not be shown.";
  };
  return new Dialog(agent.name, accountOf(agent), [
    { label: "Tell it something", run: () => tell(item) },
    { label: "Go to its tmux pane", run: jump },
    { label: "Interrupt it", run: () => interrupt(item) },
  ]);
}

export async function why(item: Item): Promise<Outcome> {
  const { rule, detail } = item;
  if (rule === undefined) return detail === undefined ? undefined : new Dialog("Details", detail);
  const decisions = await clientFor(item).call("why", { rule });
  const now = Date.now();
  const history = decisions
    .slice(0, LINES_OF_WHY)
    .map(({ at, outcome, reason }) => `${formatRelative(at, now)} · ${outcome}\n${reason}`);
  return new Dialog(`Why: ${rule}`, [`It may next speak ${decisions[0]?.next}.`, ...history].join("\n\n"));
}

/** The first choice changes nothing by itself, so a doubled Enter does no harm. */
function menuOf(entry: InboxEntry, item: Item, screen: Screen): Dialog {
  const { id, label, project, text, actions } = entry;
  const title = project ? `${label} · ${basename(project)}` : label;
  const choiceFor = (action: InboxEntry["actions"][number]): Choice => {
    const submit = (input?: string): Promise<Outcome> => act(clientFor(item), { id, action: action.id, input }, screen);
    const { asks } = action;
    return { label: action.label, run: () => (asks ? new Dialog(title, text, { asks, submit }) : submit()) };
  };
  const first = actions.find(({ harmless, asks }) => harmless || asks);
  return new Dialog(title, text, [
    first ? choiceFor(first) : { label: "Leave it in the inbox", run: () => undefined },
    ...actions.filter((action) => action !== first).map(choiceFor),
    { label: `Snooze ${SNOOZE}`, run: () => snooze(item) },
    { label: "Dismiss", run: () => dismiss(item) },
  ]);
}

async function act(
  client: Client,
  request: { id: string; action: string; input?: string },
  screen: Screen,
): Promise<Outcome> {
  const step = await client.call("act", { ...request, pid: process.pid });
  if ("done" in step) return step.done;
  let code = 1;
  await screen.lend(async () => {
    try {
      code = await runStep(step);
    } finally {
      await client.call("act.finish", { id: request.id, succeeded: code === 0 });
    }
    if ("url" in step) return code === 0 ? undefined : `It could not be opened: ${step.url}`;
    return code === 0 ? "Done." : `It ended with exit code ${code}.`;
  });
  return code === 0 ? undefined : "It did not succeed, so the nudge stays.";
}
