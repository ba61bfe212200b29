#!/bin/bash
# Jobs and their endings under Open MPI's mpirun.
# shellcheck source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"

run=("$MPIRUN" --oversubscribe --mca odls_base_sigkill_timeout 0 -n 3)
expect 0 'ranks=10 machines=1 nodes=2' -- env YONDER_NODES=2 "$MPIRUN" --oversubscribe -n 10 talk
expect 7 'last words' 'rank 1: .*without yd_finalize' -- "${run[@]}" ending exit 7
expect nonzero 'rank 1: .*without yd_finalize' -- "${run[@]}" ending exit 0
expect 137 'last words' 'rank 1 ' -- "${run[@]}" ending signal 9
expect 9 -- "${run[@]}" ending abort 9
expect 0 '2 ranks went on' -- "${run[@]}" survive resign
await no_process_left

"${run[@]}" ending never >log 2>&1 &
await has_lines 3 ^ready log
kill -KILL $!
await no_process_left
