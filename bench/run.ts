import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import type { Figure } from "./figure.ts";

const HELPERS = ["run", "figure", "memory", "programs", "lived-in-home"];

function format(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

function describe({ name, unit, value, baseline, target }: Figure): string {
  const judged = baseline ? value / baseline.value : value;
  const parts = [`${format(value)} ${unit}`];
  if (baseline) parts.push(`${baseline.name} ${format(baseline.value)} ${unit}`, `ratio ${format(judged)}`);
  if (!target) return `     ${name}: ${parts.join("; ")}`;
  const [isMet, bound] =
    "atMost" in target
      ? [judged <= target.atMost, `at most ${target.atMost}`]
      : [judged >= target.atLeast, `at least ${target.atLeast}`];
  if (!isMet) process.exitCode = 1;
  return `${isMet ? "met " : "MISS"} ${name}: ${parts.join("; ")}; target ${bound}`;
}

const all = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(".ts"))
  .map((file) => file.slice(0, -3))
  .filter((name) => !HELPERS.includes(name));
const asked = process.argv.slice(2);

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of asked.length > 0 ? asked : all) {
  console.log(`\n${name}`);
  const { default: measure } = (await import(`./${name}.ts`)) as { default(): Promise<Figure[]> };
  for (const figure of await measure()) console.log(describe(figure));
}
