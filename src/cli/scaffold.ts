import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, parse } from "node:path";
import { Refusal, unknownWord } from "../core/errors.ts";
import { packagePath } from "../system/self.ts";

export interface NewRule {
  /** With `.md`, a rule without code. */
  written: string;
  /** The example to start from. */
  example?: string;
  folder: string;
  /** The rules that a new one of the same name would replace. */
  taken: readonly string[];
}

const NAME = /^(?!readme$)[\p{L}\p{N}][\p{L}\p{N}_-]{0,79}$/iu;
const RULE_ENDING = /\.(ts|md)$/i;

/** The shipped examples' files, by name. */
export function examples(): Map<string, string> {
  const files = readdirSync(packagePath("examples")).filter((file) => /^[a-z-]+\.(ts|md)$/.test(file));
  return new Map(files.map((file) => [parse(file).name, packagePath("examples", file)]));
}

/** Writes a rule and, for the TypeScript starter, its test. It overwrites nothing. */
export function writeRule({ written, example, folder, taken }: NewRule): { rule: string; test?: string } {
  const name = written.replace(RULE_ENDING, "");
  if (!NAME.test(name)) {
    throw new Refusal(`"${written}" cannot name a rule. Use up to 80 letters, digits, _ and -, such as "long-turn".`);
  }
  const isSame = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
  const twin = existsSync(folder) && readdirSync(folder).find((file) => isSame(parse(file).name));
  if (twin) throw new Refusal(`${join(folder, twin)} exists already.`);
  if (taken.some(isSame)) throw new Refusal(`There is a rule named "${name}" already, and this one would replace it.`);

  const ending = written.slice(name.length).toLowerCase();
  const template = example === undefined ? starter(ending || ".ts") : exampleFile(example, ending);
  const rule = join(folder, name + parse(template).ext);
  mkdirSync(folder, { recursive: true });
  writeFileSync(rule, readFileSync(template), { flag: "wx" });
  if (rule.endsWith(".md")) return { rule };

  linkTypes(folder);
  const test = join(folder, `${name}.test.ts`);
  if (example !== undefined || existsSync(test)) return { rule };
  writeFileSync(test, readFileSync(starter(".test.ts"), "utf8").replace("./starter.ts", `./${name}.ts`), {
    flag: "wx",
  });
  return { rule, test };
}

function starter(ending: string): string {
  return packagePath("share", "rule", `starter${ending}`);
}

function exampleFile(name: string, ending: string): string {
  const known = examples();
  const file = known.get(name.replace(RULE_ENDING, ""));
  if (!file) throw new Refusal(unknownWord("example", name, [...known.keys()]));
  if (!file.endsWith(ending)) throw new Refusal(`The example ${name} is not a ${ending} rule. Leave the ending out.`);
  return file;
}

/**
 * Lets editors and `tsc` find this installation from a folder of rules. What depends on the machine is in
 * `node_modules`, which ignores itself, so the folder can be committed.
 */
export function linkTypes(folder: string): void {
  const modules = join(folder, "node_modules");
  const nodeTypes = dirname(createRequire(packagePath("package.json")).resolve("@types/node/package.json"));
  for (const [name, target] of Object.entries({ tactful: packagePath(), "@types/node": nodeTypes })) {
    const link = join(modules, name);
    const present = lstatSync(link, { throwIfNoEntry: false });
    if (present && !present.isSymbolicLink()) continue;
    mkdirSync(dirname(link), { recursive: true });
    rmSync(link, { force: true });
    symlinkSync(target, link);
  }
  writeIfAbsent(join(modules, ".gitignore"), "*\n");
  writeIfAbsent(join(folder, "tsconfig.json"), readFileSync(packagePath("share", "rule", "tsconfig.json"), "utf8"));
}

function writeIfAbsent(path: string, content: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })) writeFileSync(path, content, { flag: "wx" });
}
