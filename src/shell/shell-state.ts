import type { Start } from "./command.ts";
import { resolvePath } from "./paths.ts";

interface FolderStack {
  folder: string | undefined;
  below: FolderStack | undefined;
}

/** What a subshell gets a copy of, besides the variables. */
interface Inherited {
  folder?: string;
  previousFolder?: string;
  pushed?: FolderStack;
  /** `$1` and so on, where the line gives them. */
  parameters?: string[];
  errexit?: boolean;
  pipefail?: boolean;
  /** It may have left with success, so that its status says nothing of what follows. */
  mayHaveLeft?: boolean;
}

const LONGEST_VALUE = 4096;
/** `shift` copies the parameters, so it forgets a longer list. */
const MOST_SHIFTED = 100;

/** As much of a running shell as the line itself tells. */
export class ShellState {
  settings: Inherited;
  readonly #variables = new Map<string, string | undefined>();
  /** Earlier values, so that leaving a subshell costs no more than what it changed. */
  readonly #overwritten: [name: string, value: string | undefined][] = [];

  constructor({ cwd, home = "~" }: Start) {
    this.settings = { folder: cwd === undefined ? undefined : resolvePath(undefined, cwd) };
    this.#variables.set("HOME", home);
  }

  /** Undefined where only a running shell could tell. */
  variable(name: string): string | undefined {
    if (name === "PWD") return this.settings.folder;
    if (/^[1-9]$/.test(name)) return this.settings.parameters?.[Number(name) - 1];
    return this.#variables.get(name);
  }

  assign(name: string, value: string | undefined): void {
    this.#overwritten.push([name, this.#variables.get(name)]);
    this.#variables.set(name, value !== undefined && value.length <= LONGEST_VALUE ? value : undefined);
  }

  inSubshell(run: () => void): void {
    const [settings, changes] = [this.settings, this.#overwritten.length];
    this.settings = { ...settings };
    run();
    this.settings = settings;
    for (const [name, value] of this.#overwritten.splice(changes).reverse()) this.#variables.set(name, value);
  }

  /** Follows a builtin that changes the shell. `resolve` finds the path that a word names. */
  apply(program: string, words: string[], resolve: (word: string) => string | undefined): void {
    const { settings } = this;
    if (program === "cd" || program === "pushd") {
      const place = words.find((word) => !/^-./.test(word)) ?? (program === "cd" ? this.variable("HOME") : "-");
      if (program === "pushd") settings.pushed = { folder: settings.folder, below: settings.pushed };
      this.#moveTo(place === "-" ? settings.previousFolder : place && resolve(place));
    } else if (program === "popd" && settings.pushed) {
      this.#moveTo(settings.pushed.folder);
      settings.pushed = settings.pushed.below;
    } else if (program === "set") this.setOptions(words);
    else if (program === "shift") {
      const { parameters = [] } = settings;
      settings.parameters =
        parameters.length > MOST_SHIFTED ? undefined : settings.parameters?.slice(Number(words[0] ?? 1));
    } else if (program === "read" || program === "unset") for (const name of words) this.assign(name, undefined);
    else if ((program === "exit" || program === "return") && words[0] === "0") settings.mayHaveLeft = true;
  }

  setOptions(words: string[]): void {
    for (const [index, word] of words.entries()) {
      if (!/^[-+][a-zA-Z]+$/.test(word)) continue;
      const named = word.endsWith("o") ? words[index + 1] : undefined;
      if (word.includes("e") || named === "errexit") this.settings.errexit = word.startsWith("-");
      if (named === "pipefail") this.settings.pipefail = word.startsWith("-");
    }
  }

  #moveTo(folder: string | undefined): void {
    this.settings.previousFolder = this.settings.folder;
    this.settings.folder = folder || undefined;
  }
}
