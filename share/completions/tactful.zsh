#compdef tactful
# The command itself says what fits, so this file never goes out of date.
_tactful() {
  local -a lines
  lines=("${(@f)$(tactful completion zsh -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    *)
      shift lines
      lines=("${(@)${(@)lines//:/\\:}/$'\t'/:}")
      _describe -V tactful lines
      ;;
  esac
}

# It works both sourced and as a file named _tactful on the fpath.
if [[ $funcstack[1] == _tactful ]]; then _tactful "$@"; else compdef _tactful tactful; fi
