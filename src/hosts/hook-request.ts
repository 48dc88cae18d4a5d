// A command hook's request, by curl or by `tactful hook`: one line for each of these values, then the host's payload.
// A shell can write that without quoting anything.

export interface HookRequest {
  /** The host's process. */
  pid?: string;
  /** The variables `TMUX` and `TMUX_PANE`. */
  tmux?: string;
  pane?: string;
  /** When the hook gives up, in milliseconds since the epoch. A shell has no such clock. */
  deadline?: string;
  payload: string;
}

/** In bytes. Of a larger payload, only the outline arrives. */
export const LARGEST_PAYLOAD = 4 * 1024 * 1024;
/** The ids and flags of a larger payload are within this many bytes of its beginning or its end. */
export const EDGE_BYTES = 64 * 1024;

export function writeHookRequest({ pid, tmux, pane, deadline, payload }: HookRequest): string {
  return [pid, tmux, pane, deadline, payload].join("\n");
}

export function readHookRequest(body: string): HookRequest {
  const [head = "", pid, tmux, pane, deadline] = /^(.*)\n(.*)\n(.*)\n(.*)\n/.exec(body) ?? [];
  return { pid, tmux, pane, deadline, payload: body.slice(head.length) };
}
