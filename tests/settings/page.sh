#!/bin/bash
# The page of settings is in step with their table.
source "$TEST_SOURCE_DIR/tests/harness/script.sh"

"$TEST_BUILD_DIR/tests/settings/page" | diff "$TEST_SOURCE_DIR/docs/settings.md" - ||
    fail "docs/settings.md is out of date. Run: make settings-page"
