import { tmpdir } from "node:os";
import { join } from "node:path";

/** A program that the `.ci/install-*` scripts have installed. */
export function installed(path: string): string {
  return join(process.env.TACTFUL_LIVE_DIR ?? join(tmpdir(), "tactful-live"), path);
}
