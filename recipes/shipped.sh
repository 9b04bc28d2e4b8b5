#!/bin/sh
# Reproduces the shipped weights as RUN/model.impasto. Run it again to resume.
set -eu
paintings=${1:?usage: shipped.sh PAINTINGS [RUN]}
run=${2:-runs/shipped}

[ -d "$run/data" ] || impasto dataset "$paintings" -o "$run/data" --sizes "${paintings%/}.csv" \
    --hold-out bulwer-landscape-with-cattle \
    --hold-out gauguin-farm-in-brittany \
    --hold-out goya-manuel-osorio \
    --hold-out kandinsky-houses-at-murnau \
    --hold-out manet-monet-family-in-garden \
    --hold-out van-gogh-wheatfield-with-a-reaper
# One thread, because the order of sums decides the last bits.
OMP_NUM_THREADS=1 impasto train "$run/data" -o "$run" --config "$(dirname "$0")/surfaces.toml"
