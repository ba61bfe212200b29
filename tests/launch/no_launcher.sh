#!/bin/bash
# Alone a program is a job of one. Under a launcher that it can't use, it says so.
# shellcheck source=tests/launch/common.sh
source "$TEST_SOURCE_DIR/tests/launch/common.sh"

expect 0 'ranks=1 machines=1 nodes=1' -- talk
expect 0 'ranks=1' -- env SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=1 talk
expect 1 'srun started 4 tasks without PMIx.*--mpi=pmix' -- env SLURM_STEP_NUM_TASKS=4 talk
expect 1 'speaks only PMI started 2' -- env PMI_SIZE=2 talk
expect 0 'ranks=2' -- env SLURM_STEP_NUM_TASKS=4 yonder run -n 2 talk

yonder run -n 1 env | grep ^PMIX_ >stale
mapfile -t variables <stale
expect 1 "can't reach the PMIx launcher" -- env "${variables[@]}" talk
check_no_debris
