#!/bin/sh
# Trains the paper's method and its ablations into RUNS. Run it again to resume.
set -eu
data=${1:?usage: studies.sh DATASET [RUNS]}
runs=${2:-runs/studies}

train() {
    name=$1
    shift
    impasto train "$data" -o "$runs/$name" --config "$(dirname "$0")/paper-cpu.toml" "$@"
}

# One stage of 1,000 steps or so, from the same start on the same batches, with no time limit to tell them apart.
ablate() {
    name=$1
    shift
    train "$name" --minutes 600 --set stages.shrinker.epochs=0.5 --set stages.warm_up.epochs=0 \
        --set stages.main.epochs=0.5 --set stages.main.losses.texture=0 --set stages.main.losses.degradation=0 \
        --set stages.main.losses.perceptual=0 --set stages.main.losses.adversarial=0 "$@"
}

train all-losses
train all-losses-16x --minutes 12 --set network.factor=16
ablate l1
ablate l1-degradation --set stages.main.losses.degradation=1
ablate texture-wavelet --set stages.main.losses.texture=1e-2
ablate texture-plain --set stages.main.losses.texture=1e-2 --set wavelet=false
