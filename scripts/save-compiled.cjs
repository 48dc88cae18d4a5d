// Loaded ahead of each step of the rehearsal. What a step saves includes what the steps before it saved.
const { writeFileSync } = require("node:fs");

process.on("exit", () => {
  const { scripts, cacheOf } = require("../bin/tactful.js");
  for (const [file, script] of scripts) writeFileSync(cacheOf(file), script.createCachedData());
});
