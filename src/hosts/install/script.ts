import { dirname } from "node:path";
import type { Paths } from "../../system/paths.ts";
import { selfCommand } from "../../system/self.ts";
import { isSocketExposed } from "../address.ts";
import { LARGEST_PAYLOAD } from "../hook-request.ts";
import { PATIENCE_MS } from "../link.ts";
import { MARK, shellWord } from "./contents.ts";

/** The variables that decide where Tactful's files are. Some hosts do not pass them on. */
const LOCATION_VARIABLES = ["HOME", "TACTFUL_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/**
 * The script through which a host reaches Tactful. A hook goes by curl, which starts several times faster than Node;
 * the command line takes over only if curl is missing (127) or cannot connect (7). Before 7.87, curl refuses a
 * decimal point in a locale that writes a comma.
 */
export function hostScript(host: string, paths: Paths, env: NodeJS.ProcessEnv): string {
  const [node, program = ""] = selfCommand();
  const variables = LOCATION_VARIABLES.map((name) => {
    const value = name === "TACTFUL_HOME" && env[name] ? dirname(paths.config) : env[name];
    return value ? `export ${name}=${shellWord(value)}` : `unset ${name}`;
  });
  const folder = shellWord(dirname(paths.socket));
  const ownsFolder = isSocketExposed(paths) ? `[ ! -h ${folder} ] && [ -O ${folder} ]` : "true";
  return `#!/bin/sh
# ${MARK}

socket=${shellWord(paths.socket)}
stopped=${shellWord(paths.stopped)}

tactful() {
  ${variables.join("\n  ")}
  node=${shellWord(node)}
  [ -x "$node" ] || node=node
  exec "$node" ${shellWord(program)} "$@"
}

owns_folder() { ${ownsFolder}; }

case $1 in
hook)
  payload=$(head -c ${LARGEST_PAYLOAD})
  # The host fails to write a payload that is not read to its end.
  [ "\${#payload}" -lt ${LARGEST_PAYLOAD / 4} ] || cat >/dev/null
  [ "$TACTFUL_OFF" = 1 ] && exit 0
  if owns_folder && [ -O "$socket" ]; then
    printf '%s\\n%s\\n%s\\n\\n%s' "$2" "$TMUX" "$TMUX_PANE" "$payload" |
      LC_ALL=C curl -q --silent --fail --noproxy '*' --max-time ${PATIENCE_MS / 1000} --unix-socket "$socket" \\
        --header Expect: --data-binary @- http://localhost/hooks/${host}
    case $? in 7 | 127) ;; *) exit 0 ;; esac
  fi
  export TACTFUL_HOST_PID="$2"
  [ -e "$stopped" ] || printf %s "$payload" | tactful hook ${host}
  exit 0
  ;;
start) [ -e "$stopped" ] || tactful hook ${host} </dev/null ;;
owns-folder) owns_folder ;;
mcp) tactful mcp ;;
esac
`;
}
