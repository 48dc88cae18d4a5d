import type { Command } from "commander";

export function registerPanel(_program: Command): void {}
