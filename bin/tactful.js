#!/usr/bin/env node
// This is CommonJS, by the package.json beside it: starting the loader of ES modules takes longer than most commands.
const { readFileSync, statSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const FOLDER = join(__dirname, "..", "dist", "precompiled");

/** The bundles that have run, by file, so that the build can save what was compiled for them. */
const scripts = new Map();

/** Only the very same Node may use saved code. V8 would take that of another minor release too, and run it wrongly. */
function cacheOf(filename) {
  const { version, platform, arch, execPath } = process;
  return `${filename}.${version}-${platform}-${arch}-${statSync(execPath).size}.cache`;
}

function savedCode(filename) {
  try {
    return readFileSync(cacheOf(filename));
  } catch {
    return undefined;
  }
}

/** Runs a bundle, from the code that the build saved if there is any. */
function load(name) {
  const filename = join(FOLDER, `${name}.js`);
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: savedCode(filename) });
  const bundle = {};
  scripts.set(filename, script);
  script.runInThisContext()(require, bundle, FOLDER, filename);
  return bundle.exports;
}

/** A status line and a hook run all the time, so they skip the parser and all that the other commands load. */
function main(first, ...rest) {
  if (first === "statusline" && rest.length === 0) load("statusline").printStatusline({});
  else if (first === "hook" && rest.length === 1 && !rest[0].startsWith("-")) load("hook").runHook(rest[0]);
  else if (!load("everyday").runEveryday()) import("../dist/cli.js");
}

// The daemon starts through `load` too. A file of its own for that would cost each command a millisecond.
module.exports = { load, scripts, cacheOf };
if (require.main === module) main(...process.argv.slice(2));
