// Runs inside OpenCode, which treats every export as a plugin.

import { conversationId } from "../../core/agent.ts";
import { ownLocality } from "../../when/locality.ts";
import { fields, text, textOfBlocks } from "../fields.ts";
import { guardsAt } from "../guards/in-process.ts";
import { isUnattended } from "../guards/protocol.ts";
import { Link } from "../link.ts";
import { currentTools, nodeTransport } from "../node-link.ts";
import type { Hooks, PluginInput } from "./api.ts";
import { Session } from "./session.ts";
import { callOf } from "./translate.ts";

export async function tactful(input: PluginInput): Promise<Partial<Hooks>> {
  if (isUnattended(process.env)) return guardsAlone(input);
  if (process.env.TACTFUL_OFF === "1") return {};
  const transport = nodeTransport(TACTFUL_ADDRESS);
  const link = new Link(transport);
  const around = {
    ...input,
    link,
    transport,
    staysOpen: !process.argv.slice(2).some((word) => word === "run" || word === "acp"),
  };
  const askGuards = guardsAt(TACTFUL_ADDRESS);
  const sessions = new Map<string, Session>();
  const offered = await currentTools(link, TACTFUL_ADDRESS.toolList);
  const tools = new Map(offered.map((tool) => [`tactful_${tool.name}`, tool]));

  async function rootOf(id: string): Promise<string> {
    const { data } = await input.client.session.get({ path: { id }, throwOnError: true });
    const parent = text(fields(data).parentID);
    return parent ? sessionOf(parent).root : id;
  }

  function sessionOf(id: string): Session {
    const session =
      sessions.get(id) ??
      new Session(
        around,
        id,
        rootOf(id).catch(() => id),
      );
    sessions.set(id, session);
    return session;
  }

  async function callTool(name: string, sessionID: string, args: unknown): Promise<string> {
    const conversation = conversationId({ host: "opencode", session: await sessionOf(sessionID).root });
    const result = await link.callTool({ conversation, name, input: args, locality: ownLocality(process.env) });
    if (result.isError) throw new Error(result.text);
    return result.text;
  }

  return {
    tool: Object.fromEntries(
      [...tools].map(([id, { name, description }]) => [
        id,
        { description, args: {}, execute: (args, { sessionID }) => callTool(name, sessionID, args) },
      ]),
    ),

    // Given as `args`, every property of a JSON Schema would become required.
    async "tool.definition"({ toolID }, definition) {
      const tool = tools.get(toolID);
      if (tool) definition.jsonSchema = tool.inputSchema;
    },

    async event({ event: { type, properties } }) {
      const id = text(properties.sessionID) ?? "";
      if (type !== "session.deleted") return sessions.get(id)?.observe(type, properties);
      await sessions.get(id)?.close();
      sessions.delete(id);
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const added = await sessionOf(sessionID).prompt(message, parts);
      // Parts are read in the order of their ids, and this one must come last.
      const id = `${parts
        .map((part) => String(part.id))
        .sort()
        .at(-1)}t`;
      if (added) parts.push({ id, sessionID, messageID: message.id, type: "text", text: added, synthetic: true });
    },

    async "chat.params"({ sessionID, model }) {
      sessions.get(sessionID)?.useModel(model);
    },

    async "tool.execute.before"({ sessionID, tool, callID }, { args }) {
      const [session, call] = [sessionOf(sessionID), callOf(tool, callID, args)];
      const root = await session.root;
      const speaker = { host: "opencode", session: root, subagent: root === sessionID ? undefined : sessionID };
      const { verdict, reason, warning } = await askGuards({ ...speaker, cwd: input.directory, call, canAsk: false });
      session.startTool(call, warning);
      if (verdict === "deny") throw new Error(reason);
    },

    async "tool.execute.after"({ sessionID, callID }, result) {
      const output = result?.output ?? textOfBlocks(result?.content);
      const added = result && (await sessionOf(sessionID).finishTool(callID, output, result.metadata));
      if (added && result.content) result.content.push({ type: "text", text: added });
      else if (added) result.output = `${output}\n\n${added}`;
    },

    async "experimental.session.compacting"({ sessionID }, { context }) {
      context.push(...(await sessionOf(sessionID).summaryContext()));
    },

    async dispose() {
      await Promise.all([...sessions.values()].map((session) => session.close()));
    },
  };
}

function guardsAlone({ directory: cwd }: PluginInput): Partial<Hooks> {
  const askGuards = guardsAt(TACTFUL_ADDRESS);
  return {
    async "tool.execute.before"({ sessionID: session, tool, callID }, { args }) {
      const { verdict, reason } = await askGuards({
        host: "opencode",
        session,
        cwd,
        call: callOf(tool, callID, args),
        canAsk: false,
      });
      if (verdict === "deny") throw new Error(reason);
    },
  };
}
