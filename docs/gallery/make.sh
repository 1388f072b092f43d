#!/bin/bash
# Draws the manual's gallery: make.sh [VARIATE]
set -euo pipefail
gallery=$(dirname "$0")
variate=${1:-$gallery/../../build/examples/variate}
charts=$(mktemp -d)
trap 'rm -r "$charts"' EXIT

# draw NAME CHART PROCEDURE DATA ARGUMENTS...
draw() {
    "$variate" "$3" "$gallery/../../examples/data/$4.csv" "${@:5}" --charts="$charts" >/dev/null
    mv "$charts/$2.svg" "$gallery/$1.svg"
}

draw forecast series arima airpassengers 'log(passengers)' --order=0,1,1 --seasonal=0,1,1 \
    --period=12 --time=month --horizon=36
draw control control control-chart nile flow --time=year --baseline=27
draw curve curve nls mtcars 'mpg ~ a + b*exp(-k*wt)' --start=a=5,b=40,k=0.3
draw histogram histogram-flow normality nile flow
draw scores scores discriminant iris 'species ~ .'
draw interaction interaction-tension-wool anova warpbreaks 'breaks ~ wool * tension'
