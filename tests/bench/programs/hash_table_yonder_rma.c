/* The hash table with Yonder's atomics and gets. */
#include "tests/bench/programs/probing.h"

#include <yonder.h>

static const yd_attr_t deferred = {.flags = YD_DEFER};
static yd_ptr_t table;

static yd_ptr_t slot_ptr(const probe_t *probe)
{
    return yd_ptr_add(yd_ptr_on(table, probe->owner), (ptrdiff_t)(probe->slot * sizeof(entry_t)));
}

static void expect_slot(const probe_t *probe) { __builtin_prefetch(yd_ptr_local(slot_ptr(probe))); }

static void get_slot(probe_t *probe)
{
    yd_get(&probe->seen, slot_ptr(probe), sizeof probe->seen, &deferred, NULL);
}

static void claim_slot(probe_t *probe)
{
    static const uint64_t empty = 0;
    yd_cas(slot_ptr(probe), &empty, &probe->wanted.key, &probe->seen.key, YD_UINT64, &deferred,
           NULL);
}

static void put_value(const probe_t *probe)
{
    yd_put(yd_ptr_add(slot_ptr(probe), offsetof(entry_t, value)), &probe->wanted.value,
           sizeof probe->wanted.value, NULL, NULL);
}

static void wait_for_slots(void) { yd_flush_all(); }
/* A put that isn't deferred has read its source when it returns. */
static void release_values(void) {}
static void complete_all(void) { yd_complete(YD_WORLD); }

int main(int argc, char **argv)
{
    double elapsed;

    yd_init();
    problem = problem_from_arguments(argc, argv, yd_rank(), yd_size());
    yd_alloc(YD_WORLD, problem.slots * sizeof(entry_t), NULL, &table);
    memset(yd_ptr_local(table), 0, problem.slots * sizeof(entry_t));
    int64_t errors = run_probes(&elapsed);
    yd_allreduce(YD_WORLD, &errors, &errors, 1, YD_INT64, YD_SUM, NULL);
    yd_finalize();
    return report("hash_table", problem.rank, problem.ranks, errors, elapsed);
}
