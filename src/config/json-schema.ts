import * as z from "zod";
import { type Section, settingsSchema } from "../core/settings.ts";

/** What editors complete `config.toml` from. Draft 7 is the newest that TOML language servers read. */
export function configJsonSchema(sections: readonly Section<unknown>[]): object {
  const { $schema, ...schema } = z.toJSONSchema(settingsSchema(sections), {
    target: "draft-7",
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { $schema, title: "Tactful's config.toml", ...schema };
}
