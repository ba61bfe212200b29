# shellcheck shell=bash
# Sourced first by the scripts here. Where the system allows, the script starts again in namespaces
# of its own: it has its own network and /dev/shm, and no process of its can outlive it.
SANDBOX=no
if [[ ${1:-} == --in-sandbox ]]; then
    SANDBOX=yes
    shift
else
    sandbox=(unshare --net --mount --ipc --pid --fork --kill-child --mount-proc)
    [[ $EUID == 0 ]] || sandbox+=(--map-root-user)
    if NO_SANDBOX_REASON=$("${sandbox[@]}" ip link set lo up 2>&1); then
        # The first process of a namespace ignores signals, so a shell stands before the script.
        exec "${sandbox[@]}" bash -c 'bash "$@"; exit' - "$0" --in-sandbox "$@"
    fi
fi
own_folders=()
if [[ $SANDBOX == yes ]]; then
    ip link set lo up
    if [[ $TEST_BUILD_DIR$TEST_SOURCE_DIR != */dev/shm/* ]]; then
        mount -t tmpfs tmpfs /dev/shm
        own_folders+=(/dev/shm)
    fi
fi

# shellcheck source=tests/harness/script.sh
source "$TEST_SOURCE_DIR/tests/harness/script.sh"

mkdir tmp
export TMPDIR=$scratch/tmp
own_folders+=("$TMPDIR")
PATH=$TEST_BUILD_DIR/tests/launch:$PATH

need_sandbox() {
    [[ $SANDBOX == yes ]] || skip "namespaces can't be made here: $NO_SANDBOX_REASON"
}

# await COMMAND...: repeats it until it succeeds.
await() {
    local tries
    for ((tries = 0; tries < 1000 * ${TEST_TIME_FACTOR:-1}; tries++)); do
        "$@" && return
        sleep 0.02
    done
    fail "gave up waiting for: $*"
}

# has_lines COUNT PATTERN FILE
has_lines() { [[ $(grep -Ecs -- "$2" "$3") == "$1" ]]; }

# Whatever this script has started carries its TMPDIR. The search itself must not.
no_process_left() {
    local found
    found=$(export -n TMPDIR && exec grep -lsxzF "TMPDIR=$scratch/tmp" /proc/[0-9]*/environ) || true
    [[ -z $found ]]
}

no_file_left() {
    [[ -z $(find "${own_folders[@]}" -mindepth 1) ]] &&
        [[ $SANDBOX == no || $(wc -l </proc/sysvipc/shm) == 1 ]]
}

check_no_debris() {
    no_process_left || fail "processes are left: $(ps -ef)"
    no_file_left || fail "files are left: $(ls -R "$TMPDIR" /dev/shm; ipcs -m)"
}
