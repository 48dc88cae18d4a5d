#!/usr/bin/env node
// This is CommonJS, by the package.json beside it: starting the loader of ES modules takes longer than most commands.
const [first, second] = process.argv.slice(2);

if (first === "statusline" && second === undefined) require("../dist/prompt.cjs");
else if (first === "hook") import("../dist/cli.js");
else require("../dist/everyday.cjs");
