#!/bin/sh
# One step, of under ten minutes, of a longer training on a GPU. Run it until RUN/model.impasto exists.
# DATA is a data set, which `impasto dataset --megabytes 50` keeps small. Further arguments go to `impasto train`.
set -eu
data=${1:?usage: gpu.sh DATA RUN [OPTION...]}
run=${2:?usage: gpu.sh DATA RUN [OPTION...]}
shift 2

OMP_NUM_THREADS=1 timeout 540 impasto train "$data" -o "$run" --from shipped \
    --config "$(dirname "$0")/gpu.toml" --checkpoint-seconds 20 "$@" ||
    { [ $? = 124 ] && echo "Stopped at the last checkpoint; run the same command to go on."; }
