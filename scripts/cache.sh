# shellcheck shell=bash
# Sourced by the other scripts: a cache of tools and builds, keyed by what they are made from.
#
# It lies outside the clone, so that clones share it and `cargo clean` spares it. Tests run in
# parallel, so an entry is made under a lock and counts only once it is complete.

set -euo pipefail
shopt -s inherit_errexit nullglob globstar
export LC_ALL=C.UTF-8

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
cache=${REPRISE_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/reprise-tests}

fail() {
  echo "error: $*" >&2
  exit 2
}

# Prints a short hash of standard input.
digest() { sha256sum | cut -c1-16; }

# contents PATH...: prints the name and hash of every file, the same in any clone.
contents() { (cd "$root" && find "$@" -type f -print0 | sort -z | xargs -0 sha256sum); }

# cached ENTRY COMMAND...: prints the entry's folder, after running COMMAND in it if it is new.
cached() {
  local entry=$cache/$1
  shift
  if [[ ! -e $entry/.complete ]]; then
    mkdir -p "$(dirname "$entry")"
    (
      flock 9
      [[ ! -e $entry/.complete ]] || exit 0
      rm -rf "$entry"
      mkdir "$entry"
      cd "$entry"
      "$@" >&2
      touch .complete
    ) 9>"$entry.lock"
  fi
  echo "$entry"
}

# fetch_jars WHAT MAVEN_OPTION...: copies a POM's dependencies into the current folder.
fetch_jars() {
  echo "Fetching $1 with Maven"
  command -v mvn >/dev/null || fail "Maven is missing; scripts/test installs it"
  MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" mvn -q -B "${@:2}" \
    org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies \
    -DoutputDirectory="$PWD" -DincludeScope=runtime -Dmdep.prependGroupId
}

tool() { "$root/scripts/tool" "$1"; }
