#!/bin/bash
# Every link between the pages leads somewhere, and the README leads to every page.
source "$TEST_SOURCE_DIR/tests/harness/script.sh"

for page in "$TEST_SOURCE_DIR"/README.md "$TEST_SOURCE_DIR"/docs/*.md; do
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -e '/^ *```/,/^ *```/d' -e 's/`[^`]*`//g' "$page" | { grep -Po '\]\(\K[^):#]+(?=[)#])' || :; } |
        while read -r target; do
            [[ -e ${page%/*}/$target ]] || fail "$page links to $target, which doesn't exist"
        done
done

for page in "$TEST_SOURCE_DIR"/docs/*.md; do
    grep -q "^| \[.*](docs/${page##*/})" "$TEST_SOURCE_DIR/README.md" ||
        fail "the README's table lacks ${page##*/}"
done
