/* Reduce, allreduce and scan: every type and operation, rank order, and the same bits everywhere.
 */
#include "tests/api/support/element.h"

typedef enum { REDUCE, ALLREDUCE, SCAN, FORMS } form_t;

/* Returns the last member whose data this rank's result holds, or -1 if it gets none. */
static int reduce(form_t form, yd_team_t team, void *dst, const void *src, size_t count,
                  yd_type_t type, yd_op_t op)
{
    int rank = yd_team_rank(team), size = yd_team_size(team), root = (int)(count % (size_t)size);

    if (form == REDUCE) {
        CHECK_OK(yd_reduce(team, rank == root ? dst : NULL, src, count, type, op, root, NULL));
        return rank == root ? size - 1 : -1;
    }
    CHECK_OK((form == SCAN ? yd_scan : yd_allreduce)(team, dst, src, count, type, op, NULL));
    return form == SCAN ? rank : size - 1;
}

static void contribution(void *data, int rank, yd_type_t type, size_t count)
{
    elements_random(&(uint64_t){count << 20 | (uint64_t)rank}, type, data, count);
}

/* The sign of a zero in a complex product depends on the grouping, and adding 0 drops it. */
static bool same_values(yd_type_t type, void *a, void *b, size_t count)
{
    char *nothing = zeros(count * WIDEST_ELEMENT);

    elements_apply(type, YD_SUM, a, nothing, NULL, count);
    elements_apply(type, YD_SUM, b, nothing, NULL, count);
    free(nothing);
    return memcmp(a, b, count * element_bytes(type)) == 0;
}

static void test_builtin(form_t form, yd_type_t type, yd_op_t op, size_t count)
{
    size_t bytes = count * element_bytes(type);
    char *source = zeros(bytes), *apart = zeros(bytes), *wanted = zeros(bytes);
    char *result = count % 2 ? source : apart, *other = count % 2 ? apart : source;

    contribution(source, me, type, count);
    int last = reduce(form, YD_WORLD, result, source, count, type, op);

    for (int rank = 0; rank <= last; rank++) {
        contribution(other, rank, type, count);
        elements_apply(type, rank == 0 ? YD_REPLACE : op, wanted, other, NULL, count);
    }
    if (last >= 0 && !same_values(type, result, wanted, count))
        FAIL("form %d, type %d, op %d, count %zu", (int)form, (int)type, (int)op, count);
    free(source);
    free(apart);
    free(wanted);
}

/* An element is a row of maps x -> a * x + b, which compose but don't commute. */
typedef struct {
    uint32_t a, b;
} map_t;

static void compose(void *inout, const void *in, size_t count, void *user)
{
    map_t *first = inout;
    const map_t *then = in;

    for (size_t i = 0; i < count * *(const size_t *)user; i++)
        first[i] = (map_t){then[i].a * first[i].a, then[i].a * first[i].b + then[i].b};
}

static void random_maps(map_t *maps, size_t count, int rank)
{
    pattern_fill(maps, count * sizeof *maps, (uint64_t)rank);
    for (size_t i = 0; i < count; i++)
        maps[i].a |= 1;
}

static void test_rank_order(yd_team_t team, const char *name, size_t row, size_t count)
{
    size_t total = row * count;
    map_t *source = zeros(3 * total * sizeof *source), *result = source + total;
    map_t *wanted = result + total;
    yd_op_t op;

    CHECK_OK(yd_op_register(name, compose, row * sizeof(map_t), &row, &op));
    for (form_t form = 0; form < FORMS; form++) {
        random_maps(source, total, yd_team_rank(team));
        int last = reduce(form, team, result, source, count, YD_INT8, op);

        random_maps(wanted, total, 0);
        for (int rank = 1; rank <= last; rank++) {
            random_maps(source, total, rank);
            compose(wanted, source, count, &row);
        }
        CHECK(last < 0 || memcmp(result, wanted, total * sizeof *wanted) == 0);
    }
    CHECK_OK(yd_op_deregister(op));
    free(source);
}

/* These sums round differently in every grouping, and each round another rank arrives late. */
static void test_same_bits(size_t count)
{
    size_t bytes = count * sizeof(double);
    double *source = zeros(bytes), *sum = zeros(bytes), *first = zeros(bytes);
    uint64_t state = (uint64_t)me;

    for (size_t i = 0; i < count; i++)
        source[i] = (double)(int64_t)random_next(&state) / (double)(1 + random_below(&state, 999));
    for (int late = 0; late < ranks; late++) {
        pause_for(late == me ? 0.001 : 0);
        CHECK_OK(yd_allreduce(YD_WORLD, sum, source, count, YD_DOUBLE, YD_SUM, NULL));
        if (late == 0) {
            memcpy(first, sum, bytes);
            CHECK_OK(yd_broadcast(YD_WORLD, first, bytes, 0, NULL));
        }
        CHECK(memcmp((char *)sum, (char *)first, bytes) == 0);
    }
    free(source);
    free(sum);
    free(first);
}

int main(void)
{
    size_t turn = 0;
    yd_team_t shuffled;

    job_start();
    for (yd_type_t type = 0; (int)type < TYPES; type++)
        for (yd_op_t op = 0; op < YD_REPLACE; op++)
            if (element_takes(type, op))
                for (form_t form = 0; form < FORMS; form++)
                    test_builtin(form, type, op, 1 + turn++ % 41);
    for (form_t form = 0; form < FORMS; form++)
        test_builtin(form, YD_DOUBLE, YD_SUM, 20000 + form);
    CHECK_OK(yd_team_split(YD_WORLD, 0, me % 2, &shuffled));
    test_rank_order(YD_WORLD, "compose", 1, 3);
    test_rank_order(shuffled, "compose", 3, 1);
    test_rank_order(shuffled, NULL, 3, 10001);
    test_rank_order(YD_WORLD, NULL, 20001, 2);
    CHECK_OK(yd_team_free(&shuffled));
    test_same_bits(6);
    test_same_bits(30000);
    return job_end();
}
