import { readFileSync } from "node:fs";
import { Argument, type Command } from "commander";
import { clip, printable } from "../../core/text.ts";
import { packagePath } from "../../system/self.ts";
import { print } from "../output.ts";

const LONGEST_DESCRIPTION = 80;

export function registerCompletion(program: Command): void {
  program
    .command("completion")
    .description("print the script that completes commands, rule names and ids in a shell")
    .usage("<shell>")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
    // The scripts call back with the words typed so far, and get the kind of answer and then a candidate on each line.
    .argument("[words...]")
    .addHelpText(
      "after",
      "\nThe shell is bash, zsh or fish. For example, in ~/.bashrc: source <(tactful completion bash)",
    )
    .action(async (shell: string, words: string[]) => {
      if (words.length === 0)
        return print(readFileSync(packagePath("share", "completions", `tactful.${shell}`), "utf8").trimEnd());
      const found = await (await import("../complete.ts")).complete(program, words);
      if (typeof found === "string") return print(found);
      const lines = found.map(([word, description]) =>
        [word, ...(description ? [clip(description, LONGEST_DESCRIPTION)] : [])].map(printable).join("\t"),
      );
      print("words", ...lines);
    });
}
