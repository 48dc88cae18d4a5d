// Loaded ahead of each step of the rehearsal. What a step saves includes what the steps before it saved.
const { writeFileSync } = require("node:fs");

process.on("exit", () => {
  // The daemon makes its files private, but every user of this installation reads these.
  process.umask(0o022);
  const { scripts, cacheOf } = require("../bin/tactful.js");
  for (const [file, script] of scripts) writeFileSync(cacheOf(file), script.createCachedData());
});
