#!/bin/sh
# Installs what is missing, builds, and prints a regression report.
set -eu
cd "$(dirname "$0")/.."
. .ci/build.sh
build
ninja -C build examples/variate
echo
build/examples/variate lm examples/data/mtcars.csv 'mpg ~ wt + hp + factor(am)'
