import type { Command } from "commander";

export function registerTested(_program: Command): void {}
