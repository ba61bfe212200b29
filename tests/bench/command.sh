#!/bin/bash
# `yonder bench`: its command line and its output. No figure is held to a speed.
source "$TEST_SOURCE_DIR/tests/harness/script.sh"

figure='[0-9][0-9.e+-]*'

expect 0 '^  bandwidth ' -- yonder bench --help
expect 2 'no group .frob.' -- yonder bench frob
expect 2 'no option .--frob.' -- yonder bench --frob
for bad in 0 -1 nan 1x ''; do
    expect 2 "--seconds can't be .$bad." -- yonder bench --seconds "$bad"
done

expect 0 '2 ranks: from rank 0 to rank 1, by shared memory' "^put_latency +8 +$figure" \
    "^send_rate +8 +$figure" "^accumulate +67108864 +$figure" "^put_two_threads +8 +$figure" \
    "^get_behind_put_unordered +8 +$figure" -- yonder bench --seconds 0.0001
expect 0 '1 rank: from rank 0 to rank 0, itself' '^notice_one_way ' -- \
    yonder run -n 1 yonder bench --seconds=0.0001 latency

YONDER_TRANSPORT=ucx UCX_TLS=tcp,self yonder run -n 3 yonder bench --csv --seconds 0.0001 \
    latency rate threads >rows.csv
grep -qx 'name,bytes,microseconds,million_per_second,gigabytes_per_second' rows.csv ||
    fail "the CSV has no heading"
rows=$(grep -Ecx "[a-z_]+,[0-9]+,$figure,$figure,$figure" rows.csv)
((rows == 18 && $(wc -l <rows.csv) == 19)) || fail "the CSV has $rows good rows: $(cat rows.csv)"
