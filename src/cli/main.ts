// A hook runs all the time, so it skips the parser and all that the other commands load.
const [first, ...rest] = process.argv.slice(2);

if (first === "hook" && rest.length === 1 && !rest[0]?.startsWith("-")) {
  await (await import("./commands/hook.ts")).runHook(rest[0] ?? "");
} else {
  const [{ buildProgram, run }, { COMMANDS }] = await Promise.all([
    import("./program.ts"),
    import("./commands/index.ts"),
  ]);
  await run(buildProgram(COMMANDS));
}

export {};
