#!/bin/bash
# Runs every check that needs a GPU, with two ranks on one device, from the folder that `make
# gpu-checks` made. The status is 0 if all pass, and 77 if there is no GPU.
set -uo pipefail

here=$(cd "$(dirname "$0")" && pwd)
export LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export UCX_TLS=tcp,self UCX_NET_DEVICES=lo
failures=0

# check PROGRAM [NAME=VALUE...]
check() {
    local verdict=passed
    env "${@:2}" timeout 600 "$here/bin/yonder" run -n 2 "$here/bin/$1" || verdict=FAILED
    echo "$verdict: $*"
    [[ $verdict == passed ]] || failures=$((failures + 1))
}

"$here/bin/yonder" info spaces devices || exit 1
# These show that the folder works, whatever the GPU does.
check spaces YONDER_DEVICE=none
check spaces YONDER_DEVICE=none YONDER_TRANSPORT=ucx
((failures == 0)) || exit 1

if [[ $("$here/bin/yonder" info devices) == *'lone rank uses '*' none'* ]]; then
    echo "skipped: there is no GPU"
    exit 77
fi
export YONDER_DEVICE=${YONDER_DEVICE:-0}
for program in memory transfers kernel gpu_stencil; do
    check $program
    check $program YONDER_TRANSPORT=ucx
done
check memory YONDER_CHECK=1
check bandwidth
((failures == 0))
