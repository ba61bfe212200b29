#!/bin/bash
# Under any limit on descriptors, address space or file size, a job runs or says which to raise.
# shellcheck disable=SC2016 source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"

# sweep LETTER VALUE...: the first value must be too low, and the last enough.
sweep() {
    local letter=$1 value status statuses=()
    shift
    for value; do
        status=0
        timeout -k 2 $((15 * ${TEST_TIME_FACTOR:-1})) yonder run -n 3 bash -c 'ulimit "-$0" "$1"; exec talk' "$letter" "$value" \
            >log 2>&1 || status=$?
        statuses+=("$status")
        if [[ $status != 0 ]] && ! { [[ $status == 1 ]] && grep -q "ulimit -$letter" log; }; then
            fail "under ulimit -$letter $value the status is $status: $(cat log)"
        fi
    done
    [[ ${statuses[0]} == 1 && $status == 0 ]] || fail "under ulimit -$letter $*: ${statuses[*]}"
}

# Descriptors that were inherited, such as those of make's job server, would count against the limit.
exec 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-
# LeakSanitizer needs descriptors of its own.
export ASAN_OPTIONS=detect_leaks=0
sweep n 5 8 11 14 17 20 23 26 30 35 40 100
# ThreadSanitizer writes a file of its own before the program starts.
if [[ $TEST_CFLAGS != *-fsanitize=thread* ]]; then
    sweep f 0 100 5000 20000 1000000
fi
if [[ $TEST_CFLAGS != *-fsanitize* ]]; then
    sweep v 40000 60000 80000 120000 160000 240000 400000 1000000 4000000
fi

# Sockets run out in mid-job under a hard limit. A soft one is raised.
if [[ $TEST_CONFIG == tcp ]]; then
    expect 1 'Raise `ulimit -n`' -- yonder run -n 20 bash -c 'ulimit -n 40; exec cost all'
    expect 0 -- yonder run -n 20 bash -c 'ulimit -Sn 40; exec cost all'
fi
expect 125 '20 ranks need .* descriptors.*ulimit -n' -- \
    bash -c 'ulimit -n 50; yonder run -n 20 talk'
check_no_debris
