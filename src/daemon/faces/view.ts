import { readFileSync } from "node:fs";
import type { InboxEntry } from "../../core/nudge.ts";
import type { RuleStatus } from "../../engine/checks/explain.ts";
import { packagePath } from "../../system/self.ts";
import { listRules, type Running } from "../rule-list.ts";
import { type FeatureViews, readFeatureViews } from "./feature-views.ts";

const EDITOR_EVENT = "editor.";
const PLUGIN_DIGEST = readFileSync(packagePath("dist", "plugin-digest"), "utf8");

/** Where a face is, and what it has open. */
export interface Viewpoint {
  kind: "editor" | "panel";
  home: string | undefined;
  projects: readonly string[];
  panel: { project?: string } | undefined;
}

/** All that a face shows. It is sent whole whenever a part differs. */
export interface View extends FeatureViews {
  /** A digest of the Neovim plugin that the daemon was built beside. */
  plugin: string;
  enabled: boolean;
  focused: boolean;
  focusUntil?: number;
  /** The person is in this editor, as far as the daemon knows. */
  front: boolean;
  /** An interruption waits for this editor to claim it. */
  offered: boolean;
  inbox: InboxEntry[];
  ruleNames: string[];
  /** The autocmds that rules listen for. */
  autocmds: string[];
  /** While it shows a panel. */
  panel?: { project?: string; rules: RuleRow[] };
}

export type RuleRow = Pick<RuleStatus, "name" | "when" | "state" | "error" | "lastFiredAt" | "snoozedUntil"> & {
  group: string;
};

export async function viewFor(
  daemon: Running,
  face: Viewpoint,
  given: Pick<View, "front" | "offered" | "inbox">,
): Promise<View> {
  const { engine } = daemon;
  const { enabled, focused, focusUntil, projects: active } = engine.status();
  const places = [...new Set([face.home, ...face.projects])];
  const rules = places.flatMap((project) => engine.rules(project));
  const kinds = new Set(rules.flatMap(({ on }) => on).filter((kind) => kind.startsWith(EDITOR_EVENT)));
  const everywhere = [...face.projects, ...active, ...given.inbox.flatMap(({ project }) => project ?? [])];
  const isPanel = face.kind === "panel";
  const projects = [...new Set(isPanel ? everywhere : face.projects)];

  return {
    ...{ ...given, enabled, focused, focusUntil },
    ...(await readFeatureViews(engine, { projects, isPanel })),
    plugin: PLUGIN_DIGEST,
    ruleNames: [...new Set(rules.map(({ name }) => name))],
    autocmds: [...kinds].map((kind) => kind.slice(EDITOR_EVENT.length)),
    panel: face.panel && { ...face.panel, rules: ruleRows(daemon, face.panel.project) },
  };
}

function ruleRows(daemon: Running, project: string | undefined): RuleRow[] {
  return listRules(daemon, project)
    .filter(({ folded }) => !folded)
    .map(({ name, group, when, state, error, lastFiredAt, snoozedUntil }) => ({
      name,
      group,
      when,
      state,
      error,
      lastFiredAt,
      snoozedUntil,
    }));
}
