#!/bin/sh
# Trains the shipped model: train.sh DATA OUT. docs/model.md describes the stages.
set -eu
recipes=$(dirname "$0") data=$1 out=$2

wormsight import "$data/rafts/truth.json" --images "$data/rafts/images" --out "$out/rafts"
wormsight import "$data/worme/truth.json" --images "$data/worme/images" --out "$out/worme"
wells=$data/bbbc010/train
wormsight import "$wells/truth.json" --images "$wells/brightfield" --out "$out/bright"
wormsight import "$wells/truth-fluorescence.json" --images "$wells/fluorescence" --out "$out/fluorescence"

wormsight train "$out/rafts" "$out/worme" --settings "$recipes/1-no-wells.toml" --out "$out/no-wells.model"

stage() {
  wormsight train "$out/rafts" "$out/bright" "$out/fluorescence" "$out/worme" \
    --settings "$recipes/$1.toml" --from "$out/$2.model" --out "$out/$3.model"
}
stage 2-finder no-wells finder
stage 3-tracer finder tracer
stage 4-outliner tracer outliner
stage 5-mistakes outliner left-out
stage 6-shipped left-out worms
