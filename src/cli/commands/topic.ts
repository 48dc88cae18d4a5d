import type { Command } from "commander";

export function registerTopic(_program: Command): void {}
