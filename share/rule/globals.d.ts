/** A rule file may use it without importing it. */
declare const defineRule: typeof import("tactful").defineRule;
