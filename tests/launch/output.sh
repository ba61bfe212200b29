#!/bin/bash
# `yonder run` forwards output in whole lines and loses none, and gives its input to rank 0.
# shellcheck disable=SC2016 source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"

# dd writes in blocks that end anywhere in a line. The reader starts late.
yonder run -n 4 sh -c 'seq -f "$PMIX_RANK %.0f" 20000 | dd obs=777 status=none' |
    (sleep 0.2 && cat) >lines
for rank in 0 1 2 3; do
    grep "^$rank " lines | cmp - <(seq -f "$rank %.0f" 20000)
done
has_lines 80000 '' lines

yonder run -n 3 sh -c 'printf begun; sleep 0.2; echo " and ended"; printf unfinished >&2' >out 2>err
has_lines 3 '^begun and ended$' out || fail "a slow line should stay whole: $(cat out)"
has_lines 3 '^unfinished$' err || fail "last lines should be kept, and apart: $(cat err)"

head -c 3000000 /dev/urandom >bytes
head -c 3000000 /dev/zero >>bytes
yonder run -n 3 cat <bytes >copy
cmp bytes copy
[[ $(echo hello | yonder run -n 3 sh -c 'echo "$PMIX_RANK:$(cat)"' | sort | xargs) == \
    "0:hello 1: 2:" ]] || fail "only rank 0 should get the input"
yonder run -n 2 echo closed <&- >&- 2>&-

expect 141 -- bash -c 'set -o pipefail; yonder run -n 2 yes | head -n 1'
expect 125 "can't write the job's output: No space" -- bash -c 'yonder run -n 2 echo x >/dev/full'

# A reader that has stopped doesn't keep a failed job alive.
mkfifo stuck
exec 3<>stuck
# Rank 0 first prints more than the FIFO holds.
yonder run -n 1 sh -c 'yes | head -c 70000; echo $$ >pid; exec yes' : \
    -n 1 sh -c 'until test -s pid; do sleep 0.02; done; exit 3' >stuck &
await test -s pid
await test ! -e "/proc/$(cat pid)"
kill $!
wait $! && fail "the job should have failed"
check_no_debris
