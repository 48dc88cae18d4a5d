export interface Arguments {
  /** By name, with its dashes. `-rf` is `-r` and `-f`. An option without a value has the empty one. */
  options: Map<string, string>;
  operands: string[];
}

/**
 * Reads arguments as getopt does. `valued` names the options that take a value, with spaces between them.
 * With `until: "operand"`, all from the first operand on are operands, as for a program that runs another.
 */
export function splitOptions(words: readonly string[], valued = "", until?: "operand"): Arguments {
  const takesValue = (name: string): boolean => ` ${valued} `.includes(` ${name} `);
  const options = new Map<string, string>();
  const operands: string[] = [];
  let index = 0;
  for (; index < words.length; index++) {
    const word = words[index] ?? "";
    if (word === "--") return { options, operands: operands.concat(words.slice(index + 1)) };
    if (!word.startsWith("-") || word === "-") {
      if (until) break;
      operands.push(word);
    } else if (takesValue(word)) options.set(word, words[++index] ?? "");
    else if (word.startsWith("--")) {
      const [name = word] = word.split("=", 1);
      options.set(name, word.slice(name.length + 1));
    } else {
      for (let at = 1; at < word.length; at++) {
        const name = `-${word[at]}`;
        options.set(name, takesValue(name) ? word.slice(at + 1) || (words[++index] ?? "") : "");
        if (takesValue(name)) break;
      }
    }
  }
  return { options, operands: operands.concat(words.slice(index)) };
}

/** The value of the first of these options that was given. */
export function optionValue({ options }: Arguments, names = ""): string | undefined {
  return options.get(names.split(" ").find((name) => options.has(name)) ?? "");
}
