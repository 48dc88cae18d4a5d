import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/system/self.ts";
import { Lab } from "./support/index.ts";
import { LIVE_DIR } from "./support/lab.ts";

test("zsh gets a project's status line by itself, and nothing without a daemon", async () => {
  const lab = await Lab.create();
  const statusIn = (folder) =>
    lab.exec(join(LIVE_DIR, "shells/bin/zsh"), [
      "-fc",
      'source "$0"; cd "$1"; echo "<$(tactful_statusline 2>&1)>"',
      packagePath("share", "statusline.zsh"),
      folder,
    ]);
  lab.write("größe $(x)/a.txt", "");
  expect(await statusIn(".")).toContain("<>");
  await lab.tactful("todo", "add", "Write it");
  await lab.tactful("focus");
  expect(await statusIn("größe $(x)")).toContain("<FOCUS 0/1>");
  expect(await statusIn("/")).toContain("<FOCUS>");
});
