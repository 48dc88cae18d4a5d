import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod";
import { sectionsFor } from "../features/index.ts";
import { hosts } from "../hosts/index.ts";
import { packagePath } from "../system/self.ts";
import { configJsonSchema } from "./json-schema.ts";

const shipped = JSON.parse(readFileSync(packagePath("share", "config.schema.json"), "utf8"));

test("the shipped schema is current; `npm run schema` writes it", () => {
  expect(shipped).toEqual(configJsonSchema(sectionsFor(hosts)));
});

test("it takes config as people write it, and marks mistakes", () => {
  const takes = (config: object) => z.fromJSONSchema(shipped).safeParse(config).success;
  expect(takes({})).toBe(true);
  expect(takes({ git: { commit_after: "1h30m" }, rules: { mine: { cooldown: "5m", priority: "low" } } })).toBe(true);
  expect(takes({ git: { commit_afer: "1h" } })).toBe(false);
  expect(takes({ tick_interval: 60 })).toBe(false);
  expect(takes({ rules: { mine: { priority: "loud" } } })).toBe(false);
});
