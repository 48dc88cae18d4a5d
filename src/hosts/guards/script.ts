import { CHILD_AGENT_MARK } from "../../system/child-agents.ts";
import { shellWord } from "../install/contents.ts";
import { type AdapterAddress, STILL_HELD } from "../link.ts";
import type { GuardFiles } from "./files.ts";
import { GUARD_PATIENCE_MS } from "./protocol.ts";

/** The script takes the place of the host's shell, so it costs no process. The host's shell expands `pid`. */
export function guardCommand({ script }: AdapterAddress, pid = '"$PPID"'): string {
  return `[ -r ${shellWord(script)} ] && exec /bin/sh ${shellWord(script)} guard ${pid} 2>/dev/null; true`;
}

/** The part of a hook script that runs before a tool call. Up to the first `send`, it is all builtins. */
export function guardFunctions({ config, stamps }: GuardFiles): string {
  const patience = GUARD_PATIENCE_MS / 1000;
  return `
is_as_stamped() {
  stamp=${shellWord(stamps)}$1.stamp
  [ -e "$stamp" ] || return 1
  for file in "$1" "$1/config.toml" "$1/rules" "$1"/rules/*; do
    [ "$stamp" -nt "$file" ] || [ ! -e "$file" ] || return 1
  done
}

is_unguarded() {
  is_as_stamped ${shellWord(config)} || return 1
  case $payload in *'"cwd":'*) folder=\${payload#*'"cwd":'} ;; *) return 1 ;; esac
  folder=\${folder#*'"'}
  cd -P -- "\${folder%%'"'*}" || return 1
  folder=$PWD
  while [ -n "$folder" ]; do
    [ ! -d "$folder/.tactful" ] || is_as_stamped "$folder/.tactful" || return 1
    folder=\${folder%/*}
  done
}

# Fails as curl does, unless the daemon has given its verdict.
ask_daemon() {
  send ${patience} "/guard\${${CHILD_AGENT_MARK}:+/unattended}" && return
  failure=$?
  while [ $failure = 22 ] && answer=$(send ${patience} /guard/held); do
    [ "$answer" = ${STILL_HELD} ] || { printf %s "$answer"; return 0; }
  done
  return $failure
}

guard() {
  payload=
  while IFS= read -r line || [ -n "$line" ]; do payload=$payload$line; done
  if [ "$TACTFUL_OFF" = 1 ] && [ -z "$${CHILD_AGENT_MARK}" ] || is_unguarded; then return; fi
  ask_daemon && return
  failure=$?
  if [ $failure = 7 ] && [ ! -e "$stopped" ]; then
    start_timer
    launch
    await_launch
    [ ! -h "$claim" ] && ask_daemon && return
  fi
  [ $failure = 127 ] && way=daemon || way=standby
  export TACTFUL_HOST_PID="$pid" TACTFUL_GUARD="$way"
  printf %s "$payload" | tactful hook "$host"
}
`;
}
