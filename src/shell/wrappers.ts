// Programs whose job is to start another command.

import { optionValue, splitOptions } from "./options.ts";

/** What a wrapper starts: a program with its arguments, or a script for a shell. */
export type Wrapped = ({ argv: string[] } | { script: string; parameters?: string[]; shellOptions?: string[] }) & {
  /** Where it runs, if not where the wrapper does. `false` is a place that the line does not name. */
  folder?: string | false;
  /** The wrapper may succeed although this failed, or never ran. */
  hidesStatus?: boolean;
};

interface Syntax {
  /** Options that take a value. */
  valued?: string;
  /** How many operands come before the command, such as a duration or a container. */
  skip?: number;
  /** Options that name the folder to run in. */
  folder?: string;
  /** Options whose value is the command, as a script. */
  script?: string;
  /** Options with which it runs nothing. */
  inert?: string;
  /** Options with which its status is not the command's; `true` if it never is. */
  detached?: string | true;
  /** It joins its operands, and gives them to a shell. */
  joins?: boolean;
  /** The command runs in a container or on another machine. */
  elsewhere?: boolean;
}

const NPX: Syntax = { valued: "-p --package -w --workspace", script: "-c --call" };
const UV = "--with --with-requirements --from --python -p --extra --group --package --project --env-file --index";
const CONTAINER: Syntax = {
  valued: "-e --env --env-file -u --user -w --workdir -v --volume -p --name --network --entrypoint --platform --mount",
  skip: 1,
  detached: "-d --detach",
  elsewhere: true,
};

/** A name of several words is a program with its subcommand. */
const SYNTAXES: [names: string, syntax: Syntax][] = [
  ["nohup,builtin,busybox,unbuffer,chronic,cross-env,corepack,caffeinate,winpty,noglob,nocorrect", {}],
  ["command", { inert: "-v -V" }],
  ["exec", { valued: "-a" }],
  ["env", { valued: "-u --unset -P", folder: "-C --chdir", script: "-S --split-string" }],
  ["sudo,doas", { valued: "-u -g -h -p -C -r -t -T -U --user --group", folder: "-D --chdir", inert: "-l -e" }],
  ["time,gtime", { valued: "-f -o --format --output" }],
  ["timeout,gtimeout", { valued: "-k -s --kill-after --signal", skip: 1 }],
  ["nice,ionice", { valued: "-n -c --adjustment" }],
  ["stdbuf", { valued: "-i -o -e" }],
  ["taskset,chrt", { skip: 1 }],
  ["flock", { valued: "-w -E --timeout", skip: 1, script: "-c --command" }],
  ["chroot", { skip: 1, elsewhere: true }],
  ["setsid", { detached: true }],
  ["strace,ltrace", { valued: "-e -o -p -s" }],
  ["xvfb-run", { valued: "-n -s -f -e --server-args" }],
  ["xargs", { valued: "-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file", detached: true }],
  ["parallel", { valued: "-j -n -N -I --jobs", joins: true, detached: true }],
  ["watch", { valued: "-n --interval", joins: true, detached: true }],
  ["ssh", { valued: "-b -c -D -E -F -i -J -l -L -o -p -R -S -W", skip: 1, joins: true, elsewhere: true }],
  ["nix-shell", { script: "--run --command" }],
  ["npx,pnpx,bunx,npm exec,npm x,bun x,pnpm exec,pnpm dlx,yarn exec,yarn dlx", NPX],
  ["uv run,uvx,pipx run", { valued: UV, folder: "--directory" }],
  ["poetry run,pipenv run,pdm run,hatch run,rye run,bundle exec,asdf exec,rbenv exec,pyenv exec,devbox run", {}],
  ["conda run,mamba run,micromamba run", { valued: "-n --name -p --prefix", folder: "--cwd" }],
  ["rtk,git bisect run", {}],
  ["git submodule foreach", { joins: true, elsewhere: true }],
  ["direnv exec,rustup run", { skip: 1 }],
  ["dotenv,dotenvx run,op run,doppler run", { valued: "-e -f -v --env-file" }],
  ["docker exec,docker run,podman exec,podman run", CONTAINER],
  ["docker compose exec,docker compose run,docker-compose exec,docker-compose run", CONTAINER],
];
const BY_NAME = new Map(SYNTAXES.flatMap(([names, syntax]) => names.split(",").map((name) => [name, syntax])));
const PARENTS = new Set(
  [...BY_NAME.keys()].flatMap((name) => [...name.matchAll(/ /g)].map(({ index }) => name.slice(0, index))),
);

/** Options that can stand before a subcommand, and take a value. */
const BEFORE_SUBCOMMAND = "-f --file -p --project-name --profile --env-file --filter -F -C --dir --prefix --directory";

