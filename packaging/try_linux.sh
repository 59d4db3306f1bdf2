#!/bin/sh
# Run a standalone build as a biologist would, with no Python on the PATH, and print what it found:
#   xvfb-run packaging/try_linux.sh dist/wormsight/wormsight IMAGE
set -eu
scratch=$(mktemp -d)
mkdir "$scratch/images"
cp "$2" "$scratch/images"
env -i PATH=/nowhere HOME="$scratch" DISPLAY="$DISPLAY" XAUTHORITY="${XAUTHORITY:-}" "$1" "$scratch/images" &
app=$!
trap 'kill $app; rm -rf "$scratch"' EXIT

press_until() {  # a key, and a word that then appears in worms.csv
    for _ in $(seq 60); do
        kill -0 $app
        grep -qs "$2" "$scratch/images results/worms.csv" && return
        xdotool search --onlyvisible --name wormsight windowfocus key $1 || true
        sleep 2
    done
    echo "worms.csv never held '$2'" >&2
    exit 1
}
press_until Return model
press_until "Down x" unusable
echo "$(($(wc -l < "$scratch/images results/worms.csv") - 1)) worms were found, and an exclusion reached the table."
