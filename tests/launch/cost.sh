#!/bin/bash
# cost.sh BUILD_DIR [RANKS...]: prints the figures of docs/scaling.md. Memory is in KiB.
set -euo pipefail

build=${1:?name the build directory}
shift
(($#)) || set -- 2 16 160
yonder=$build/bin/yonder cost=$build/tests/launch/cost
export UCX_NET_DEVICES=lo UCX_TLS=tcp,self

# milliseconds ROUNDS COMMAND...: the median.
milliseconds() {
    local rounds=$1 round start
    shift
    for ((round = 0; round < rounds; round++)); do
        start=${EPOCHREALTIME//[.,]/}
        "$@"
        echo $(((${EPOCHREALTIME//[.,]/} - start + 500) / 1000))
    done | sort -n | sed -n "$(((rounds + 1) / 2))p"
}

row() { printf '%-24s %5s %6s %9s %12s %8s %11s %8s\n' "$@"; }

# measure LABEL RANKS MODE COMMAND...
measure() {
    local label=$1 ranks=$2 mode=$3 time=- figures
    shift 3
    [[ $mode == all ]] || time=$(milliseconds $((ranks > 16 ? 3 : 9)) "$@")
    read -ra figures < <("$@" "$mode")
    row "$label" "$ranks" "$time" "${figures[@]}"
}

row job ranks ms resident proportional private descriptors mappings
for ranks; do
    for mode in next all; do
        measure "one node, $mode" "$ranks" $mode "$yonder" run -n "$ranks" "$cost"
        YONDER_NODES=$ranks measure "a node each, $mode" "$ranks" $mode \
            "$yonder" run -n "$ranks" "$cost"
    done
    if [[ -x ${cost}_mpi ]] && ((ranks <= 16)); then
        unset UCX_TLS
        measure "Open MPI, mpirun" "$ranks" next mpirun --allow-run-as-root --oversubscribe \
            --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo -n "$ranks" "${cost}_mpi"
        export UCX_TLS=tcp,self
    fi
done
