/* The accumulates' locks: no update is lost between threads, and a dead holder blocks nobody. */
#include "runtime/apply/stripes.h"
#include "tests/harness/check.h"

#include <pthread.h>
#include <string.h>

/* The array starts 3 bytes into a stripe, so an element straddles every boundary. */
enum { THREADS = 4, ROUNDS = 20000, WORDS = 40000, SKEW = 3, PER_STRIPE = STRIPE_BYTES / 8 };

static node_rank_t parts[2];
static uint64_t ones[WORDS], tally[THREADS][WORDS];
static char memory[sizeof ones + SKEW];

static void add_ones(size_t first, size_t words, size_t step, size_t rows)
{
    size_t offset = SKEW + 8 * first;
    operation_t sum;
    accumulate_t how = {.target.ptr = ptr_make(0, SEGMENT_HEAP, offset), .operation = &sum};

    CHECK(operation_builtin(&sum, YD_UINT64, YD_SUM) == YD_OK);
    apply_accumulate_rows(&how, memory + offset, (ptrdiff_t)(8 * step), (const char *)ones, 0,
                          8 * words, rows);
}

static void *add_at_random(void *argument)
{
    uint64_t *added = argument;

    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t dice = hash_mix(round * THREADS + (uint64_t)(added - tally[0]) / WORDS + 1);
        size_t first = PER_STRIPE * (1 + dice % 2) - 1 - (dice >> 8) % 3;
        size_t words = 1 + (dice >> 16) % (round % 16 ? 4 : 12000);
        size_t rows = 1 + (dice >> 40) % 3, step = (dice >> 48) % 2 ? 5 : 5000;

        add_ones(first, words, step, rows);
        for (size_t i = 0; i < rows * words; i++)
            added[first + i / words * step + i % words] += ones[0];
    }
    return NULL;
}

static void test_no_update_is_lost(void)
{
    pthread_t threads[THREADS];

    for (int t = 0; t < THREADS; t++)
        CHECK(pthread_create(&threads[t], NULL, add_at_random, tally[t]) == 0);
    for (int t = 0; t < THREADS; t++)
        CHECK(pthread_join(threads[t], NULL) == 0);
    for (size_t i = 0; i < WORDS; i++) {
        uint64_t word;

        memcpy(&word, memory + SKEW + 8 * i, sizeof word);
        for (int t = 0; t < THREADS; t++)
            word -= tally[t][i];
        CHECK(word == 0);
    }
}

static void test_dead_holder(void)
{
    atomic_uint *lock = stripe_of((apply_target_t){ptr_make(0, SEGMENT_HEAP, 0), 0}, 0);

    *lock = 2;
    parts[1].dead = true;
    add_ones(0, 1, 0, 1);
    CHECK(*lock == 0 && memory[SKEW] == 1);
}

int main(void)
{
    node = (node_t){.count = 2, .parts = parts};
    apply_start();
    /* A carry out of every byte shows a torn update of a straddling element. */
    for (size_t i = 0; i < WORDS; i++)
        ones[i] = 0x8181818181818101U;
    test_no_update_is_lost();
    test_dead_holder();
    return 0;
}
