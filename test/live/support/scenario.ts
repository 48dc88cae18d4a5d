import { Lab } from "./lab.ts";

export const toAgent = (on, moment, text) =>
  `---\non: ${on}\nto: agent\nmoment: ${moment}\non_interrupt: skip\n---\n${text}\n`;

/** A rule that says one thing through one outlet, whenever a prompt holds the cue. */
export const onCue = (cue, finding) => `import { defineRule } from "tactful";
export default defineRule({
  on: "prompt.submitted", to: "agent", on_interrupt: "skip",
  check: ({ event }) => (event.content.prompt?.includes("${cue}") ? ${JSON.stringify(finding)} : undefined),
});`;

/** A lab with these rules, and Tactful installed in one host. */
export async function setUp(host, rules = {}) {
  const lab = await Lab.create();
  const agent = lab.agent(host);
  for (const [file, source] of Object.entries(rules)) lab.rule(file, source);
  await agent.install();
  // A hook waits for no rule that is still being compiled.
  await lab.tactful("check");
  const conversations = () => lab.call("agents");
  const say = async (terminal, prompt) => {
    lab.model.when(prompt, `Answered ${prompt}.`);
    await terminal.type(prompt);
    await terminal.waitFor(`Answered ${prompt}.`);
  };
  return { lab, model: lab.model, agent, conversations, say };
}
