import type { Command } from "commander";

export function registerTurns(_program: Command): void {}
