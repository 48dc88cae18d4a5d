const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const FOLDER = join(__dirname, "..", "dist", "precompiled");

/** A bundle, with the code that the build compiled for it. Another version of Node ignores that, and compiles it anew. */
function compile(name) {
  const filename = join(FOLDER, `${name}.js`);
  return new Script(readFileSync(filename, "utf8"), { filename, cachedData: readFileSync(`${filename}.cache`) });
}

/** Returns the bundle's exports. */
function run(script) {
  const bundle = {};
  script.runInThisContext()(require, bundle, FOLDER, join(FOLDER, "bundle.js"));
  return bundle.exports;
}

module.exports = { compile, run, load: (name) => run(compile(name)) };
