import { COMMANDS } from "./commands/index.ts";
import { buildProgram, run } from "./program.ts";

await run(buildProgram(COMMANDS));
