#!/bin/sh
# A tour on a scratch copy of the sample: a swap, a move and a split, then the tests and a profile.
# It needs buildgraph and a C++ compiler on PATH.
set -euf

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
step "Swap it for the new one: labels, includes and names." buildgraph migrate --from $old --to $new
step "Move a tree of packages." buildgraph move //gemm/... //math/gemm/... --guards --mentions README.md
step "Its users' includes have followed." grep -r gemm.h workloads
step "Split a library. Each part and user gets the dependencies that it needs." \
    buildgraph edit split target=//workloads into.//workloads/softmax=softmax_workload.*
step "It all still builds, and the tests pass." buildgraph test --config=profile //...
step "Take a profile with the new profiler." buildgraph run --config=profile //math/gemm:benchmark -- 512 2
step "Write the graph as one page. Open this file in a browser." buildgraph explore --no-open
