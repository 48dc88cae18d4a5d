import type { Command } from "commander";

export function registerMcp(program: Command): void {
  program
    .command("mcp")
    .description("serve Tactful's tools to an agent over MCP, on standard input and output")
    .action(async () => (await import("../../mcp/server.ts")).serveTools(program.version() ?? "0"));
}
