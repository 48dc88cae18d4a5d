// The kinds of job that the feature gives the engine. They are stored, so a name never changes.

interface Kind<Data> {
  name: string;
  data?: Data;
}

/** The data of these three is the id of a row in `forge_jobs`. */
export const DECIDE: Kind<string> = { name: "forge.job.decide" };
export const TURN: Kind<string> = { name: "forge.job.turn" };
export const AGENT: Kind<string> = { name: "forge.job.agent" };
/** A repository's key. */
export const POLL: Kind<string> = { name: "forge.job.poll" };
/** The id of a row in `forge_follows`. */
export const LOOK: Kind<string> = { name: "forge.job.look" };
