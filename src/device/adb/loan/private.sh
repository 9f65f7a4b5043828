# shellcheck shell=sh disable=SC2034 # steps.sh comes first, and reads the variables.
# Usage, under run-as: sh -c SCRIPT sh ACTION copy|empty PACKAGE
#
# Borrows the app's data directory and its device-protected storage. The system's folders stay,
# since it has labelled them.
own=reprise stays=/lib/cache/code_cache/reprise/ is_private=true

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

case $1 in tidy | finish) rescue ;; esac
act "$1" "$2"

# A trace lacks device-protected storage, so unless it is cleared, a run gets a copy of it.
if [ -d "/data/user_de/0/$3" ]; then
  cd "/data/user_de/0/$3" || exit
  act "$1" copy
fi
