/** The body of `POST /v1/call/<command>`. The reply is `{ result }`, or `{ error }` with a status of 400 or more. */
export interface CallRequest {
  /** The client's folder, which gives the project. */
  cwd?: string;
  /** Sent by clients that a person is using: their environment. `Environments` says what gets which part. */
  env?: Record<string, string>;
  /** An editor's own `root_markers`, in place of the configured ones. */
  markers?: string[];
  input?: unknown;
}

/** Carries the client's build. An older daemon makes way for it. */
export const BUILD_HEADER = "x-tactful-build";

/** Carries the client's `Trace`, by which the daemon knows an agent's shell. */
export const CALLER_HEADER = "x-tactful-caller";

/** The daemon is stopping or restarting, and has not touched the request. */
export const TRY_AGAIN = 503;

export const LARGEST_REQUEST = 8 * 1024 * 1024;
