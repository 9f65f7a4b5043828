# shellcheck shell=sh disable=SC2034 # steps.sh comes first, and reads the variables.
# Usage, as adb's shell: sh -c SCRIPT sh ACTION copy|empty PACKAGE LEDGER_ENTRY
#
# Borrows the app's folders in external storage. `run-as` keeps the shell's view of the mounts, and
# the shell itself is the one user that every version of Android lets into them.
#
# A folder itself is never moved or made, only its entries: from Android 11 it may carry the access
# list by which the app reads what the shell has made, and a quota that no rename can cross.
action=$1 marks=$4/absent is_private=false

# Only a listing proves it. A test of the path also fails when storage cannot be reached.
is_absent() {
  ! exists "$1" || return 1
  if names=$(ls "${1%/*}/" 2>/dev/null); then
    for name in $names; do [ "$name" != "${1##*/}" ] || return 1; done
  else
    is_absent "${1%/*}"
  fi
}

# visit FOLDER OWN STAYS copy|empty
visit() {
  own=$2 stays=$3 mark=$marks$1/.mark
  if [ -d "$mark" ]; then
    # The user had no such folder. After an interruption it stays, since they may have used it.
    case $action in reset | clear | finish) rm -rf "$1" ;; esac
  elif [ -d "$1" ] || [ -d "$own" ]; then
    mkdir -p "$1"
    cd "$1" || exit
    act "$action" "$4"
    rmdir "$own/leftover" "$own" 2>/dev/null || :
  elif [ "$action" != tidy ] && [ "$action" != finish ]; then
    is_absent "$1" || { echo "cannot reach $1" >&2 && exit 1; }
    mkdir -p "$mark"
  fi
}

for volume in /sdcard /storage/????-????; do
  [ -d "$volume/" ] || continue
  data=$volume/Android/data/$3 media=$volume/Android/media/$3
  if [ "$volume" = /sdcard ]; then
    # Inside, where Loan.java can take them back. The cache has a quota of its own.
    visit "$data" "$data/.reprise" /.reprise/cache/ "$2"
    visit "$data/cache" "$data/cache/.reprise" /.reprise/ empty
  else
    visit "$data" "$data-reprise" / "$2"
  fi
  # Android hands the app this very folder, so the app may well empty it.
  visit "$media" "$media-reprise" / "$2"
done
