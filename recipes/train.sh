#!/bin/sh
# Trains the shipped model: train.sh DATA OUT [OPTIONS OF train, as --steps 20]. docs/model.md has the stages.
set -eu
recipes=$(dirname "$0") data=$1 out=$2
shift 2
options=$*

python "$recipes/labels.py" "$data" "$out"
wormsight train "$out/rafts" "$out/worme" --settings "$recipes/1-no-wells.toml" --out "$out/no-wells.model" $options

stage() {
  settings=$1 from=$2 to=$3
  shift 3
  wormsight train "$out/rafts" "$out/bright" "$out/fluorescence" "$out/worme" "$@" \
    --settings "$recipes/$settings.toml" --from "$out/$from.model" --out "$out/$to.model" $options
}
stage 2-finder no-wells finder
stage 3-tracer finder tracer
stage 4-outliner tracer outliner
stage 5-mistakes outliner mistakes
stage 6-labs mistakes labs "$out"/labs/*
stage 7-judge labs left-out "$out"/labs/*
stage 8-all-labs left-out all-labs "$out"/labs/* "$out"/later/*
stage 9-outliner all-labs worms
