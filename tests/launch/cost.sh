#!/bin/bash
# cost.sh BUILD_DIR [FIGURE JOB RANKS]: prints the figures of docs/scaling.md, or one of them.
set -euo pipefail

build=${1:?name the build directory}
cost=$build/tests/launch/cost
export UCX_NET_DEVICES=lo

# run JOB RANKS [ARGUMENT]
run() {
    local mpirun=(mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo
        --mca btl_tcp_if_include lo -n "$2")
    case $1 in
    yonder) "$build/bin/yonder" run -n "$2" "$cost" "${@:3}" ;;
    yonder-tcp) UCX_TLS=tcp,self YONDER_NODES=$2 run yonder "${@:2}" ;;
    mpi) "${mpirun[@]}" "${cost}_mpi" "${@:3}" ;;
    mpi-tcp) "${mpirun[@]}" --mca pml ob1 --mca btl tcp,self "${cost}_mpi" "${@:3}" ;;
    esac
}

# milliseconds JOB RANKS
milliseconds() {
    local start=${EPOCHREALTIME//[.,]/}
    run "$@"
    echo $(((${EPOCHREALTIME//[.,]/} - start + 500) / 1000))
}

# median ROUNDS COMMAND...
median() {
    local round
    for ((round = 0; round < $1; round++)); do "${@:2}"; done | sort -n | sed -n "$((($1 + 1) / 2))p"
}

# print FIGURE JOB RANKS
print() {
    printf '%-8s %-11s %4d  ' "$@"
    case $1 in
    start) median $(($3 > 16 ? 1 : 5)) milliseconds "$2" "$3" ;;
    barrier) median 3 run "$2" "$3" barrier ;;
    *) run "$2" "$3" "$1" ;;
    esac
}

if (($# > 1)); then
    print "${@:2}"
    exit
fi
echo "start: ms. barrier: us. next, all: resident and private KiB, descriptors, mappings."
for job in yonder mpi yonder-tcp mpi-tcp; do
    print barrier $job 8
    for figure in start next all; do
        for ranks in 2 16 160; do print $figure $job $ranks; done
    done
done
