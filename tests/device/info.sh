#!/bin/bash
# What `yonder info` says of spaces and devices, on machines that hwloc and the mock describe.
# shellcheck source=tests/harness/script.sh
source "$TEST_SOURCE_DIR/tests/harness/script.sh"

expect 0 '^memory spaces' '^  default +yes' '^  device +yes +cuda:0' '^  pinned +yes +mapped on cuda:0' \
    '^  NUMA node +yes +NUMA nodes 0-2' '^  highest bandwidth +yes +NUMA node 0$' \
    '^  cuda:2 +Mock 2, 0.2 GiB, GPU-c0c1.*, PCI 0000:30:00.0, NUMA node 1' -- yonder info spaces devices
expect 0 'lone rank uses +cuda:2' -- env YONDER_DEVICE=' 30:00.0 ' yonder info devices
expect 1 'YONDER_DEVICE="9" names no device. Use auto, none, cuda:0' -- env YONDER_DEVICE=9 yonder info devices
expect 0 '^  managed +no +cuda:0' -- env MOCK_CUDA_LACKS=managed yonder info spaces
expect 0 '^  device +no +CUDA finds no device' '^  pinned +yes +locked' -- env MOCK_CUDA_DEVICES=0 yonder info spaces

# With no bandwidths, memory that is marked as fast counts if it is near.
sed '/memattr/d' "$HWLOC_XMLFILE" >far.xml
sed 's/"NUMANode" os_index="2"/& subtype="HBM"/' far.xml >near.xml
expect 0 '^  highest bandwidth +no' -- env HWLOC_XMLFILE=far.xml yonder info spaces
expect 0 '^  highest bandwidth +yes +NUMA node 2$' -- env HWLOC_XMLFILE=near.xml yonder info spaces
