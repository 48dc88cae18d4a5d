# Completion for bash. The command itself says what fits, so this file never goes out of date.
_tactful() {
  local kind line quoted
  COMPREPLY=()
  {
    IFS= read -r kind
    case $kind in
      files) compopt -o default 2>/dev/null ;;
      folders) compopt -o dirnames 2>/dev/null ;;
    esac
    while IFS= read -r line; do
      printf -v quoted %q "${line%%$'\t'*}"
      COMPREPLY+=("$quoted")
    done
  } < <(tactful completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -F _tactful tactful
