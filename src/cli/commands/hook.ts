import type { Command } from "commander";

export function registerHook(_program: Command): void {}

export async function runHook(_host: string): Promise<void> {}
