import type { Clock } from "../../../core/clock.ts";
import type { Context } from "../../../core/context.ts";
import { SECOND } from "../../../core/duration.ts";
import { messageOf, Refusal } from "../../../core/errors.ts";
import type { FeatureRuntime } from "../../../core/feature.ts";
import { clip } from "../../../core/text.ts";
import { ForgeError } from "../api/errors.ts";
import type { RepositoryApi } from "../api/forge.ts";
import { connect } from "../api/index.ts";
import {
  DamagedFile,
  keyOf,
  loadRepositories,
  type Repository,
  updateRepository,
  urlOf,
  whoMayIn,
} from "../repositories.ts";
import { withoutSecrets } from "../secrets.ts";
import { type ForgeSettings, forgeSettings, type WhoMay } from "../settings.ts";
import { ForgeStore } from "../store.ts";
import { faults, rests } from "../tables.ts";

export const FILE_FAULT = "repositories";
export const READ_FILE_AGAIN_AFTER = 5 * SECOND;
const LONGEST_REASON = 500;

/** What one run of a job has to work with. */
export interface JobRun {
  repository: Repository;
  api: RepositoryApi;
  settings: ForgeSettings;
  policy: WhoMay;
  clock: Clock;
  /** Aborts when the daemon stops, or the repository is removed. */
  signal: AbortSignal;
  /** Runs one write, and resolves once that is on disk. */
  transact<Result>(work: (store: ForgeStore) => Result): Promise<Result>;
}

/** A failure that waiting will not cure. The job is set aside for `forge retry`, and the person is told. */
export class NeedsPerson extends Refusal {}

export function transact<Result>(runtime: FeatureRuntime, work: (store: ForgeStore) => Result): Promise<Result> {
  return runtime.run({}, (context) => work(new ForgeStore(context)));
}

/** GitHub's limits are an account's, whichever repository it calls. */
function restKey({ site, account }: Repository): string {
  return `${site} ${account}`.toLowerCase();
}

/** An API that keeps the rest which the forge has asked for. */
export function apiFor(context: Context, repository: Repository, signal?: AbortSignal): RepositoryApi {
  const restFor = (context.table(rests).get(restKey(repository)) ?? 0) - context.now;
  return connect(repository, { signal, restFor });
}

/** Runs a job's work. False if its repository has been removed, before or meanwhile. */
export async function runOn(
  runtime: FeatureRuntime,
  key: string,
  stopping: AbortSignal,
  work: (run: JobRun) => Promise<void>,
): Promise<boolean> {
  const find = (): Repository | undefined => loadRepositories(runtime.stateFolder).find((each) => keyOf(each) === key);
  const repository = find();
  if (!repository) return false;

  const controller = new AbortController();
  const { signal } = controller;
  const abort = (): void => controller.abort();
  const stopListening = runtime.onEvent(["forge.changed"], () => isSurely(() => !find()) && abort());
  stopping.addEventListener("abort", abort);
  try {
    stopping.throwIfAborted();
    const [settings, api] = await runtime.run(
      {},
      (context) => [context.settings(forgeSettings), apiFor(context, repository, signal)] as const,
    );
    const [policy, { clock }] = [whoMayIn(settings, repository), runtime];
    await work({ repository, api, settings, policy, clock, signal, transact: (each) => transact(runtime, each) });
    if (api.wasRedirected) await followRenaming(runtime, repository, api);
    return true;
  } catch (error) {
    if (signal.aborted && !stopping.aborted) return false;
    const wait = restAskedIn(error);
    if (wait > 0) await runtime.run({}, ({ table, now }) => table(rests).put(restKey(repository), now + wait));
    throw error;
  } finally {
    stopListening();
    stopping.removeEventListener("abort", abort);
  }
}

function isSurely(test: () => boolean): boolean {
  try {
    return test();
  } catch {
    return false;
  }
}

/** Returns the repository under the name that the forge gives it today, or as it is if the forge does not answer. */
export async function followRenaming(
  runtime: FeatureRuntime,
  repository: Repository,
  api: RepositoryApi,
): Promise<Repository> {
  const { owner, name } = await api.locate().catch(() => repository);
  if (owner === repository.owner && name === repository.name) return repository;
  const renamed = updateRepository(runtime.stateFolder, keyOf(repository), { owner, name }) ?? repository;
  await transact(runtime, (store) => {
    store.log({ repository: keyOf(renamed), event: "renamed", fate: "noted", reason: `it is now ${urlOf(renamed)}` });
    store.context.emit({ kind: "forge.changed", data: {} });
  });
  return renamed;
}

export function restAskedIn(error: unknown): number {
  return error instanceof ForgeError ? error.wait : 0;
}

export function isFinal(error: unknown): boolean {
  return error instanceof NeedsPerson || (error instanceof ForgeError && error.isFinal);
}

/** Cutting comes last, since part of a secret would not be recognised. */
export function reasonFor(context: Context, error: unknown): string {
  return clip(withoutSecrets(context, messageOf(error)), LONGEST_REASON);
}

/** While the file of repositories is damaged, a job only waits. The receiver's service tells the person. */
export function unlessFileIsDamaged(context: Context, decide: () => number | undefined): number | undefined {
  try {
    loadRepositories(context.stateFolder);
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error;
    if (!context.table(faults).get(FILE_FAULT)) context.emit({ kind: "forge.changed", data: {} });
    return READ_FILE_AGAIN_AFTER;
  }
  return decide();
}
