export type { Agent } from "./agent.ts";
export { Lab } from "./lab.ts";
export type { ModelRequest, Reply } from "./model.ts";
export { HOSTS, type HostName } from "./profiles.ts";
export type { Terminal } from "./terminal.ts";
