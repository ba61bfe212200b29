#!/bin/bash
# fault.sh RUNS [FIRST_SEED]: kills a random rank at a random moment, once for each seed. The seed
# also chooses the configuration, the number of ranks, and whether survivors go on.
# shellcheck source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"

configurations=("YONDER_TRANSPORT=auto" "YONDER_TRANSPORT=ucx UCX_TLS=tcp,self"
    "YONDER_TRANSPORT=ucx UCX_TLS=sm,self" "YONDER_NODES=2 UCX_TLS=tcp,self" "YONDER_TRANSPORT=ucx")
phases=(work work work work work work start end)
declare -A longest=([start]=30000 [work]=20000 [end]=3000)

run_seed() {
    local seed=$1 survive=$(($1 % 2)) status=0 command
    RANDOM=$seed
    local ranks=$((2 + RANDOM % 4)) phase=${phases[RANDOM % 8]}
    local victim=$((RANDOM % ranks)) delay=$((RANDOM % longest[$phase]))

    read -ra command <<<"env ${configurations[seed % 5]} yonder run"
    ((survive)) && command+=(--survive)
    command+=(-n "$ranks" fault "$seed" "$victim" "$phase" "$delay")
    ((survive)) && command+=(survive)
    timeout -k 2 $((10 * ${TEST_TIME_FACTOR:-1})) "${command[@]}" >log 2>&1 || status=$?

    # A death can jam UCX's shared memory. If the user has asked for that, the job must say so.
    if [[ $status == 1 && ${command[*]} == *UCX_TLS=sm* ]] && grep -q 'set UCX_TLS=^sm' log; then
        jams=$((jams + 1))
    elif ((survive)) && [[ $phase == work ]]; then
        [[ $status == 0 ]] && has_lines $((ranks - 1)) '^recovered$' log
    else
        [[ $status == 137 || ($status == 0 && $survive == 1) ]]
    fi && grep -q "rank $victim was killed by SIGKILL" log &&
        has_lines 1 'was killed by' log && ! grep -q FAILED log && no_process_left && no_file_left &&
        return
    echo "FAILED with status $status: ${command[*]}"
    cat log
    find "${own_folders[@]}" -mindepth 1 -print -delete
    [[ $SANDBOX == no ]] || ipcrm --all=shm --verbose
    return 1
}

first=${2:-0} failures=0 jams=0
for ((seed = first; seed < first + $1; seed++)); do
    run_seed "$seed" || failures=$((failures + 1))
done
echo "$1 runs, $failures failed, $jams ended by a jam in UCX's shared memory"
((failures == 0))
