import { dirname } from "node:path";
import type { Paths } from "../../system/paths.ts";
import { selfCommand } from "../../system/self.ts";
import { isSocketExposed } from "../address.ts";
import { guardFiles } from "../guards/files.ts";
import { guardFunctions } from "../guards/script.ts";
import { EDGE_BYTES, LARGEST_PAYLOAD } from "../hook-request.ts";
import type { Host } from "../host.ts";
import { HELD_BEAT_MS, PATIENCE_MS, STILL_HELD } from "../link.ts";
import { boundaryPattern, type OutlineFormat, outlinePattern } from "../outline.ts";
import { LONGEST_LAUNCH_S, launchClaimPath, MOST_SPOOLED, spoolFolder } from "../spool.ts";
import { MARK, shellWord } from "./contents.ts";

/** The variables that decide where Tactful's files are. Some hosts do not pass them on. */
const LOCATION_VARIABLES = ["HOME", "TACTFUL_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];
/**
 * Without `LC_ALL`, curl before 7.87 refuses a decimal point in a locale that writes a comma. The other two keep its
 * libraries from setting up TLS, which the socket does not use and which takes a fifth of curl's time.
 */
const CURL_VARIABLES = "LC_ALL=C OPENSSL_CONF=/dev/null GNUTLS_NO_IMPLICIT_INIT=1";
/** The part of a hook's patience that goes to waiting for a daemon which is starting. */
const START_WAIT_MS = 450;

/** The variables that a script was written with. */
export function environmentOf(script: string): NodeJS.ProcessEnv {
  const exports = [...script.matchAll(/^ {2}export (\w+)='((?:'\\''|[^'])*)'$/gm)];
  return Object.fromEntries(exports.map(([, name, value]) => [name, value?.replaceAll("'\\''", "'")]));
}

/** The script through which a host reaches Tactful. */
export function hostScript({ name: host, hooks }: Host, paths: Paths, env: NodeJS.ProcessEnv): string {
  const [node, program = ""] = selfCommand();
  const variables = LOCATION_VARIABLES.map((name) => {
    const value = name === "TACTFUL_HOME" && env[name] ? dirname(paths.config) : env[name];
    return value ? `export ${name}=${shellWord(value)}` : `unset ${name}`;
  });
  const folder = shellWord(dirname(paths.socket));
  const ownsFolder = isSocketExposed(paths) ? `[ ! -h ${folder} ] && [ -O ${folder} ]` : "true";
  return `#!/bin/sh
# ${MARK}

host=${host}
socket=${shellWord(paths.socket)}
stopped=${shellWord(paths.stopped)}
spool=${shellWord(spoolFolder(paths))}
claim=${shellWord(launchClaimPath(paths))}

tactful() {
  ${variables.join("\n  ")}
  node=${shellWord(node)}
  [ -x "$node" ] || node=node
  exec "$node" ${shellWord(program)} "$@"
}

owns_folder() { ${ownsFolder}; }

# Leaves a boundary for the daemon to find. Its arguments are the cause and the body.
spool() (
  umask 077
  [ -d "$spool" ] || mkdir -p "$spool"
  draft=$(mktemp "$spool/.XXXXXXXXXX") || exit
  printf '%s\\n' "$host" "$1" "$$" "$pid" "$TMUX" "$TMUX_PANE" "$2" >"$draft" &&
    mv "$draft" "$spool/\${draft##*.}" || rm -f "$draft"
  set -- "$spool"/*
  [ $# -le ${MOST_SPOOLED} ] || { cd "$spool" && ls -t | tail -n +${MOST_SPOOLED + 1} | xargs rm -f; }
)

# Of the hooks that find no daemon, the one that makes the claim launches it. The daemon removes the claim.
# A launch that leaves it standing has failed, and no hook waits for another until a daemon has run.
launch() {
  [ -h "$claim" ] || [ ! -e "$claim.failed" ] || rm -f "$claim.failed"
  now=$(date +%s)
  since=$(readlink "$claim") && age=$((now - since)) && [ "\${age#-}" -ge ${LONGEST_LAUNCH_S} ] && rm -f "$claim"
  if ln -s "$now" "$claim" || [ ! -h "$claim" ]; then
    {
      (export TACTFUL_LAUNCH=1 && tactful hook "$host")
      [ ! -h "$claim" ] || : >"$claim.failed"
    } </dev/null >/dev/null 2>&1 &
  fi
}

start_timer() {
  sleep ${START_WAIT_MS / 1000} </dev/null >/dev/null 2>&1 &
  timer=$!
}

await_launch() {
  while [ -h "$claim" ] && [ ! -e "$claim.failed" ] && kill -0 "$timer" && sleep 0.04; do :; done
}
${hooks ? hookFunctions(hooks.outline) + guardFunctions(guardFiles(paths)) : ""}
case $1 in
${hooks ? "hook) pid=$2 && hook; exit 0 ;;\nguard) pid=$2 && guard; exit 0 ;;" : 'standby) export TACTFUL_GUARD=standby && tactful hook "$host" ;;'}
start) [ -e "$stopped" ] || { start_timer; launch; await_launch; } ;;
spool) spool adapter "$2" ;;
owns-folder) owns_folder ;;
mcp) tactful mcp ;;
esac
`;
}

/**
 * A hook goes by curl, which starts several times faster than Node. Curl exits with 7 if it cannot connect and 28 if
 * it gets no answer (22 for any other status than 200), and the shell says 127 if it is missing.
 */
function hookFunctions(format: OutlineFormat): string {
  return `
send() {
  owns_folder && [ -O "$socket" ] || return 7
  printf '%s\\n%s\\n%s\\n\\n%s' "$pid" "$TMUX" "$TMUX_PANE" "$payload" |
    ${CURL_VARIABLES} curl -q --silent --fail --noproxy '*' --max-time "$1" \\
      --unix-socket "$socket" --header Expect: --data-binary @- "http://localhost/hooks/$host$2?sender=$$"
}

# The daemon may hold a stop for a goal's check, or a tool's result for a linter. This fails if it has not.
wait_out() {
  while answer=$(send ${(2 * HELD_BEAT_MS) / 1000} /held); do
    [ "$answer" = ${STILL_HELD} ] || { printf %s "$answer"; return 0; }
  done
  return 1
}

# Spools the ids and flags of the payload on standard input, if it is a boundary.
keep() (
  export LC_ALL=C
  outline=$(tr -d '\\r\\n' | grep -aoE ${shellWord(outlinePattern(format))})
  printf '%s\\n' "$outline" | grep -m 1 '^"hook_event_name"' |
    grep -qE ${shellWord(boundaryPattern(format))} && spool "$1" "$outline"
)

hook() {
  # The host fails to write a payload that is not read to its end.
  if [ "$TACTFUL_OFF" = 1 ]; then cat >/dev/null; return; fi
  payload=$(head -c ${LARGEST_PAYLOAD})
  if [ "\${#payload}" -ge ${LARGEST_PAYLOAD / 4} ] && more=$(head -c 1 && echo .) && [ "$more" != . ]; then
    {
      printf '%.${EDGE_BYTES}s' "$payload"
      { printf '%s%s' "$payload" "\${more%.}"; cat; } | tail -c ${EDGE_BYTES}
    } | keep undelivered
    payload={}
  fi
  send ${PATIENCE_MS / 1000} && return
  failure=$?
  [ -e "$stopped" ] && failure=stopped
  case $failure in
  22) wait_out || printf %s "$payload" | keep undelivered ;;
  28) printf %s "$payload" | keep unanswered ;;
  127) export TACTFUL_HOST_PID="$pid" && printf %s "$payload" | tactful hook "$host" ;;
  7)
    start_timer
    launch
    printf %s "$payload" | keep retrying
    await_launch
    [ -h "$claim" ] || send ${(PATIENCE_MS - START_WAIT_MS - 50) / 1000}
    ;;
  *) printf %s "$payload" | keep undelivered ;;
  esac
}
`;
}
