/* What a job does once a host has started it. */
#ifndef TESTS_API_EXERCISE_H
#define TESTS_API_EXERCISE_H

#include "tests/api/support/support.h"

static inline void start_hosted(const yd_host_t *host)
{
    yd_host_t other = *host;

    CHECK_OK(yd_init_hosted(host));
    job_started();
    CHECK(me == host->rank && ranks == host->size);
    CHECK_OK(yd_init());
    CHECK_OK(yd_init_hosted(host));
    other.size++;
    CHECK_REFUSED(yd_init_hosted(&other), YD_ERR_MISMATCH, "yd_init_hosted");
    CHECK_OK(yd_finalize());
    CHECK_OK(yd_finalize());
}

/* Rank 0 sits in `host_barrier` while the others work on its memory. */
static inline void work_while_host_blocks(void (*host_barrier)(void))
{
    for (region_kind_t kind = 0; kind < REGION_KINDS; kind++) {
        region_t region = region_make(kind, sizeof(int64_t));
        int64_t old = 0;

        if (me > 0)
            CHECK_OK(yd_atomic(region.at[0], &(int64_t){me}, &old, YD_INT64, YD_SUM, NULL, NULL));
        host_barrier();
        yd_membar();
        CHECK(me > 0 ||
              __atomic_load_n((int64_t *)region.mine, __ATOMIC_RELAXED) == ranks * (ranks - 1) / 2);
        region_free(&region);
    }
}

#endif
