/* Allocation, groups and topology. */
#include "tests/bindings/armci/common.h"

#include <armcix.h>
#include <pthread.h>
#include <stdatomic.h>

enum { ALLOCATIONS = 40 };

static long longs_of(int allocation, int rank)
{
    return (allocation + rank) % 3 * (allocation + 1);
}

/* One vector reads the last word of each allocation that is left. */
static void check_last_words(const shared_t *all, int step)
{
    void *sources[ALLOCATIONS], *results[ALLOCATIONS];
    long got[ALLOCATIONS] = {0};
    armci_giov_t vector = {sources, results, sizeof(long), 0};

    for (int i = 0; i < ALLOCATIONS; i += step) {
        if (longs_of(i, next) == 0)
            continue;
        sources[vector.ptr_array_len] = (long *)all[i].base[next] + longs_of(i, next) - 1;
        results[vector.ptr_array_len++] = &got[i];
    }
    CHECK_OK(ARMCI_GetV(&vector, 1, next));
    for (int i = 0; i < ALLOCATIONS; i += step)
        CHECK_EQ(got[i], longs_of(i, next) ? 1000 * next + i + 1 : 0);
}

static void test_uneven_sizes(void)
{
    static shared_t all[ALLOCATIONS];

    for (int i = 0; i < ALLOCATIONS; i++) {
        long bytes = longs_of(i, me) * (long)sizeof(long);
        CHECK_OK(i % 2 ? ARMCI_Malloc(all[i].base, bytes)
                       : ARMCI_Malloc_memdev(all[i].base, bytes, "dram"));
        for (int rank = 0; rank < ranks; rank++)
            CHECK((all[i].base[rank] != NULL) == (longs_of(i, rank) > 0));
        CHECK_EQ((uintptr_t)all[i].base[me] % 64, 0);
        if (bytes > 0)
            ((long *)all[i].base[me])[longs_of(i, me) - 1] = 1000 * me + i + 1;
    }
    ARMCI_Barrier();
    check_last_words(all, 1);
    for (int i = 1; i < ALLOCATIONS; i += 2)
        shared_free(&all[i]);
    check_last_words(all, 2);
    for (int i = 0; i < ALLOCATIONS; i += 2)
        CHECK_OK(ARMCI_Free_memdev(all[i].base[me]));
    CHECK_OK(ARMCI_Malloc(all[0].base, 0));
    CHECK(!all[0].base[next]);
    CHECK_OK(ARMCI_Free(NULL));
}

static shared_t counters;
static atomic_bool finished;

static void *count_up(void *index)
{
    long *counter = (long *)counters.base[next] + (intptr_t)index, one = 1;

    for (long turn = 1; turn < 10 || !finished; turn++) {
        armci_hdl_t handle;
        long got;
        ARMCI_INIT_HANDLE(&handle);
        ARMCI_Acc(ARMCI_ACC_LNG, &one, &one, counter, sizeof one, next);
        ARMCI_NbGet(counter, &got, sizeof got, next, &handle);
        ARMCI_Wait(&handle);
        CHECK_EQ(got, turn);
        usleep(20);
    }
    return NULL;
}

/* Other threads look addresses up while this one changes the tables. */
static void test_threads(void)
{
    pthread_t threads[2];

    counters = shared_new(2 * sizeof(long));
    for (intptr_t i = 0; i < 2; i++)
        CHECK_OK(pthread_create(&threads[i], NULL, count_up, (void *)i));
    test_uneven_sizes();
    finished = true;
    for (int i = 0; i < 2; i++)
        CHECK_OK(pthread_join(threads[i], NULL));
    shared_free(&counters);
}

/* Every other segment is left attached after its owner has freed it, and the next allocations,
 * which may overlap it, must still be found. */
