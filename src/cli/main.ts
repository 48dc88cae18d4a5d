// A hook and a status line run all the time, so they skip the parser and all that the other commands load.
const [first, ...rest] = process.argv.slice(2);

if (first === "hook" && rest.length === 1 && !rest[0]?.startsWith("-")) {
  await (await import("./commands/hook.ts")).runHook(rest[0] ?? "");
} else if (first === "statusline" && rest.length === 0) {
  await (await import("./commands/statusline.ts")).printStatusline({});
} else {
  await (await import("./program.ts")).run(process.argv);
}

export {};
