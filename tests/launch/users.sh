#!/bin/bash
# Another user can neither open a rank's heap nor talk to the launcher, and the job doesn't notice.
# shellcheck disable=SC2016 source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"
need setpriv

stranger=(setpriv --reuid=65534 --regid=65534 --clear-groups)
"${stranger[@]}" true 2>/dev/null || skip "only root can act as another user"

yonder run -n 2 ending never >log 2>&1 &
launcher=$!
await has_lines 2 ^ready log
pid=$(awk '$2 == 1 { print $3 }' log)
mapfile -t shared < <(find "/proc/$pid/fd" -lname '/memfd:*')
((${#shared[@]} >= 2)) || fail "the rank should hold its heap and its node's memory"
for path in "${shared[@]}"; do
    head -c 1 "$path" >/dev/null
    expect 1 'Permission denied' -- "${stranger[@]}" head -c 1 "$path"
done
kill "$launcher"
wait "$launcher" || true

# The ranks start only after each user has connected. PMIx waits to hear from a client that it has
# been given, so `read` times out for the owner, and finds the end at once for the stranger.
yonder run -n 2 sh -c 'echo "$PMIX_SERVER_URI2"; until [ -e go ]; do sleep 0.05; done; exec talk' \
    >log 2>&1 &
await has_lines 2 tcp4://127.0.0.1 log
port=$(sed -n '1s/.*://p' log)
connect='exec 3<>"/dev/tcp/127.0.0.1/$0" || exit 9; read -r -t "$1" -u 3'
expect 1 -- "${stranger[@]}" bash -c "$connect" "$port" 30
expect 142 -- bash -c "$connect" "$port" 0.3
touch go
wait $! || fail "the job should have gone on: $(cat log)"
grep -q ranks=2 log
