import type { Exec } from "../core/helpers.ts";
import { createExec, type ExecDefaults } from "../system/exec.ts";

/** What checks and desktop notifications get of the person's environment. */
const FOR_CHECKS = /^(PATH|SSH_AUTH_SOCK|DISPLAY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS)$/;
/** Which screen the person sits at. */
const WHICH_SCREEN = /^(SSH_CONNECTION|SSH_TTY|WSL_DISTRO_NAME|WSL_INTEROP|XAUTHORITY|XDG_RUNTIME_DIR)$/;
/** How git reaches any remote. */
const ROUTE = /^(GIT_SSH\w*|GIT_SSL_CA\w+|GIT_PROXY_COMMAND|SSL_CERT_\w+|CURL_CA_BUNDLE|(https?|all|no)_proxy)$/i;
/** Git's other variables are about one command, and would point ours at another repository or change its output. */
const ONE_COMMAND = /^(GIT_(?!SSH|SSL_|CONFIG_|PROXY_|HTTP_|ALLOW_PROTOCOL)|(OLD)?PWD$)/;

/** The environment of each project's latest human client. It is held in memory only. */
export class Environments {
  readonly #byProject = new Map<string | undefined, NodeJS.ProcessEnv>();
  #latest: NodeJS.ProcessEnv | undefined;

  note(project: string | undefined, given: Record<string, string>): void {
    this.#latest = only(given, (name) => !ONE_COMMAND.test(name));
    this.#byProject.set(project, this.#latest);
  }

  /** One project's `PATH` may name folders of its own, so it never stands in for another project's. */
  for(project: string | undefined): NodeJS.ProcessEnv {
    const { PATH, ...session } = this.#latest ?? {};
    return {
      ...process.env,
      ...only({ ...session, ...this.#byProject.get(project) }, (name) => FOR_CHECKS.test(name)),
    };
  }

  /** For notices and presence. The person is where their latest client is, whatever the project. */
  session(project: string | undefined): NodeJS.ProcessEnv {
    const latest = this.#latest ?? process.env;
    const own = only(this.for(project), (name) => !WHICH_SCREEN.test(name));
    return { ...own, ...only(latest, (name) => WHICH_SCREEN.test(name)) };
  }

  /**
   * Git and a goal's command get the whole environment, since an SSH command or a test suite may read any of it.
   * A project that no client has spoken for borrows the route from another, and nothing that could be a token.
   */
  forPerson(project: string | undefined): NodeJS.ProcessEnv {
    if (!this.#latest) return this.for(project);
    const base = only(this.for(project), (name) => !ROUTE.test(name));
    const own = this.#byProject.get(project);
    if (own) return { ...only(base, (name) => !name.startsWith("GIT_")), ...own };
    return { ...base, ...only(this.#latest, (name) => ROUTE.test(name)) };
  }

  /** Runs a project's programs, each with the environment that it is due, and `env` besides. */
  exec(project: string | undefined, { env, ...place }: ExecDefaults): Exec {
    return (argv, options) => {
      const due = argv[0] === "git" || options?.asPerson ? this.forPerson(project) : this.for(project);
      return createExec({ ...place, env: { ...due, ...env } })(argv, options);
    };
  }
}

function only(env: NodeJS.ProcessEnv, isKept: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => isKept(name)));
}
