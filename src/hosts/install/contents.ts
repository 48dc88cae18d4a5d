import { readFileSync } from "node:fs";
import { packagePath } from "../../system/self.ts";
import type { AdapterAddress } from "../link.ts";

/** Tactful overwrites and removes only the files that say this. */
export const MARK = "Written by `tactful install`, and removed by `tactful uninstall`.";

export function shellWord(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

export function jsonFile(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** A shell exits 2 when its script is missing, which hosts read as "block". The host's shell expands `pid`. */
export function hookCommand({ script }: AdapterAddress, pid = '"$PPID"'): string {
  return `sh ${shellWord(script)} hook ${pid} 2>/dev/null || true`;
}

export function mcpServers({ script }: AdapterAddress, options: object = {}): object {
  return { mcpServers: { tactful: { command: "sh", args: [script, "mcp"], ...options } } };
}

export function manifest(fields: object): string {
  return jsonFile({
    name: "tactful",
    version: "1.0.0",
    description: `Nudges and tools from Tactful. ${MARK}`,
    ...fields,
  });
}

/** A copy, not a link into the package: the host must still start once the package is gone. */
export function adapterBundle(host: string, address: AdapterAddress): string {
  const code = readFileSync(packagePath("dist", "plugins", `${host}.js`), "utf8");
  return `// ${MARK}\nconst TACTFUL_ADDRESS = ${JSON.stringify(address)};\n${code}`;
}
