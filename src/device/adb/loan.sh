# shellcheck shell=sh
# Usage, under run-as: sh -c SCRIPT loan DEVICE_PROTECTED_FOLDER ACTION [copy|empty]
#
# Sets the user's data aside inside the app's own data directory, and gives it back. The name of one
# folder in reprise/ is the whole state, and only ever changes by a rename:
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
  mkdir -p reprise/leftover
  unused reprise/leftover
  mv "$1" "$new"
}

# move FROM TO: moves each entry. The system's folders stay, since it has labelled them.
move() {
  for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    case $entry in ./lib | ./cache | ./code_cache | ./reprise) continue ;; esac
    exists "$entry" || continue
    place=$2/${entry##*/}
    if exists "$place"; then keep "$place"; fi
    mv "$entry" "$place"
  done
}

discard() {
  unused reprise/saved/junk
  bin=$new
  mkdir "$bin" "$bin/cache"
  move . "$bin"
  move cache "$bin/cache"
}

fill() {
  [ "$1" = copy ] || return 0
  unused reprise/saved/junk
  bin=$new
  cp -RPp reprise/saved/data "$bin"
  move "$bin" .
}

# What an interrupted run left is kept, in case the user went on working in it.
give_back() {
  if [ -d reprise/saved ]; then
    discard
    mv reprise/saved reprise/returning
  elif [ -d reprise/saving ]; then
    mv reprise/saving reprise/returning
  fi
  [ -d reprise/returning ] || return 0
  move reprise/returning/data .
  [ -d cache ] || mkdir cache
  move reprise/returning/cache cache
  keep reprise/returning
  if [ "$1" = finish ]; then
    rm -rf "$new/junk"
    rmdir "$new/data" "$new/cache" "$new" 2>/dev/null || :
  fi
}

lend() {
  [ ! -d reprise/saved ] || return 0
  give_back tidy
  mkdir -p reprise/saving/data reprise/saving/cache reprise/saving/junk/$$
  move . reprise/saving/data
  move cache reprise/saving/cache
  rmdir reprise/saving/junk/$$
  mv reprise/saving reprise/saved
  fill "$1"
}

reset() {
  if [ -d reprise/saved ]; then
    discard
    rm -rf reprise/saved/junk/*
    fill "$1"
  else
    lend "$1"
  fi
}

# A recording whose log the host has not collected becomes a run for `reprise pull`.
rescue() {
  rm -f reprise/plan reprise/stops
  if [ -s reprise/recording ]; then
    mkdir -p reprise/rescue reprise/runs
    if [ -f reprise/log ]; then mv reprise/log reprise/rescue/log; fi
    mv reprise/recording reprise/rescue/recording
  fi
  if [ -f reprise/rescue/recording ]; then
    read -r pid 2>/dev/null <reprise/pid || pid=0
    mv reprise/rescue "reprise/runs/$(date +%s)000-$pid"
    echo rescued
  fi
  rm -f reprise/log reprise/pid reprise/recording
}

# A trace lacks device-protected storage, so unless it is cleared, a run gets a copy of it.
act() {
  case $1 in
    lend) lend "$2" ;;
    reset) reset "$2" ;;
    clear) reset empty ;;
    tidy | finish) give_back "$1" ;;
  esac
}

case $2 in tidy | finish) rescue ;; esac
act "$2" "${3:-}"
if [ -d "$1" ]; then
  cd "$1"
  act "$2" copy
fi
