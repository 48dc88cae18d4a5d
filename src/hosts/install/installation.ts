import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { Refusal } from "../../core/errors.ts";
import { isFile } from "../../system/files.ts";
import { type Paths, preparePrivateFolders, resolvePaths } from "../../system/paths.ts";
import { addressOf } from "../address.ts";
import type { Host, Plan } from "../host.ts";
import { jsonFile, MARK } from "./contents.ts";
import { missingFolders, readText, writeText } from "./files.ts";
import { type Receipt, readReceipts, receiptPath } from "./receipts.ts";
import { hostScript } from "./script.ts";
import { withEntry, withoutEntry } from "./settings.ts";

export interface Change {
  action: "create" | "update" | "edit" | "remove";
  path: string;
  /** For an edit of the user's settings: why, and the text that is added. */
  purpose?: string;
  added?: string;
}

/** Worked out in full before anything is written, so that a refusal changes nothing. */
export interface Proposal {
  changes: Change[];
  apply(): void;
}

/** Tactful's files in one host's folder. */
export class Installation {
  readonly host: Host;
  readonly folder: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #paths: Paths;
  readonly #receiptPath: string;

  constructor(host: Host, env: NodeJS.ProcessEnv = process.env) {
    this.host = host;
    this.folder = resolve(host.folder(env, env.HOME || homedir()));
    this.#env = env;
    this.#paths = resolvePaths(env);
    this.#receiptPath = receiptPath(this.#paths, host.name, this.folder);
  }

  /** Whether the host itself is here: on the PATH, or with a settings folder. */
  hostIsPresent(): boolean {
    const onPath = (this.#env.PATH ?? "").split(delimiter).some((folder) => isFile(join(folder, this.host.command)));
    return onPath || existsSync(this.folder);
  }

  isInstalled(): boolean {
    return existsSync(this.#receiptPath) || Object.keys(this.#plan().files).some(isOurs);
  }

  install(): Proposal {
    const { files, ownFolder, settings } = this.#plan();
    const foreignFolder = ownFolder && existsSync(ownFolder) && !this.#owns(ownFolder) ? ownFolder : undefined;
    const foreign = foreignFolder ?? Object.keys(files).find((path) => existsSync(path) && !isOurs(path));
    if (foreign) throw new Refusal(`${foreign} exists and is not Tactful's. Move it away first. Nothing was changed.`);

    const script = { [this.#script]: hostScript(this.host, this.#paths, this.#env) };
    const writes = Object.entries({ ...script, ...files }).filter(([path, content]) => readText(path) !== content);
    const changes = writes.map(([path]): Change => ({ action: existsSync(path) ? "update" : "create", path }));
    const receipt = this.#receipt();
    const edited = settings && withEntry(settings);
    if (edited) {
      writes.push([settings.path, edited.content]);
      changes.push({ action: "edit", path: settings.path, purpose: settings.purpose, added: edited.addition.text });
      receipt.addition = edited.addition;
    }
    receipt.createdFolders = [...new Set([...receipt.createdFolders, ...Object.keys(files).flatMap(missingFolders)])];

    if (changes.some(({ path }) => path !== this.#script)) receipt.installedAt = Date.now();

    const apply = (): void => {
      preparePrivateFolders(this.#paths);
      writeText(this.#receiptPath, jsonFile(receipt));
      for (const [path, content] of writes) writeText(path, content);
    };
    return { changes, apply };
  }

  uninstall(): Proposal {
    const { files, ownFolder, settings } = this.#plan();
    const { createdFolders, addition } = this.#receipt();
    const folder = ownFolder && this.#owns(ownFolder) ? [ownFolder] : [];
    const outside = Object.keys(files).filter((path) => !path.startsWith(`${ownFolder}/`));
    const removals = [...folder, ...[...outside, ...this.#scriptUnlessShared()].filter(isOurs)];

    // An entry that was there before Tactful was installed is the user's.
    const theirs = !addition && existsSync(this.#receiptPath);
    const restored = settings && !theirs ? withoutEntry(settings, addition) : undefined;
    const emptied = restored === "" && addition?.created;
    if (settings && emptied) removals.push(settings.path);
    const edits = settings && restored !== undefined && !emptied ? [{ path: settings.path, content: restored }] : [];

    const apply = (): void => {
      for (const { path, content } of edits) writeText(path, content);
      for (const path of [...removals, this.#receiptPath]) rmSync(path, { recursive: true, force: true });
      for (const path of createdFolders.toSorted((a, b) => b.length - a.length)) {
        if (existsSync(path) && readdirSync(path).length === 0) rmdirSync(path);
      }
    };
    const changes = [
      ...edits.map(({ path }): Change => ({ action: "edit", path, purpose: "take out Tactful's entry" })),
      ...removals.map((path): Change => ({ action: "remove", path })),
    ];
    return { changes, apply };
  }

  get #script(): string {
    return addressOf(this.#paths, this.host.name).script;
  }

  #scriptUnlessShared(): string[] {
    const shared = readReceipts(this.#paths).some(
      ({ host, folder }) => host === this.host.name && folder !== this.folder,
    );
    return shared ? [] : [this.#script];
  }

  #plan(): Plan {
    return this.host.plan(this.folder, addressOf(this.#paths, this.host.name));
  }

  #owns(folder: string): boolean {
    const marked = Object.keys(this.#plan().files).some((path) => path.startsWith(`${folder}/`) && isOurs(path));
    return marked || this.#receipt().createdFolders.includes(folder);
  }

  #receipt(): Receipt {
    const saved = readText(this.#receiptPath);
    return saved
      ? JSON.parse(saved)
      : { host: this.host.name, folder: this.folder, installedAt: 0, createdFolders: [] };
  }
}

export function isOurs(path: string): boolean {
  return isFile(path) && readFileSync(path).includes(MARK);
}
