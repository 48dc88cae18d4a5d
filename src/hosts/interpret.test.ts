import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { composeMessage } from "../core/message.ts";
import { todos } from "../features/todos/index.ts";
import { topic } from "../features/topic/index.ts";
import { createTimeline } from "../testing/index.ts";
import { claudeCodeTranscript } from "./claude-code/transcript.ts";
import { interpret } from "./interpret.ts";
import { Transcriber } from "./transcriber.ts";

const OPENED = "<ide_opened_file>The user opened the file /app/[thread:x].ts in the IDE.</ide_opened_file>";
const REMINDER = "<system-reminder>\nThe date has changed.\n</system-reminder>";
const TABS = "# Context from my IDE setup:\n\n## Active file: a.ts\n\n## Open tabs:\n- a.ts: src/a.ts\n\n";
const signalOf = (text) => interpret({ host: "codex", session: "s", signal: { type: "prompt", text } }).signal;

describe("a prompt keeps only the person's words", () => {
  it.each([
    `${OPENED}\n%`,
    `${OPENED}<ide_selection>The user selected:\n<div>a</div>\n</ide_selection>%\n\n${REMINDER}`,
    `${TABS}## My request for Codex:\n%\n`,
    `${TABS}## My request for Codex:\n%`.replaceAll("\n", "\r\n"),
    `${TABS}## Active selection:\n## My request for Codex:\nold\n\n## My request for Codex:\n%`,
    "# Files mentioned by the user:\n\n## a.ts: /app/a.ts\n\n## My request:\n%",
    "Here is the user's editor context as a JSON object.\n```json\n{}\n```\n%",
    "%\n--- Content from referenced files ---\nContent from @a.ts:\nlet a;\n--- End of content ---",
    '<file name="/app/a.ts">\nlet a;\n</file>\n%',
  ])("in %j", (template) => {
    expect(signalOf(template.replace("%", "show todos"))).toEqual({ type: "prompt", text: "show todos" });
  });

  it.each([
    "Why does `<system-reminder>a</system-reminder>` show up?",
    "Parse <ide_selection> tags too",
    "Fix <div>this</div> and <context>that</context>\n",
    "The form is broken.\nMy request: fix it",
    `<system-reminder>\n${composeMessage(["Run the tests."])}\n</system-reminder>`,
  ])("which are all of %j", (text) => expect(signalOf(text)).toEqual({ type: "prompt", text }));

  it("and a reminder by itself is the host's", () => expect(signalOf(REMINDER).from).toBe("host"));

  it("for thread tags, the detector and users' rules", async () => {
    const seen = [];
    const rule = { name: "spy", on: "prompt.submitted", check: ({ event }) => void seen.push(event.content.prompt) };
    const timeline = createTimeline({ features: [topic, todos], rules: [rule] });
    const agent = timeline.agent();
    await agent.turn(`${OPENED}\nAdd retry logic to the login client`);
    expect(timeline.engine.agents.get(agent.id).thread).toBeUndefined();
    await agent.turn(`${TABS}## My request for Codex:\nNew topic: export the invoices`);
    expect(timeline.events.filter(({ kind }) => kind === "topic.shifted")).toHaveLength(1);
    expect(seen).toEqual(["Add retry logic to the login client", "New topic: export the invoices"]);
    await timeline.close();
  });
});

describe("in a transcript, one message in two rows opens one turn", () => {
  function prompts(...rows) {
    const transcriber = new Transcriber(claudeCodeTranscript);
    const row = (type, content, at) => ({ type, message: { role: type, content }, timestamp: new Date(at).toJSON() });
    const all = [...rows.map(([text, at]) => row("user", text, 1e12 + at)), row("assistant", "Done.", 2e12)];
    const signals = all.flatMap((each) => transcriber.read(each)).map(({ report }) => interpret(report).signal);
    return signals.map(({ text, steers }) => (steers ? `+${text}` : text));
  }

  it("with the editor's text before or after", () => {
    expect(prompts([OPENED, 0], ["Fix it", 5000], [REMINDER, 9000])).toEqual(["Fix it"]);
  });
  it("with words in both", () => {
    expect(prompts(["Fix it", 0], [`${OPENED}Fix it`, 2], ["See the log", 5])).toEqual(["Fix it", "+See the log"]);
  });
  it("with nothing but the editor's text", () => expect(prompts([OPENED, 0])).toEqual([""]));
  it("but a later message opens another", () => {
    expect(prompts(["Fix it", 0], ["No, wait", 4000])).toEqual(["Fix it", "No, wait"]);
  });
});

it.each(["claude-code", "codex", "pi"])("the starting size is read from %s's transcript, once", (host) => {
  const transcript = fileURLToPath(new URL(`../../test/fixtures/transcripts/${host}.jsonl`, import.meta.url));
  const report = { host, session: "s", signal: { type: "stop" }, details: { transcript } };
  expect(interpret(report).details.startingTokens).toBeGreaterThan(0);
  expect(interpret(report, { startingTokens: 7 }).details.startingTokens).toBe(7);
});
