/** A rule file may use these without importing them. */
declare const defineRule: typeof import("tactful").defineRule;
declare const defineTable: typeof import("tactful").defineTable;
