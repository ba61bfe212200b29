# shellcheck shell=bash
# Sourced by a script test. It stops at the first failing command, in a scratch folder of its own.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

# need PROGRAM...: skips the test unless each is installed.
need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program isn't installed"
    done
}

# expect STATUS [PATTERN...] -- COMMAND...
expect() { bash "$TEST_SOURCE_DIR/tests/harness/expect.sh" "$@"; }
