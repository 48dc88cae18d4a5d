import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { build } from "esbuild";

const entryPoints = Object.fromEntries(
  Object.entries({
    index: "src/index.ts",
    checklist: "src/checklist/index.ts",
    topic: "src/features/topic/detector/index.ts",
  }).filter(([, path]) => existsSync(path)),
);

rmSync("dist", { recursive: true, force: true });
await build({ entryPoints, outdir: "dist", bundle: true, splitting: true, format: "esm", platform: "node" });
execFileSync("tsc", { stdio: "inherit" });