static void test_segments(void)
{
    for (int round = 0; round < 8; round++) {
        size_t bytes = (size_t)64 << (8 - round), last = bytes - sizeof(int);
        armci_meminfo_t mine, theirs;

        ARMCI_Memget(bytes, &mine, 0);
        CHECK(mine.cpid == me && mine.size == bytes && ARMCI_Memat(&mine, 0) == mine.addr);
        MPI_Sendrecv(&mine, sizeof mine, MPI_BYTE, previous, 0, &theirs, sizeof theirs, MPI_BYTE,
                     next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        ARMCI_PutValueInt(me + round, ARMCI_Memat(&theirs, (long)last), next);
        ARMCI_Barrier();
        CHECK_EQ(ARMCI_GetValueInt(mine.addr + last, me), previous + round);
        if (round % 2)
            ARMCI_Memdt(&theirs, 0);
        ARMCI_Memctl(&mine);
        CHECK(!mine.addr);

        shared_t shared = shared_new(round % 4 ? bytes : bytes / 2);
        CHECK_EQ(ARMCI_GetValueInt(shared.base[next], next), 0);
        shared_free(&shared);
    }
}

/* An address means the same when it has travelled by other means. */
static void test_raw_addresses(void)
{
    shared_t shared = shared_new(64);
    void *addresses[MOST_RANKS] = {0};
    char *local = ARMCI_Malloc_local(64);

    addresses[me] = shared.base[me];
    armci_exchange_address(addresses, ranks);
    CHECK(memcmp(addresses, shared.base, (size_t)ranks * sizeof(void *)) == 0);
    memset(local, 1, 64);
    CHECK_OK(ARMCI_Get(addresses[next], local, 64, next));
    CHECK_EQ(local[63], 0);
    CHECK_OK(ARMCI_Free_local(local));
    CHECK(!ARMCI_Malloc_local(0));
    shared_free(&shared);
}

static void test_topology(void)
{
    int counted = 0, mine = armci_domain_my_id(ARMCI_DOMAIN_SMP);
    ARMCI_Group world;

    for (int id = 0; id < armci_domain_count(ARMCI_DOMAIN_SMP); id++) {
        for (int i = 0; i < armci_domain_nprocs(ARMCI_DOMAIN_SMP, id); i++, counted++) {
            int proc = armci_domain_glob_proc_id(ARMCI_DOMAIN_SMP, id, i);
            CHECK_EQ(armci_domain_id(ARMCI_DOMAIN_SMP, proc), id);
            CHECK_EQ(armci_domain_same_id(ARMCI_DOMAIN_SMP, proc), id == mine);
            CHECK_EQ(ARMCI_Same_node(proc), proc == me);
            CHECK_EQ(armci_sameclusnode(proc), proc == me);
        }
    }
    CHECK_EQ(counted, ranks);
    CHECK_EQ(armci_domain_glob_proc_id(ARMCI_DOMAIN_SMP, -1, 0), me);
    ARMCI_Group_get_world(&world);
    CHECK(!ARMCI_Uses_shm() && !ARMCI_Uses_shm_grp(&world));
}

void test_memory(void)
{
    test_threads();
    test_segments();
    test_raw_addresses();
    test_topology();
}

/* Each member writes to the next one, in memory of the default group and then of the named one. */
static void use_group(ARMCI_Group *group)
{
    int rank, size, mpi_rank;
    void *bases[MOST_RANKS];

    CHECK_OK(ARMCI_Group_rank(group, &rank));
    ARMCI_Group_size(group, &size);
    MPI_Comm_rank(group->comm, &mpi_rank);
    CHECK_EQ(mpi_rank, rank);
    CHECK_EQ(ARMCI_Absolute_id(group, rank), me);
    int after = (rank + 1) % size, root = ARMCI_Absolute_id(group, size - 1), word = me;
    for (int way = 0; way < 3; way++) {
        CHECK_OK(way == 0   ? ARMCI_Malloc(bases, 4)
                 : way == 1 ? ARMCI_Malloc_group(bases, 4, group)
                            : ARMCI_Malloc_group_memdev(bases, 4, group, "dram"));
        ARMCI_PutValueInt(me, bases[after], ARMCI_Absolute_id(group, after));
        ARMCI_AllFence();
        armci_msg_group_barrier(group);
        CHECK_EQ(*(int *)bases[rank], ARMCI_Absolute_id(group, (rank + size - 1) % size));
        CHECK_OK(way == 0 ? ARMCI_Free(bases[rank]) : ARMCI_Free_group(bases[rank], group));
    }
    armci_msg_group_bcast_scope(SCOPE_ALL, &word, sizeof word, root, group);
    CHECK_EQ(word, root);
    word = me;
    armci_grp_clus_brdcst(&word, sizeof word, rank > 0, rank > 0 ? size - 1 : 1, group);
    CHECK_EQ(word, ARMCI_Absolute_id(group, rank > 0));
    memset(bases, 0, sizeof bases);
    bases[rank] = (void *)(uintptr_t)(me + 1);
    armci_exchange_address_grp(bases, size, group);
    CHECK_EQ((uintptr_t)bases[size - 1], root + 1);
}

void test_groups(void)
{
    int list[MOST_RANKS], count = 0, rank;
    ARMCI_Group world, half, first, other;

    for (int proc = ranks - 1; proc >= 0; proc--)
        if (proc % 2 == me % 2)
            list[count++] = proc;
    ARMCI_Group_get_world(&world);
    ARMCI_Group_create(count, list, &half);
    ARMCI_Group_set_default(&half);
    ARMCI_Group_get_default(&other);
    use_group(&other);

    ARMCI_Group_create(1, (int[]){0}, &first); /* relative to the default group */
    CHECK_EQ(ARMCI_Absolute_id(&first, 0), list[0]);
    CHECK_EQ(ARMCI_Group_rank(&first, &rank), me == list[0] ? 0 : -1);
    CHECK((first.comm == MPI_COMM_NULL) == (me != list[0]));
    ARMCI_Group_free(&first);

    if (me == 0) { /* the others needn't call */
        ARMCI_Group_create_child(1, &me, &first, &world);
        CHECK_EQ(ARMCI_Absolute_id(&first, 0), 0);
        ARMCI_Group_free(&first);
    }
    CHECK_OK(ARMCIX_Group_dup(&half, &other));
    use_group(&other);
    ARMCI_Group_free(&other);
    ARMCI_Group_set_default(&world);
    ARMCI_Group_free(&half);
}
