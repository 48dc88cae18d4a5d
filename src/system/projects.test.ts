import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { findProject } from "./projects.ts";

it("resolves subfolders and symlinks to the work tree, and else to the nearest marker", () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tactful-projects-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const folder of ["repo/.git", "repo/packages/a", "plain/inner/src"])
    mkdirSync(join(root, folder), { recursive: true });
  for (const folder of ["repo/packages/a", "plain", "plain/inner"]) writeFileSync(join(root, folder, "marker"), "");
  symlinkSync(join(root, "repo/packages"), join(root, "link"));
  const projectOf = (path: string) => findProject(join(root, path), ["marker"]);

  expect(projectOf("repo/packages/a")).toBe(join(root, "repo"));
  expect(projectOf("link/a/not-yet-written.ts")).toBe(join(root, "repo"));
  expect(projectOf("plain/inner/src")).toBe(join(root, "plain/inner"));
  expect(projectOf(".")).toBeUndefined();
});
