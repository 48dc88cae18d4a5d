// Writes share/config.schema.json from the schema that checks config.toml. Run it with `npm run schema`.

import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../src/config/json-schema.ts";
import { sectionsFor } from "../src/features/index.ts";
import { hosts } from "../src/hosts/index.ts";

const schema = configJsonSchema(sectionsFor(hosts));
writeFileSync(new URL("../share/config.schema.json", import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
