#!/bin/sh
# Run a standalone build as a biologist would, by keys alone and with no Python on the PATH:
# find the worms, exclude one in the gallery, teach, keep the new model and make the report.
#   xvfb-run packaging/try_linux.sh dist/wormsight/wormsight IMAGE IMAGE IMAGE...
set -eu
program=$1
shift
scratch=$(mktemp -d)
results="$scratch/images results"
mkdir "$scratch/images"
cp "$@" "$scratch/images"
env -i PATH=/nowhere HOME="$scratch" DISPLAY="$DISPLAY" XAUTHORITY="${XAUTHORITY:-}" "$program" "$scratch/images" &
app=$!
trap 'kill $app; rm -rf "$scratch"' EXIT

press() {
    xdotool search --onlyvisible --name wormsight windowfocus key --delay 400 "$@" || true
}

until_true() {  # what is awaited, the keys to press meanwhile, and a command that tells
    awaited=$1 keys=$2
    shift 2
    for _ in $(seq 200); do
        kill -0 $app
        "$@" && echo "Done: $awaited." && return
        [ -z "$keys" ] || press $keys
        sleep 3
    done
    echo "Failed: $awaited." >&2
    exit 1
}

reviewed() {
    [ "$(grep -l '"reviewed":true' "$results"/records/*.json | wc -l)" -ge "$1" ]
}

until_true "opening the images" Return test -d "$results"
until_true "finding worms" "" grep -qs model "$results/worms.csv"
echo "$(($(wc -l < "$results/worms.csv") - 1)) worms were found."
press ctrl+2 v
until_true "excluding a worm in the gallery" 1 grep -qs dead "$results/worms.csv"
press ctrl+2
until_true "accepting two images" Return reviewed 2
press ctrl+t m 0 period 2 Return Return
until_true "teaching" "" test -s "$results/models/taught.model"
until_true "keeping the new model" k grep -qs '"previous_model": "' "$results/app.json"
press ctrl+4
until_true "making the report" Return test -s "$results/report.html"