const SHELL = /^(ba|z|da|k|a|fi)?sh$/;

/** What this command starts; nothing if it is no wrapper. `input` is its standard input, where that is known. */
export function wrappedBy(program: string, words: string[], input?: string): Wrapped[] {
  if (SHELL.test(program)) return shell(words, input);
  if (program === "find") return findActions(words);
  if (program === "su" || program === "runuser" || program === "script") {
    const script = optionValue(splitOptions(words, "-c --command"), "-c --command");
    return script === undefined ? [] : [{ script, hidesStatus: program === "script" }];
  }
  if (program === "trap") return splitOptions(words).operands.slice(0, -1).slice(0, 1).map(later);
  if (/^python[\d.]*$/.test(program)) {
    const at = words.findIndex((word, index) => !word.startsWith("-") && !/^-[WX]$/.test(words[index - 1] ?? ""));
    return words[at - 1] === "-m" ? [{ argv: words.slice(at) }] : [];
  }
  if (/^(mise (exec|x)|kubectl exec|nix (develop|shell))$/.test(`${program} ${words[0]}`)) {
    const at = words.findIndex((word) => (program === "nix" ? /^(-c|--command)$/.test(word) : word === "--"));
    return at === -1 ? [] : [{ argv: words.slice(at + 1), folder: program === "kubectl" ? false : undefined }];
  }
  return byName(program, words, input);
}

function later(script: string): Wrapped {
  return { script, hidesStatus: true };
}

function byName(name: string, words: string[], input: string | undefined, folder?: string): Wrapped[] {
  const syntax = BY_NAME.get(name);
  if (syntax)
    return bySyntax(syntax, words, input).map((wrapped) => ({ ...wrapped, folder: wrapped.folder ?? folder }));
  if (!PARENTS.has(name)) return [];
  const given = splitOptions(words, BEFORE_SUBCOMMAND, "operand");
  const [subcommand, ...rest] = given.operands;
  return byName(`${name} ${subcommand}`, rest, input, optionValue(given, "-C --dir --directory"));
}

function bySyntax(syntax: Syntax, words: string[], input: string | undefined): Wrapped[] {
  const valued = [syntax.valued, syntax.folder, syntax.script].join(" ");
  const given = splitOptions(words, valued, "operand");
  if (optionValue(given, syntax.inert) !== undefined) return [];
  // Options may go on after the operands that are skipped.
  const rest = syntax.skip ? splitOptions(given.operands.slice(syntax.skip), valued, "operand") : given;
  const first = rest.operands.findIndex((word) => !/^(\w+=|-$)/.test(word));
  const argv = first === -1 ? [] : rest.operands.slice(first);
  const how = {
    folder: syntax.elsewhere ? (false as const) : optionValue(given, syntax.folder),
    hidesStatus: syntax.detached === true || optionValue(given, syntax.detached) !== undefined,
  };
  const script = optionValue(rest, syntax.script) ?? optionValue(given, syntax.script);
  if (script !== undefined) return [{ ...how, script: [script, ...argv].join(" ") }];
  if (syntax.joins) return [{ ...how, script: argv.join(" ") || (input ?? "") }];
  // A package runner's command may carry a version, as in `npx vitest@3`.
  if (argv[0]) argv[0] = argv[0].replace(/(?<=\w)@[\w.^~-]+$/, "");
  return argv.length > 0 ? [{ ...how, argv }] : [];
}

function shell(words: string[], input: string | undefined): Wrapped[] {
  const { options, operands } = splitOptions(words, "-o -O --rcfile --init-file", "operand");
  if (options.has("-n")) return [];
  const shellOptions = words.slice(0, words.length - operands.length);
  if (options.has("-c")) return [{ script: operands[0] ?? "", parameters: operands.slice(2), shellOptions }];
  const readsInput = options.has("-s") || /^(-|\/dev\/stdin)$/.test(operands[0] ?? "-");
  if (!readsInput) return [{ argv: operands }];
  return input === undefined ? [] : [{ script: input, parameters: operands, shellOptions }];
}

function findActions(words: string[]): Wrapped[] {
  const actions: Wrapped[] = [];
  let argv: string[] | undefined;
  for (const word of words) {
    if (argv && (word === ";" || (word === "+" && argv.at(-1) === "{}"))) argv = undefined;
    else if (argv) argv.push(word);
    else if (/^-(exec|ok)(dir)?$/.test(word)) {
      argv = [];
      actions.push({ argv, hidesStatus: true, folder: word.endsWith("dir") ? false : undefined });
    }
  }
  return actions;
}
