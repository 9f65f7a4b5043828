# shellcheck shell=bash
# Sourced by the scripts that compile code for Android, so that all of it meets the same lints.

# shellcheck source=scripts/cache.sh
source "$(dirname "${BASH_SOURCE[0]}")/cache.sh"

android=$(tool android)
jdk=$(dirname "$(dirname "$(realpath "$(command -v javac)")")")

# compile_java CLASS_PATH OUT ARGUMENT...
# Two lints are off because they are not about our code: `classfile` reports annotations that the
# framework's jar uses but lacks, and `options` that newer JDKs dislike release 8.
compile_java() {
  javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 --release 8 -encoding UTF-8 -proc:none -g \
    -Xlint:all,-classfile,-options -Werror -cp "$android${1:+:$1}" -d "$2" "${@:3}"
}

# dex d8|r8 ARGUMENT...
dex() {
  local compiler
  compiler=$(tool "$1")
  "$compiler" --lib "$android" --lib "$jdk" --map-diagnostics info none "${@:2}"
}
