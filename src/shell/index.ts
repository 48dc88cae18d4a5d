// A command line in, simple commands and paths out. It runs inside hosts too, so it uses no Node API.

export type { CommandLine, SimpleCommand, Start } from "./command.ts";
export { splitOptions } from "./options.ts";
export { resolvePath } from "./paths.ts";
export { readCommandLine } from "./walk.ts";
