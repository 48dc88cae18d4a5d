import type { Command } from "commander";

export function registerStats(_program: Command): void {}
