/* A UPC loop, lowered by hand as a compiler would.
 *
 *     shared [3] long a[N];
 *     shared [8] long b[N];
 *
 *     upc_forall (i = 0; i < N; i++; &b[i])
 *         b[i] = i * i;
 *     upc_barrier;
 *     upc_forall (i = 1; i < N - 1; i++; &a[i])
 *         a[i] = b[i - 1] - 2 * b[i] + b[i + 1];
 *     upc_barrier;
 *     if (MYTHREAD == 0)
 *         for (shared [3] long *p = &a[1]; p < &a[N - 1]; p++)
 *             errors += *p != 2;
 *
 *     upc_loop [N]
 */
#include "example.h"

#include <yonder.h>

/* upc_forall visits only this thread's own elements, which it reaches by plain stores. */
static void fill(const yd_array_t *b)
{
    int64_t *own = yd_ptr_local(b->base);

    for (size_t local = 0; local < yd_array_local_count(b, b->rank); local++) {
        int64_t i = (int64_t)yd_array_index(b, b->rank, local);
        own[local] = i * i;
    }
}

static void differentiate(const yd_array_t *a, const yd_array_t *b)
{
    int64_t *own = yd_ptr_local(a->base);

    for (size_t local = 0; local < yd_array_local_count(a, a->rank); local++) {
        size_t i = yd_array_index(a, a->rank, local);
        int64_t value[3] = {0};
        yd_req_t gets[3];

        if (i < 1 || i >= a->count - 1)
            continue;
        /* The reads are relaxed, so all three start before the first is needed. */
        for (size_t k = 0; k < 3; k++)
            yd_get(&value[k], yd_array_ptr(b, i - 1 + k), sizeof value[k], NULL, &gets[k]);
        for (size_t k = 0; k < 3; k++)
            yd_wait(&gets[k]);
        own[local] = value[0] - 2 * value[1] + value[2];
    }
}

/* A pointer-to-shared is a position, and p++ needs no division. */
static int64_t count_errors(const yd_array_t *a)
{
    yd_array_pos_t p = yd_array_locate(a, 1);
    int64_t errors = 0, value = 0;

    for (size_t i = 1; i < a->count - 1; i++, p = yd_array_step(a, p, 1)) {
        yd_get(&value, yd_array_pos_ptr(a, p), sizeof value, NULL, NULL);
        errors += value != 2;
    }
    return errors;
}

int main(int argc, char **argv)
{
    size_t n = count_argument(argc, argv, 1, 1000);
    yd_array_t a, b;

    yd_init();
    int rank = yd_rank(), ranks = yd_size();
    yd_array_alloc(YD_WORLD, n, sizeof(int64_t), 3, NULL, &a);
    yd_array_alloc(YD_WORLD, n, sizeof(int64_t), 8, NULL, &b);

    double start = seconds();
    fill(&b);
    yd_complete(YD_WORLD);
    differentiate(&a, &b);
    yd_complete(YD_WORLD);
    int64_t errors = rank == 0 ? count_errors(&a) : 0;
    double elapsed = seconds() - start;

    yd_array_free(&b);
    yd_array_free(&a);
    yd_finalize();
    return report("upc_loop", rank, ranks, errors, elapsed);
}
