import type { Command } from "commander";

export function registerTodo(_program: Command): void {}
