#!/usr/bin/env node
// This is CommonJS, by the package.json beside it: starting the loader of ES modules takes longer than most commands.
const { load } = require("./precompiled.js");

const [first, second] = process.argv.slice(2);

if (first === "statusline" && second === undefined) load("statusline").printStatusline({});
else if (first === "hook" || !load("everyday").runEveryday()) import("../dist/cli.js");
