import { Client, type CommandName, type InputOf, type OutputOf } from "../client/index.ts";

/** Calls the daemon for a person in the current folder, and starts it if need be. */
export function call<Name extends CommandName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
  return new Client({ cwd: process.cwd() }).call(name, input);
}
