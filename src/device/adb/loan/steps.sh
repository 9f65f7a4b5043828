# shellcheck shell=sh disable=SC2154 # private.sh or external.sh follows, and sets the variables.
#
# Sets the user's files in the current folder aside, and gives them back.
#
#   $own         the folder that holds them meanwhile
#   $stays       the entries that are never moved, as /one/another/
#   $is_private  `true` in a data directory, which has a `cache` and honours a file's mode
#
# The name of one folder in $own is the whole state, and only ever changes by a rename:
#
#   saving      the user's files are moving into it; whatever is still outside is theirs too
#   saved       all of them are inside, and whatever is outside is a run's
#   returning   they are moving out again; whatever is outside is theirs
#
# So this may stop after any command, and `tidy` then ends with every file in place. A script can
# also outlive its cable and meet the next one, or Loan.java. That is why a run's files are first
# moved into saved/junk and deleted only there: once `saved` has another name, that move fails.
#
# It keeps to what Android 5's toolbox has. Comments and indentation are not sent.
set -e

exists() { [ -e "$1" ] || [ -L "$1" ]; }

# unused FOLDER: sets $new to a path in it that is free.
unused() {
  number=0
  while exists "$1/$$-$number"; do number=$((number + 1)); done
  new=$1/$$-$number
}

keep() {
  mkdir -p "$own/leftover"
  unused "$own/leftover"
  mv "$1" "$new"
}

# move FROM TO: moves each entry.
move() {
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    [ "$1" != . ] || case $stays in */"${entry#./}"/*) continue ;; esac
    exists "$entry" || continue
    place=$2/${entry##*/}
    if exists "$place"; then keep "$place"; fi
    mv "$entry" "$place"
  done
}

move_cache() { if $is_private; then move "$@"; fi; }

# guard MODE STATE: with mode 0, an app that empties its whole directory cannot get at the files.
guard() { if $is_private && [ -d "$own/$2/data" ]; then chmod "$1" "$own/$2/data"; fi; }

# Sets $bin. The app may have deleted `junk`, but `saved` must not be made again.
choose_bin() {
  [ -d "$own/saved/junk" ] || mkdir "$own/saved/junk"
  unused "$own/saved/junk"
  bin=$new
}

discard() {
  choose_bin
  mkdir "$bin" "$bin/cache"
  move . "$bin"
  move_cache cache "$bin/cache"
}

fill() {
  if [ "$1" = copy ]; then
    choose_bin
    guard 700 saved
    if $is_private; then cp -RPp "$own/saved/data" "$bin"; else cp -R "$own/saved/data" "$bin"; fi
    move "$bin" .
  fi
  guard 0 saved
}

# What an interrupted run left is kept, in case the user went on working in it.
give_back() {
  if [ -d "$own/saved" ]; then
    discard
    mv "$own/saved" "$own/returning"
  elif [ -d "$own/saving" ]; then
    mv "$own/saving" "$own/returning"
  fi
  [ -d "$own/returning" ] || return 0
  guard 700 returning
  move "$own/returning/data" .
  if $is_private; then mkdir -p cache; fi
  move_cache "$own/returning/cache" cache
  keep "$own/returning"
  if [ "$1" = finish ]; then
    rm -rf "$new/junk"
    rmdir "$new/data" "$new/cache" "$new" 2>/dev/null || :
  fi
}

lend() {
  [ ! -d "$own/saved" ] || return 0
  give_back tidy
  mkdir -p "$own/saving/data" "$own/saving/cache" "$own/saving/junk/$$"
  move . "$own/saving/data"
  move_cache cache "$own/saving/cache"
  rmdir "$own/saving/junk/$$"
  mv "$own/saving" "$own/saved"
  fill "$1"
}

reset() {
  if [ -d "$own/saved" ]; then
    discard
    rm -rf "$own"/saved/junk/*
    fill "$1"
  else
    lend "$1"
  fi
}

# act ACTION copy|empty
act() {
  case $1 in
    lend) lend "$2" ;;
    reset) reset "$2" ;;
    clear) reset empty ;;
    *) give_back "$1" ;;
  esac
}
