# shellcheck shell=bash
# Sourced by the scripts that prepare a machine: installs Debian packages, but only the missing ones.

# require PACKAGE[:PROGRAM]...
# A program that is already on the PATH will do, wherever it came from.
require() {
  local wanted missing=() as_root=()
  for wanted; do
    if [[ $wanted == *:* ]]; then
      command -v "${wanted#*:}" >/dev/null || missing+=("${wanted%:*}")
    elif [[ $(dpkg-query -Wf '${db:Status-Status}' "$wanted" 2>/dev/null) != installed ]]; then
      missing+=("$wanted")
    fi
  done
  ((${#missing[@]})) || return 0
  command -v apt-get >/dev/null || fail "this is not Debian, so install these yourself: ${missing[*]}"
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  # An unrelated source may be unreachable; if ours is, the installation says so.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

require_test_packages() {
  require openjdk-17-jdk-headless:javac maven:mvn npm:npm python3-pip:pip3 zip:zip unzip:unzip patch:patch \
    apksigner:apksigner zipalign:zipalign procps:pgrep iproute2:ip z3:z3 \
    chromium:chromium xvfb:Xvfb xdotool:xdotool libgl1 libxi6 libxkbcommon0 gpsbabel:gpsbabel sox:sox \
    clang:clang++ make:make xz-utils:xz libicu-dev libexpat1-dev zlib1g-dev liblz4-1
}
