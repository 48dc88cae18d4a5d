# Prints what `tactful statusline` does, and starts no program. For a prompt:
#   setopt prompt_subst; RPROMPT='$(tactful_statusline)'
tactful_statusline() {
  emulate -L zsh
  local LC_ALL=C REPLY reply chunk gap=$'\r\n\r\n' state=${XDG_STATE_HOME:-~/.local/state}/tactful
  [[ -n $TACTFUL_HOME ]] && state=$TACTFUL_HOME/state
  zmodload zsh/net/socket zsh/system && zsocket ${1:-$state/daemon.sock} 2>/dev/null || return 0
  syswrite -o $REPLY "POST /v1/statusline HTTP/1.0"$'\r\n'"content-length: ${#PWD}$gap$PWD"
  while sysread -t 0.5 -i $REPLY chunk; do reply+=$chunk; done
  exec {REPLY}>&-
  [[ $reply != HTTP/1.?' 200 '*$gap?* ]] || print -r -- ${reply#*$gap}
}
