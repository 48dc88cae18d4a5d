import type { Command } from "commander";

export function registerRule(_program: Command): void {}
