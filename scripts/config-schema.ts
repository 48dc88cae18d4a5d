// Writes share/config.schema.json from the schema that checks config.toml. Run it with `npm run schema`.
import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../src/config/json-schema.ts";
import { SECTIONS } from "../src/features/index.ts";

const schema = configJsonSchema(SECTIONS);
writeFileSync(new URL("../share/config.schema.json", import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
