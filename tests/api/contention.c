/* Many threads of many ranks accumulate into overlapping ranges of rank 0's memory, by whatever
 * paths they have, and no update is lost. */
#include "tests/api/support/support.h"

enum { THREADS = 4, WORDS = 24000, JOB_ROUNDS = 600 };

typedef struct {
    yd_ptr_t base;
    uint32_t flags;
    uint64_t *added; /* by this rank's threads, each with a row of WORDS */
} arena_t;

static yd_op_t add_triples;
static uint64_t ones[WORDS];

/* An element of 24 bytes straddles any power-of-two stripe of locks. */
static void triples(void *inout, const void *in, size_t count, void *user)
{
    (void)user;
    for (size_t at = 0; at < 3 * count * sizeof(uint64_t); at += sizeof(uint64_t)) {
        uint64_t sum, operand;

        memcpy(&sum, (char *)inout + at, sizeof sum);
        memcpy(&operand, (const char *)in + at, sizeof operand);
        sum += operand;
        memcpy((char *)inout + at, &sum, sizeof sum);
    }
}

/* Adds 1 to `count` words, `step` apart, in a way that is drawn. Returns the step. */
static size_t add_ones(const arena_t *arena, uint64_t *state, yd_ptr_t first, size_t count,
                       uint64_t *old)
{
    const yd_attr_t attr = {.flags = arena->flags | YD_DEFER};
    size_t way = random_below(state, 4);

    if (way == 0) {
        CHECK_OK(yd_acc(first, ones, count, YD_UINT64, YD_SUM, &attr, NULL));
    } else if (way == 1) {
        const yd_strided_t shape = {8, 1, &count, &(ptrdiff_t){16}, &(ptrdiff_t){8}};

        CHECK_OK(yd_acc_strided(first, ones, &shape, YD_UINT64, YD_SUM, &attr, NULL));
        return 2;
    } else if (way == 2) {
        CHECK_OK(yd_xfer(&(yd_xfer_t){.kind = YD_XFER_GET_ACC,
                                      .attr.flags = arena->flags,
                                      .bytes = count * sizeof *old,
                                      .remote = first,
                                      .source = ones,
                                      .result = old,
                                      .type = YD_UINT64},
                         NULL));
    } else if (arena->flags & YD_AS_ATOMICS) {
        for (size_t i = 0; i < count; i++)
            CHECK_OK(yd_atomic(yd_ptr_add(first, (ptrdiff_t)i * 8), ones, NULL, YD_UINT64, YD_SUM,
                               FLAGS(YD_DEFER), NULL));
    } else {
        CHECK_OK(yd_acc(first, ones, count / 3, YD_UINT64, add_triples, &attr, NULL));
    }
    return 1;
}

static void hammer(int thread, void *user)
{
    const arena_t *arena = user;
    uint64_t state = (uint64_t)me * THREADS + (uint64_t)thread;
    uint64_t *added = arena->added + thread * WORDS, *old = zeros(sizeof ones);

    for (int round = 0; round < JOB_ROUNDS / ranks; round++) {
        size_t most = round % 32 == 0 ? WORDS / 9 : round % 4 == 0 ? 200 : 4;
        size_t count = 3 * (1 + random_below(&state, most));
        size_t first = random_below(&state, round % 2 ? 16 : 1100);
        size_t step =
            add_ones(arena, &state, yd_ptr_add(arena->base, (ptrdiff_t)first * 8), count, old);

        for (size_t i = 0; i < count; i++)
            added[first + i * step]++;
    }
    free(old);
}

static void test_no_update_is_lost(region_kind_t kind, size_t skew, uint32_t flags)
{
    region_t region = region_make(kind, sizeof ones + skew);
    arena_t arena = {region_at(&region, 0, skew), flags, zeros(THREADS * sizeof ones)};

    threads_run(THREADS, hammer, &arena);
    for (size_t i = WORDS; i < THREADS * WORDS; i++)
        arena.added[i % WORDS] += arena.added[i];
    settle();
    CHECK_OK(yd_reduce(YD_WORLD, arena.added, arena.added, WORDS, YD_UINT64, YD_SUM, 0, NULL));
    CHECK(me != 0 || memcmp((char *)region.mine + skew, arena.added, sizeof ones) == 0);
    free(arena.added);
    region_free(&region);
}

int main(void)
{
    for (size_t i = 0; i < WORDS; i++)
        ones[i] = 1;
    job_start();
    CHECK_OK(yd_op_register("triples", triples, 3 * sizeof(uint64_t), NULL, &add_triples));
    test_no_update_is_lost(REGION_SYMMETRIC, 0, 0);
    test_no_update_is_lost(REGION_LOCAL, 3, 0);
    test_no_update_is_lost(REGION_EXPOSED, 0, 0);
    test_no_update_is_lost(REGION_SYMMETRIC, 0, YD_AS_ATOMICS);
    return job_end();
}
