import type { Command } from "commander";

export function registerForge(_program: Command): void {}
