#!/bin/bash
# The `yonder` command's own options, and `yonder info`.
source "$TEST_SOURCE_DIR/tests/harness/script.sh"

expect 0 "^yonder $TEST_VERSION\$" -- yonder --version
expect 0 '^  info ' -- yonder --help
expect 2 '^Usage' -- yonder
expect 2 'no command .frob.' -- yonder frob
expect 2 'no option .--frob.' -- yonder --frob
expect 1 "can't write" -- sh -c 'yonder info versions >/dev/full'

expect 0 "Yonder +$TEST_VERSION" 'UCX +1\.[0-9]' 'PMIx .*[0-9]\.[0-9]' 'jemalloc +[0-9]' \
    'hwloc .*2\.' 'cores +[1-9]' 'NUMA node 0' 'within a node +direct' 'tcp on lo' \
    'UCX_NET_DEVICES=lo' 'YONDER_BIND=on' -- yonder info
expect 0 '^  topology ' -- yonder info --help
expect 2 'no section .frob.' -- yonder info frob
if yonder info settings | grep '^versions'; then fail "a section wasn't asked for"; fi

expect 0 'within a node +UCX' 'YONDER_TRANSPORT=ucx' 'YONDER_HEAP_LIMIT=2GiB' -- \
    env YONDER_TRANSPORT=' UCX ' YONDER_HEAP_LIMIT=2048m yonder info transports settings
expect 1 "YONDER_TRANSPORT can't be \"tcp\". Use auto or ucx" '^  Yonder ' -- \
    env YONDER_TRANSPORT=tcp yonder info versions

for guess in TRANSPROT:TRANSPORT HANG:HANG_SECONDS stats:STATS NODESS:NODES; do
    expect 0 "warning: YONDER_${guess%:*} is not a setting.*Did you mean YONDER_${guess#*:}\?" -- \
        env "YONDER_${guess%:*}=1" yonder info versions
done
if YONDER_STATS=1 yonder info versions 2>&1 | grep warning; then fail "a known name was unknown"; fi
