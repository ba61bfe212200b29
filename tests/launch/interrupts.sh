#!/bin/bash
# However the launcher is ended, no process and no file is left.
# shellcheck source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"
need script pgrep

# Each rank is behind a shell, and has a child of its own.
start() {
    : >log
    env --default-signal yonder run -n 3 sh -c "sleep 100 & ending $*; exit" >log 2>&1 &
    launcher=$!
    await has_lines 3 ^ready log
}

# ends_with STATUS PATTERN
ends_with() {
    local status=0
    wait "$launcher" || status=$?
    [[ $status == "$1" ]] || fail "the status is $status, and should be $1: $(cat log)"
    await grep -Eq "$2" log
    await no_process_left
    check_no_debris
}

start never
kill -TERM "$launcher"
ends_with 143 'SIGTERM .* ended the job'

start never
kill -KILL "$launcher"
ends_with 137 'ended the job'

start never
kill -KILL "$(pgrep -P "$launcher")"
ends_with 137 'the launcher was killed by SIGKILL'

# With both of the launcher's processes gone, each rank notices by itself.
: >log
yonder run -n 3 sh -c 'ending never; exit' >log 2>&1 &
launcher=$!
await has_lines 3 ^ready log
kill -STOP "$launcher"
kill -KILL "$(pgrep -P "$launcher")" "$launcher"
ends_with 137 ready

# SIGUSR1 is passed on, and ends nothing. Under nohup a hang-up doesn't either.
: >log
nohup yonder run -n 3 ending catch "$(kill -l USR1)" >log 2>&1 &
launcher=$!
await has_lines 3 ^ready log
kill -HUP "$launcher"
kill -USR1 "$launcher"
await has_lines 3 'own handler ran' log
kill -TERM "$launcher"
ends_with 143 'SIGTERM .* ended the job'

# Ctrl-C on a real terminal.
: >log
# shellcheck disable=SC2094 # the key is pressed in answer to the output
{ await has_lines 3 ^ready log && printf '\003' && await grep -q 'ended the job' log; } |
    env --default-signal script -qefc 'exec yonder run -n 3 ending never' /dev/null >log &
launcher=$!
ends_with 130 'SIGINT .* ended the job'
wait
