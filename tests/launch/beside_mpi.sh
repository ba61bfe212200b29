#!/bin/bash
# An Open MPI program is one job under `yonder run`, and Yonder runs inside it under any launcher.
# shellcheck source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"

expect 0 'ranks=3 sum=3' -- yonder run -n 1 beside_mpi pmix : -n 2 beside_mpi pmix
expect 0 'ranks=3 sum=3' -- env YONDER_NODES=2 yonder run -n 3 beside_mpi hosted
expect 6 'rank 1 aborted the job' -- yonder run -n 3 beside_mpi abort
check_no_debris
expect 0 'ranks=3 sum=3' -- env YONDER_NODES=2 "$MPIRUN" --oversubscribe -n 3 beside_mpi pmix
expect 0 'ranks=1 sum=0' -- beside_mpi pmix
