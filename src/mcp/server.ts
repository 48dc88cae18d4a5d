import { text as readText } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { Client } from "../client/index.ts";
import { toolListPath } from "../hosts/address.ts";
import { fields, text } from "../hosts/fields.ts";
import { Link } from "../hosts/link.ts";
import { currentTools } from "../hosts/node-link.ts";
import { ownLocality } from "../when/locality.ts";

/** Serves Tactful's tools on standard input and output, until the host closes them. It never starts the daemon. */
export function serveTools(version: string): void {
  const client = new Client({ start: "never" });
  const link = new Link({
    async post(path, body, timeoutMs) {
      const response = await client.post(path, body, AbortSignal.timeout(timeoutMs));
      return { status: response.statusCode ?? 0, text: await readText(response) };
    },
    spool: async () => {},
    start: async () => {},
    sleep: delay,
  });

  serveStdio(() => {
    const server = new Server({ name: "tactful", version }, { capabilities: { tools: {} } });

    server.setRequestHandler("tools/list", async () => {
      const tools = process.env.TACTFUL_OFF === "1" ? [] : await currentTools(link, toolListPath(client.paths));
      return {
        tools: tools.map((tool) => ({ ...tool, inputSchema: { ...tool.inputSchema, type: "object" as const } })),
      };
    });

    server.setRequestHandler("tools/call", async ({ params }) => {
      const meta = fields(params._meta);
      const id = text(meta["claudecode/toolUseId"] ?? meta.callId);
      const result = await link.callTool({
        name: params.name,
        input: params.arguments,
        id,
        pid: process.ppid,
        locality: ownLocality(process.env),
      });
      return { content: [{ type: "text", text: result.text }], isError: result.isError };
    });

    return server;
  });
}
