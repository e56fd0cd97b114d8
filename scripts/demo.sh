#!/bin/sh
# The whole story, on a scratch copy of the sample: find the users of the old profiler, move them
# to the new one, test, and print a profile. It needs buildgraph and a C++ compiler on PATH.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
export XDG_CACHE_HOME="$scratch/cache" XDG_STATE_HOME="$scratch/state"

step() {
    printf '\n# %s\n' "$1"
    shift
    printf '$ %s\n' "$*"
    "$@"
}

old=//third_party/gemmlowp:profiler
new=//profiler:instrumentation

cd "$scratch"
step "Write out the sample workspace." buildgraph sample sample
cd sample
step "Who uses the old profiler?" buildgraph query rdeps $old --depth 1
step "Move them to the new one: labels, includes and names." buildgraph migrate --from $old --to $new
step "Only the old profiler's own test is left." buildgraph query rdeps $old --depth 1
step "Build and test everything, with the profiler on." buildgraph test --config=profile //...
step "Take a profile with the new profiler." buildgraph run --config=profile //gemm:benchmark -- 512 2
