# shellcheck shell=bash
# Bash completion for twinbench. It reads --help, so it knows what the installed version knows.

_twinbench_words() {
  local program=$1 current=$2 previous=$3 help value
  if ((COMP_CWORD == 1)); then
    echo --help --version
    "$program" --help 2>/dev/null | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\).*/\1/p'
    return
  fi
  help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
  if [[ $current == -* ]]; then
    sed -n 's/^  \(-[a-z],\)\?\(--[a-z-]\+\).*/\2/p' <<<"$help"
    return
  fi
  # What the previous option takes or, after a word that takes nothing, what the command does.
  if [[ $previous =~ ^--[a-z-]+$ ]]; then
    value=$(sed -n "s/ \(Excludes\|Needs\):.*//; s/^  $previous \([^ ]\+\).*/\1/p" <<<"$help")
  fi
  value=${value:-$(sed -n '/^Positionals:/,/^$/s/.*Any of \([a-z, ]*[a-z]\).*/{\1}/p' <<<"$help")}
  if [[ $previous == --device ]]; then
    echo cuda opencl gpu cpu
  elif [[ $value =~ \{([a-z,\ ]+)\} || $value =~ ([a-z]+(\|[a-z]+)+) ]]; then
    echo "${BASH_REMATCH[1]//[,|]/ }"
  fi
}

_twinbench() {
  mapfile -t COMPREPLY < <(compgen -W "$(_twinbench_words "${1/#\~/$HOME}" "$2" "$3")" -- "$2")
}

# With no word to offer, it falls back to file names.
complete -o default -F _twinbench twinbench
