#!/bin/bash
# Start-up refuses a rank with another wire version, byte order or type sizes, by name.
# shellcheck source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"

run=(yonder run -n 2 talk : -n 1 foreign)
expect 1 'yd_init: rank 2 has wire version [0-9]+, and rank [01] has' -- "${run[@]}" version
expect 1 'yd_init: rank 2 has another byte order' -- "${run[@]}" order
expect 1 'yd_init: rank 2 has other type sizes: the size of long is 4 there and 8 on' -- \
    "${run[@]}" types
expect 1 'yd_init: rank 2 has another build' -- "${run[@]}" card
# In a larger job rank 0 alone reads the cards.
expect 1 'yd_init: rank 9 has wire version' -- yonder run -n 9 talk : -n 1 foreign version
expect 1 'yd_init: rank 0 has another byte order' -- yonder run -n 1 foreign order : -n 9 talk
check_no_debris
