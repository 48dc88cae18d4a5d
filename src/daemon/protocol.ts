/** The body of `POST /v1/call/<command>`. The reply is `{ result }`, or `{ error }` with a status of 400 or more. */
export interface CallRequest {
  /** The client's folder, which gives the project. */
  cwd?: string;
  /** Sent by clients that a person is using: the `HUMAN_VARIABLES` that they have. */
  env?: Record<string, string>;
  /** An editor's own `root_markers`, in place of the configured ones. */
  markers?: string[];
  input?: unknown;
}

/** Checks and desktop notifications run with these, as the project's latest human client has them. */
export const HUMAN_VARIABLES = ["PATH", "SSH_AUTH_SOCK", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"];

/** Carries the client's build. An older daemon makes way for it. */
export const BUILD_HEADER = "x-tactful-build";

/** The daemon is stopping or restarting, and has not touched the request. */
export const TRY_AGAIN = 503;

export const LARGEST_REQUEST = 8 * 1024 * 1024;
