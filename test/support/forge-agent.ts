import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Controls the stand-in agent in forge-agent.mjs. */
export class StandInAgent {
  readonly folder = mkdtempSync(join(tmpdir(), "stand-in-"));
  readonly command = [process.execPath, fileURLToPath(new URL("forge-agent.mjs", import.meta.url)), this.folder];

  get runs() {
    const path = join(this.folder, "runs");
    const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }

  get prompts(): string[] {
    return this.runs.map(({ prompt }) => prompt);
  }

  script(script: object) {
    writeFileSync(join(this.folder, "script.json"), JSON.stringify(script));
  }

  /** Keeps its turns running until the returned function is called. */
  hold() {
    writeFileSync(join(this.folder, "hold"), "");
    return () => rmSync(join(this.folder, "hold"));
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
