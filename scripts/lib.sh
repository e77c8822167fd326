# What scripts/run, scripts/test and .ci/run share. Sourced, and written for macOS's bash 3.2.
# shellcheck shell=bash disable=SC2034 # The variables are for the scripts that source this.

root=$(CDPATH='' cd -- "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Every build names the whole workspace, so that all get the same features and share their dependencies.
portable=(--release --locked --workspace)
release=("${portable[@]}" --config .cargo/native.toml)
checked=("${release[@]}" --config .cargo/checked.toml)

say() { printf 'levpro: %s\n' "$*" >&2; }
fail() { say "$*" && exit 1; }
has() { command -v "$1" >/dev/null; }

# Whether any of the paths exists; a pattern that matched nothing does not.
any_exists() {
  local path
  for path; do [ ! -e "$path" ] || return 0; done
  return 1
}

# Where a build leaves the executable, wherever cargo's settings put the target folder.
executable() {
  local target
  target=$(cd "$root" && cargo metadata --no-deps --format-version 1 | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')
  echo "$target/release/levpro"
}

# rustup's folder is on PATH only in shells that were started after it was installed.
has cargo || PATH=${CARGO_HOME:-${HOME:-}/.cargo}/bin:$PATH
has cargo || fail "Rust is missing. Install it from https://rustup.rs and try again."
