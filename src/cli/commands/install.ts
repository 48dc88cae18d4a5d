import type { Command } from "commander";
import { messageOf, Refusal } from "../../core/errors.ts";
import { printable } from "../../core/text.ts";
import type { Change, Installation } from "../../hosts/install/installation.ts";
import { findProject } from "../../system/projects.ts";
import { call } from "../connect.ts";
import { JSON_OPTION, type JsonOption, paint, shortPath, show, warn } from "../output.ts";
import { welcome } from "../ready-made.ts";

type Step = "install" | "uninstall";

interface Options extends JsonOption {
  dryRun?: boolean;
}

interface Outcome {
  host: string;
  title: string;
  changes: Change[];
  /** What keeps the host from running what is installed. */
  blockers: string[];
  nextStep?: string;
}

const DESCRIPTIONS: Record<Step, string> = {
  install: "connect a coding agent, or every one that is found",
  uninstall: "undo `install` for one coding agent, or for all",
};

export function registerInstall(program: Command): void {
  for (const step of ["install", "uninstall"] as const) {
    program
      .command(step)
      .description(DESCRIPTIONS[step])
      .argument("[host...]", "claude-code, codex, gemini, opencode or pi")
      .option("-n, --dry-run", "show the changes without making them")
      .option(...JSON_OPTION)
      .action((names: string[], options: Options) => run(step, names, options));
  }
}

async function run(step: Step, names: string[], options: Options): Promise<void> {
  // Every host is looked at before any is changed, so that one refusal leaves them all as they were.
  const proposals = (await choose(step, names)).map((installation) => ({ ...installation[step](), ...installation }));
  if (!options.dryRun) for (const { apply } of proposals) apply();

  const { describeBlockers } = await import("../../hosts/install/diagnose.ts");
  const place = { project: findProject(process.cwd(), []) ?? process.cwd(), env: process.env };
  const outcomes = proposals
    .filter(({ changes }) => step === "install" || names.length > 0 || changes.length > 0)
    .map(({ host, folder, changes }): Outcome => {
      const blockers = step === "install" ? describeBlockers(host, { ...place, folder }) : [];
      const advice = step === "install" ? host.nextStep : `Restart ${host.title} wherever it is open.`;
      const nextStep = changes.length > 0 && blockers.length === 0 && !options.dryRun ? advice : undefined;
      return { host: host.name, title: host.title, changes, blockers, nextStep };
    });
  // A running daemon also spares the first hook a cold start.
  const isLive = step === "install" && !options.dryRun;
  const rules = isLive ? await call("list", {}).catch((error) => warn(messageOf(error))) : undefined;
  const isNews = outcomes.some(({ changes, blockers }) => changes.length > 0 && blockers.length === 0);
  const { recentTranscripts } = await import("../../replay/recent.ts");
  const ending = rules && isNews ? welcome(rules, (await recentTranscripts(place.project, place.env)).length > 0) : [];
  show(options, outcomes, () =>
    outcomes.length > 0
      ? outcomes
          .flatMap((outcome) => [...render(step, outcome, options), ...outcome.blockers.map(renderBlocker)])
          .concat(ending)
      : ["Tactful is installed in no agent."],
  );
}

async function choose(step: Step, names: string[]): Promise<Installation[]> {
  const { hostNamed, hosts } = await import("../../hosts/index.ts");
  const { Installation } = await import("../../hosts/install/installation.ts");
  if (names.length > 0) return [...new Set(names.map(hostNamed))].map((host) => new Installation(host));

  const all = hosts.map((host) => new Installation(host));
  const found = all.filter((one) => (step === "install" ? one.hostIsPresent() : one.isInstalled()));
  if (found.length > 0 || step === "uninstall") return found;
  const known = hosts.map(({ name }) => name).join(", ");
  throw new Refusal(`Found no coding agent on the PATH or in the home folder. Name one to install anyway: ${known}.`);
}

function renderBlocker(text: string): string {
  return `  ${paint("red", "Blocked:")} ${printable(text)}`;
}

function render(step: Step, { title, changes, nextStep }: Outcome, { dryRun }: Options): string[] {
  if (changes.length === 0) return [`${paint("bold", title)}: ${step === "install" ? "up to date" : "not installed"}.`];
  const lines = changes.flatMap(({ action, path, purpose, added = "" }) => [
    `  ${paint("dim", action.padEnd(6))} ${printable(shortPath(path))}${purpose ? `, to ${purpose}` : ""}`,
    ...added.split(/\r?\n/).flatMap((line) => (line.trim() ? `         ${paint("green", `+ ${line}`)}` : [])),
  ]);
  const heading = paint("bold", title) + (dryRun ? " (dry run: nothing was changed)" : "");
  return [heading, ...lines, ...(nextStep ? [`  ${nextStep}`] : [])];
}
