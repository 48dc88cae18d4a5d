import { HUMAN_VARIABLES } from "./protocol.ts";

/** What each project's latest human client said of its environment. It is held in memory only. */
export class Environments {
  readonly #byProject = new Map<string | undefined, NodeJS.ProcessEnv>();
  #latest: NodeJS.ProcessEnv = {};

  note(project: string | undefined, given: Record<string, string>): void {
    const env = Object.fromEntries(Object.entries(given).filter(([name]) => HUMAN_VARIABLES.includes(name)));
    this.#latest = env;
    this.#byProject.set(project, env);
  }

  /** One project's `PATH` may name folders of its own, so it never stands in for another project's. */
  for(project: string | undefined): NodeJS.ProcessEnv {
    const { PATH, ...session } = this.#latest;
    return { ...process.env, ...session, ...this.#byProject.get(project) };
  }
}
