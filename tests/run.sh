#!/bin/sh
# Installs what is missing, builds, and runs the tests. Arguments go to `meson setup`.
set -eu
cd "$(dirname "$0")/.."
. .ci/build.sh
build "$@"
meson test -C build --print-errorlogs
