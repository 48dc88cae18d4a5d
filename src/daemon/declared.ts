import type { FEATURES } from "../features/index.ts";

type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** The commands or the views of all features, by name. */
export type Declared<Part extends "commands" | "views"> = Merged<NonNullable<(typeof FEATURES)[number][Part]>>;
