# shellcheck shell=bash
# Prepares bash for one command of the code server. Written for macOS's bash 3.2.
# Arguments: this text, the command, a folder to enter or "", and a named shell's state file or "".
# A named shell is its saved state, so each of its commands can have a jail of its own.
exec 2>&1
__command=$2 __folder=$3 __state=$4
set --
mkdir -p "$HOME"
shopt -s expand_aliases

__is_users() {
  case $1 in
    __* | _ | BASH* | COMP_* | EPOCH* | HISTCMD | LINENO | *RANDOM | SECONDS | SHLVL | SHELLOPTS) return 1 ;;
    DIRSTACK | FUNCNAME | GROUPS | PIPESTATUS | PWD) return 1 ;;
  esac
}

# Only what commands changed is saved: the rest belongs to one jail, and differs in the next.
__save() {
  local __name __before IFS=$' \t\n'
  for __name in $(compgen -v); do
    __before=__before_$__name
    if __is_users "$__name" && [ "${!__before-}" != "=${!__name-}" ]; then declare -p "$__name"; fi
  done
  for __name in $__names; do
    if __is_users "$__name" && [ -z "${!__name+set}" ]; then echo "unset $__name"; fi
  done
  declare -f
  alias -p
  umask -p
  printf 'cd %q\n' "$PWD"
}

__finish() {
  local __status=$?
  { set +eux; } 2>/dev/null
  if [ -n "$(jobs -pr)" ] && [ -z "${__signalled-}" ]; then
    echo "[Background processes end with their command. Leave out the &, and it goes on as a job.]"
  fi
  [ -z "$__state" ] || __save >|"$__state" 2>/dev/null
  exit "$__status"
}

if [ -n "$__state" ]; then
  __names=$(compgen -v)
  for __name in $__names; do printf -v "__before_$__name" '=%s' "${!__name-}"; done
  # shellcheck disable=SC1090 # Written by __save.
  [ ! -e "$__state" ] || . "$__state" 2>/dev/null
fi
[ -z "$__folder" ] || cd "$__folder" || exit

# Bash runs these once the foreground program has ended, which leaves that program time to tidy up.
trap '__signalled=1; exit 130' INT
trap '__signalled=1; exit 143' TERM
trap __finish EXIT
