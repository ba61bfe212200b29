#!/bin/bash
# `yonder run` with programs that don't use Yonder, and with bad command lines.
# shellcheck disable=SC2016 source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"

[[ $(yonder run -n 2 echo hello) == $'hello\nhello' ]] || fail "two ranks should each say hello"
[[ $(yonder run -n1 -- sh -c 'echo a$PMIX_RANK' : -n 3 sh -c 'echo b$PMIX_RANK' | sort | xargs) == \
    "a0 b1 b2 b3" ]] || fail "ranks should count on through the programs"
[[ $(yonder run -n 1 printf '<%s>' -n '' 'a b' --survive) == '<-n><><a b><--survive>' ]] ||
    fail "a program's arguments should reach it unchanged"
[[ $(ulimit -Sn 100 && yonder run -n 40 sh -c 'ulimit -Sn' | sort -u) == 100 ]] ||
    fail "the launcher should raise its own descriptor limit, and not the ranks'"
[[ $(yonder run -n 2 yonder run -n 2 echo x | wc -l) == 4 ]] || fail "jobs should nest"

expect 0 'usage: yonder run' -- yonder run --help
expect 2 'name a program' -- yonder run
expect 2 'name a program' -- yonder run -n 1 true :
expect 2 'how many ranks run true' -- yonder run true
expect 2 'needs a number' -- yonder run -n
for count in 0 -1 2x '' 4097 99999999999999999999; do
    expect 2 "from 1 to 4096, not \"$count\"" -- yonder run -n "$count" true
done
expect 2 'at most 4096 ranks, not 5000' -- yonder run -n 2500 true : -n 2500 true
expect 2 'no option --frob' -- yonder run --frob -n 1 true
expect 127 "rank 1 can't run ./missing: No such file" -- yonder run -n 1 sleep 100 : -n 1 ./missing
expect 126 "rank 0 can't run /dev/null: Permission denied" -- yonder run -n 1 /dev/null
expect 5 'rank 1 exited with status 5' -- yonder run -n 1 sleep 100 : -n 1 sh -c 'exit 5'

# What a rank leaves running ends with the job, even in a session of its own.
expect 0 -- yonder run -n 2 sh -c 'setsid sleep 100 & sleep 100 &'
check_no_debris

# So does a file that UCX was filling when its rank was killed, but not one that is in use.
if [[ $SANDBOX == yes ]]; then
    exec 3>/dev/shm/ucx_shm_posix_used
    yonder run -n 1 touch /dev/shm/ucx_shm_posix_{used,left} /dev/shm/other 3>&-
    [[ $(cd /dev/shm && echo *) == 'other ucx_shm_posix_used' ]] || fail "found: $(ls /dev/shm)"
fi
