import { type Command, forEachChild, type ParsedScript, parse, type Redirection, type SyntaxNode } from "unbash";
import type { CommandLine, SimpleCommand, Start } from "./command.ts";
import { filesOf } from "./files.ts";
import { lastName, resolvePath } from "./paths.ts";
import { printedBy, readRedirections } from "./redirections.ts";
import { ShellState } from "./shell-state.ts";
import { asWritten, expand, expandWhole, isKnown } from "./words.ts";
import { type Wrapped, wrappedBy } from "./wrappers.ts";

/** What a part of the line means to the whole. */
interface Position {
  /** If the line succeeded, so did this part. */
  mustPass: boolean;
  /** Its failure can become the line's. */
  mayFail: boolean;
  /** Its status is tested, which suspends `set -e`. */
  tested?: boolean;
  /** Its standard input, where the line spells that out. */
  input?: string;
}

type Node<Type extends SyntaxNode["type"]> = Extract<SyntaxNode, { type: Type }>;

const ASIDE: Position = { mustPass: false, mayFail: false, tested: true };
const DEEPEST = 600;
const MOST_LOOP_VALUES = 16;
/** Functions, loops and wrappers have text read again. Work is bounded at this many times the line's length. */
const MOST_READINGS = 40;
/** These prepare or report, and are taken never to be why a line failed. */
const BLAMELESS = /^(|cd|pushd|popd|export|set|unset|source|\.|echo|printf|true|:)$/;

class TooComplex extends Error {}

/** Finds what a line of Bash would run. It runs nothing, reads no file and never throws. */
export function readCommandLine(line: string, start: Start = {}): CommandLine {
  return new Walk(line, start).result;
}

class Walk {
  readonly result: CommandLine = { commands: [] };
  readonly #shell: ShellState;
  readonly #functions = new Map<string, SyntaxNode>();
  #allowance: number;
  #depth = 0;
  #isUnrolling = false;

  constructor(line: string, start: Start) {
    this.#shell = new ShellState(start);
    this.#allowance = MOST_READINGS * (line.length + 1000);
    try {
      this.#script(line.replaceAll("\r\n", "\n"), { mustPass: true, mayFail: true });
    } catch (error) {
      if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
      this.result.problem = "it is nested too deeply";
    }
    const { commands, problem } = this.result;
    const suspects = commands.filter(({ ifLineFails }) => ifLineFails === "suspect");
    if (suspects[0] && suspects.length === 1) suspects[0].ifLineFails = "failed";
    if (problem) for (const each of commands) Object.assign(each, { ifLinePasses: "unknown", ifLineFails: "unknown" });
  }

  #spend(work: number): void {
    this.#allowance -= work;
    if (this.#allowance < 0 || this.#depth > DEEPEST) throw new TooComplex();
  }

