#!/bin/sh
# Trains the shipped model, as RUN/model.impasto. Run it again to resume.
set -eu
usage="usage: shipped.sh PAINTINGS WORKS [RUN]"
paintings=${1:?$usage}
works=${2:?$usage}
run=${3:-runs/shipped}
recipes=$(dirname "$0")
export OMP_NUM_THREADS=1 # The order of sums decides the last bits.

hold_out() {
    sed 's/^/--hold-out /' "$@"
}

# First a small model, on the whole scans. It gives the fuser, the two surfaces with relief, and a start.
[ -d "$run/paintings" ] || impasto dataset "$paintings" -o "$run/paintings" $(hold_out "$recipes/held-out-paintings.txt")
impasto train "$run/paintings" -o "$run/bands" --preset bands --config "$recipes/surfaces.toml"

if [ ! -d "$run/data" ]; then
    mkdir -p "$run/scans" && cp "$paintings"/* "$works"/* "$run/scans"
    impasto dataset "$run/scans" -o "$run/data" --pairs 6 $(hold_out "$recipes"/held-out-*.txt)
fi
impasto train "$run/data" -o "$run" --from "$run/bands/model.impasto" --preset default --config "$recipes/surfaces.toml" \
    --set stages.fuser.epochs=0 --set prior.swatches=16 --set 'prior.keep=["canvas", "panel"]'
