type OneOrAny<Value> = Value | readonly Value[];

/** Regular expressions, of which every one of `all` must match, and none of `none`. */
export interface PatternSet {
  all?: OneOrAny<string>;
  none?: OneOrAny<string>;
}

export type Patterns = OneOrAny<string | RegExp> | PatternSet;

/** A rule's `if` or `unless`. Every key must hold, and a list means any of its values. */
export interface Conditions {
  /** A kind of tool call, or the host's own name for the tool. */
  tool?: OneOrAny<string>;
  /** A program and some of its words, each a glob; or `/…/` on one simple command. */
  command?: OneOrAny<string | RegExp>;
  /** Matches the whole command line, as it was written. */
  line?: Patterns;
  /** A glob from the project's root. Without a slash, it holds in any folder. */
  path?: OneOrAny<string> | PatternSet;
  /** Matches the prompt, the reply, or what is being written. */
  text?: Patterns;
  output?: Patterns;
  /** By the host's own names for the tool's arguments. */
  input?: Record<string, Patterns>;
  ok?: OneOrAny<boolean>;
  outcome?: OneOrAny<string>;
  host?: OneOrAny<string>;
  branch?: OneOrAny<string>;
  /** Such as `"70%"` or `"120k"`. */
  context_over?: OneOrAny<string | number>;
}

/** What met a rule's conditions. Without a condition on it, each is all that the event has. */
export interface Matched {
  /** From the project's root, where they lie within it. */
  paths: string[];
  command?: string;
  tool?: string;
  host?: string;
  branch?: string;
}