  #script(text: string, at: Position): void {
    this.#spend(text.length);
    this.#visit(parse(asWritten(text)), at);
  }

  #visit(node: SyntaxNode, at: Position): void {
    this.#depth++;
    this.#spend(1);
    if (node.type === "Script" || node.type === "CompoundList") this.#list(node, at);
    else if (node.type === "Statement" && node.background) this.#inSubshell(node.command, ASIDE);
    else if (node.type === "Statement") this.#visit(node.command, at);
    else if (node.type === "AndOr") this.#andOr(node, at);
    else if (node.type === "Pipeline") this.#pipeline(node, at);
    else if (node.type === "Command") this.#command(node, at);
    else if (node.type === "Subshell") this.#inSubshell(node.body, at);
    else if (node.type === "BraceGroup") this.#visit(node.body, at);
    else if (node.type === "Redirected") this.#visit(node.command, this.#run([], node.redirects, at));
    else if (node.type === "Function") this.#functions.set(node.name.value, node.body);
    else if (node.type === "For") this.#for(node, at);
    else if (/^(If|Elif|While|Case|CaseItem|Select|ArithmeticFor|Coproc)$/.test(node.type)) {
      const branch = { ...at, mustPass: false };
      forEachChild(node, (child) => this.#visit(child, "clause" in node && child === node.clause ? ASIDE : branch));
    } else {
      this.#substitutions(node);
      // `[[ … ]]` and `(( … ))` run no program, but can be why the line failed.
      if (node.type === "TestCommand" || node.type === "ArithmeticCommand") this.#run(["test"], [], at);
    }
    this.#depth--;
  }

  #inSubshell(node: SyntaxNode, at: Position): void {
    this.#shell.inSubshell(() => this.#visit(node, at));
  }

  #list(list: ParsedScript | Node<"CompoundList">, at: Position): void {
    if (list.type === "Script") this.result.problem ??= list.errors?.[0]?.message;
    for (const [index, statement] of list.commands.entries()) {
      const endsShell = Boolean(this.#shell.settings.errexit) && !at.tested;
      if (index === list.commands.length - 1) this.#visit(statement, at);
      // `set -e` lets `a && b` fail, if it was `a` that did. That can be the end of a group, too.
      else if (endsShell) this.#visit(statement, { ...at, mustPass: at.mustPass && isPlain(statement.command) });
      else this.#visit(statement, { ...at, mustPass: false, mayFail: false });
    }
  }

  #andOr({ commands, operators }: Node<"AndOr">, at: Position): void {
    const lastOr = operators.lastIndexOf("||");
    for (const [index, command] of commands.entries()) {
      // What comes right after `||` may have been skipped.
      const mustPass = at.mustPass && (lastOr === -1 || index > lastOr + 1);
      const tested = at.tested || index < operators.length;
      this.#visit(command, { ...at, mustPass, mayFail: at.mayFail && index > lastOr, tested });
    }
  }

  #pipeline({ commands, prefixes }: Node<"Pipeline">, at: Position): void {
    const isNegated = prefixes.some(({ type }) => type === "Negation");
    let { input } = at;
    for (const [index, command] of commands.entries()) {
      const counts = !isNegated && (index === commands.length - 1 || this.#shell.settings.pipefail);
      const position = { ...(counts ? at : ASIDE), input };
      if (commands.length === 1) this.#visit(command, position);
      else this.#inSubshell(command, position);
      input = command.type === "Command" ? printedBy(command, this.#shell, input) : undefined;
    }
  }

  /** The body is read once for each value of a short list, and once only within another such loop. */
  #for({ name, wordlist = [], body }: Node<"For">, at: Position): void {
    for (const word of wordlist) this.#substitutions(word);
    const values = wordlist.flatMap((word) => expand(word, this.#shell));
    const wasUnrolling = this.#isUnrolling;
    const unrolls = !wasUnrolling && values.length > 0 && values.length <= MOST_LOOP_VALUES;
    this.#isUnrolling ||= unrolls;
    for (const value of unrolls ? values : [undefined]) {
      this.#shell.assign(name.value, value);
      this.#visit(body, { ...at, mustPass: false });
    }
    this.#isUnrolling = wasUnrolling;
  }

  /** Without recursion, as `$((1 + 1 + …))` is as deep as it is long. */
  #substitutions(root: SyntaxNode): void {
    const waiting = [root];
    for (let node = waiting.pop(); node; node = waiting.pop()) {
      // The parser reads a substitution's text again at each level of nesting.
      this.#spend("script" in node ? node.end - node.pos : 1);
      const children: SyntaxNode[] = [];
      if (node.type === "Script") this.#inSubshell(node, ASIDE);
      else if ("script" in node && !node.script) throw new TooComplex();
      else forEachChild(node, (child) => children.push(child));
      for (const child of children.reverse()) waiting.push(child);
    }
  }

  #command(node: Command, at: Position): void {
    const shell = this.#shell;
    const given = node.name ? [node.name, ...node.args] : [];
    const assignments = node.prefix.filter((part) => part.type === "Assignment");
    for (const part of [...assignments, ...given]) this.#substitutions(part);
    const argv = given.flatMap((word) => (word.type === "Word" ? expand(word, shell) : word.text));
    // Those before a program's name are for that program alone.
    for (const part of node.name ? given : assignments) {
      if (part.type !== "Assignment") continue;
      const isWhole = part.value.type === "Word" && !part.append && !part.index;
      shell.assign(part.name, isWhole ? expandWhole(part.value, shell) : undefined);
    }
    if (argv.length > 0 || node.redirects.length > 0) this.#run(argv, node.redirects, at);
  }

  /** Adds a command, and all that it starts. Returns its position, with the input that it was given. */
  #run(argv: string[], redirections: readonly Redirection[], outer: Position): Position {
    const shell = this.#shell;
    for (const redirection of redirections) this.#substitutions(redirection);
    this.#spend(argv.reduce((sum, word) => sum + word.length, 1));
    const redirected = readRedirections(redirections, shell);
    const at = { ...outer, input: redirected.input ?? outer.input };
    const [path = "", ...words] = argv;
    const program = asWritten(lastName(path));
    const body = this.#functions.get(path);
    const wrapped = body ? [] : wrappedBy(program, words, at.input);
    const wraps = wrapped.length > 0 || body !== undefined || program === "eval";
    const files = filesOf(program, words);
    const command: SimpleCommand = {
      program,
      words: words.map(asWritten),
      folder: shell.settings.folder,
      reads: this.#paths(files.reads, redirected.reads),
      writes: this.#paths(files.writes, redirected.writes),
      wraps,
      ifLinePasses: at.mustPass && !shell.settings.mayHaveLeft ? "passed" : "unknown",
      ifLineFails: at.mayFail && !BLAMELESS.test(program) && isToBlame(wraps, wrapped) ? "suspect" : "unknown",
    };
    if (program || command.reads.length + command.writes.length > 0) this.result.commands.push(command);

    this.#depth++;
    if (body) this.#call(path, body, words, at);
    else if (program === "eval") this.#script(words.join(" "), at);
    else if (!wraps) shell.apply(program, words, (word) => this.#path(word));
    for (const each of wrapped) {
      if (program === "builtin" || program === "command") this.#start(each, at);
      else shell.inSubshell(() => this.#start(each, at));
    }
    this.#depth--;
    return at;
  }

  /** While its body is read the function is unknown, which ends recursion. */
  #call(name: string, body: SyntaxNode, parameters: string[], at: Position): void {
    const { settings } = this.#shell;
    const outer = settings.parameters;
    settings.parameters = parameters;
    this.#functions.delete(name);
    this.#visit(body, at);
    this.#functions.set(name, body);
    settings.parameters = outer;
  }

  #start(wrapped: Wrapped, outer: Position): void {
    const { settings } = this.#shell;
    const at = wrapped.hidesStatus ? ASIDE : outer;
    if (wrapped.folder !== undefined) settings.folder = wrapped.folder ? this.#path(wrapped.folder) : undefined;
    if ("argv" in wrapped) {
      this.#run(wrapped.argv, [], at);
      return;
    }
    Object.assign(settings, { errexit: false, pipefail: false, parameters: wrapped.parameters });
    this.#shell.setOptions(wrapped.shellOptions ?? []);
    this.#script(wrapped.script, { mustPass: at.mustPass, mayFail: at.mayFail });
  }

  #path(word: string): string | undefined {
    return isKnown(word) ? resolvePath(this.#shell.settings.folder, word) : undefined;
  }

  /** `-` is a stream, and `{}` is where `find` and `xargs` put a name. */
  #paths(named: (string | undefined)[] = [], redirected: string[]): string[] {
    const words = [...named, ...redirected].filter((word) => word && word !== "-" && !word.includes("{}"));
    const paths = words.flatMap((word) => this.#path(word ?? "") ?? []);
    return [...new Set(paths)].filter((path) => !/^\/dev\/(null|tty|std(in|out|err)|fd\/\d+)$/.test(path));
  }
}

function isPlain(node: SyntaxNode): boolean {
  return node.type === "Command" || node.type === "Pipeline" || node.type === "Subshell";
}

/** A wrapper that hands on its command's status leaves the blame to that command. */
function isToBlame(wraps: boolean, wrapped: Wrapped[]): boolean {
  return !wraps || wrapped.some(({ hidesStatus }) => hidesStatus);
}
