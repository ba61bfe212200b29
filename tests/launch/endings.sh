#!/bin/bash
# When one rank ends badly the whole job ends, names it, and keeps its status and its output.
# shellcheck source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"

# A rank that exits without yd_finalize frees nothing, and LeakSanitizer would change its status.
export ASAN_OPTIONS=detect_leaks=0
run=(yonder run -n 3)
expect 7 'last words' 'rank 1 exited with status 7 without calling yd_finalize' -- \
    "${run[@]}" ending exit 7
expect 1 'last words' 'rank 1 exited with status 0 without' -- "${run[@]}" ending exit 0
expect 137 'last words' 'rank 1 was killed by SIGKILL' -- "${run[@]}" ending signal 9
expect 139 'last words' 'rank 1 was killed by SIGSEGV' -- \
    env ASAN_OPTIONS="$ASAN_OPTIONS:handle_segv=0" TSAN_OPTIONS=handle_segv=0 "${run[@]}" ending signal 11
expect 129 'rank 1 was killed by SIGHUP' -- env --default-signal=HUP "${run[@]}" ending signal 1
expect 11 "own handler ran" 'rank 1 exited with status 11' -- "${run[@]}" ending handled 11
expect 0 'last words' -- "${run[@]}" ending abort 0
expect 9 'last words' 'rank 1 aborted the job with status 9' -- "${run[@]}" ending abort 9
expect 4 'rank 1 exited with status 4' 'rank 2 has finished' -- "${run[@]}" ending finalize 4
expect 0 'rank 0 has finished' 'rank 2 has finished' -- "${run[@]}" ending resign 0

if [[ $TEST_CONFIG == shm ]]; then
    expect 1 'aborted the job with status 256' -- "${run[@]}" ending abort 256
    expect 137 'rank 1 was killed by SIGKILL' -- "${run[@]}" ending stubborn 9
    expect 137 'rank 1 was killed by SIGKILL' -- "${run[@]}" ending segment 9
    expect 137 'rank 2 was killed by SIGKILL' -- yonder run -n 2 talk : -n 1 vanish
    expect 7 'rank 1 exited with status 7' -- "${run[@]}" sh -c 'ending exit 7; exit'
    expect 1 'rank 0 exited without calling yd_init' -- yonder run -n 1 true : -n 2 talk
    expect 1 'rank 2 exited without calling yd_init' -- \
        yonder run --survive -n 2 talk : -n 1 sleep 0.2
    expect 1 'YONDER_TRANSPORT' -- yonder run -n 2 talk : -n 1 env YONDER_TRANSPORT=pigeon talk
    expect 1 'YONDER_TRANSPORT' -- yonder run -n 9 talk : -n 1 env YONDER_TRANSPORT=pigeon talk
    expect 7 'status 7 without calling yd_finalize. The others go on' -- \
        yonder run --survive -n 1 ending finalize : -n 1 ending exit 7
fi
check_no_debris
