/* Accumulates and get-accumulates: every type, operation, scale and alignment. */
#include "tests/api/support/element.h"

enum { MOST_ELEMENTS = 20011, ROOM = MOST_ELEMENTS * WIDEST_ELEMENT + 64 };

typedef struct {
    yd_xfer_kind_t kind;
    yd_type_t type;
    yd_op_t op;
    bool scaled;
    uint32_t flags;
    size_t count;
    size_t skew; /* of every buffer from an aligned address */
} case_t;

static uint64_t state;

static void start(const case_t *test, yd_ptr_t remote, const void *source, const void *scale,
                  void *old)
{
    const yd_xfer_t xfer = {.kind = test->kind,
                            .attr.flags = test->flags,
                            .bytes = test->count * element_bytes(test->type),
                            .remote = remote,
                            .source = test->op == YD_NO_OP ? NULL : source,
                            .result = test->kind == YD_XFER_GET_ACC ? old : NULL,
                            .type = test->type,
                            .op = test->op,
                            .scale = scale};

    if (test->kind == YD_XFER_ACC && !scale)
        CHECK_OK(yd_acc(remote, xfer.source, test->count, test->type, test->op, &xfer.attr, NULL));
    else
        CHECK_OK(yd_xfer(&xfer, NULL));
}

/* One element more than the transfer's is set and read back, to show an overrun. */
static void run(const region_t *region, const case_t *test)
{
    static char expected[ROOM], source[ROOM], old[ROOM], seen[ROOM];
    size_t element = element_bytes(test->type), bytes = test->count * element;
    yd_ptr_t remote = region_at(region, next, test->skew);
    char factor[WIDEST_ELEMENT];
    const void *scale = test->scaled ? factor : NULL;

    elements_random(&state, test->type, expected, test->count + 1);
    elements_random(&state, test->type, source + test->skew, test->count);
    elements_random(&state, test->type, factor, 1);
    CHECK_OK(yd_put(remote, expected, bytes + element, NULL, NULL));
    start(test, remote, source + test->skew, scale, old + test->skew);
    if (test->kind == YD_XFER_GET_ACC)
        CHECK(memcmp(old + test->skew, expected, bytes) == 0);
    elements_apply(test->type, test->op, expected, source + test->skew, scale, test->count);
    CHECK_OK(yd_get(seen, remote, bytes + element, NULL, NULL));
    if (memcmp(seen, expected, bytes + element) != 0)
        FAIL("kind %d, type %d, op %d, scaled %d, flags %u, count %zu", (int)test->kind,
             (int)test->type, (int)test->op, test->scaled, (unsigned)test->flags, test->count);
}

static void test_pair(const region_t *region, yd_type_t type, yd_op_t op)
{
    for (unsigned variant = 0; variant < 4; variant++) {
        bool as_atomics = random_below(&state, 3) == 0;

        run(region, &(case_t){.kind = variant & 1 ? YD_XFER_GET_ACC : YD_XFER_ACC,
                              .type = type,
                              .op = op,
                              .scaled = variant & 2 && op != YD_NO_OP,
                              .flags = as_atomics ? YD_AS_ATOMICS : 0,
                              .count = 1 + random_below(&state, random_below(&state, 2) ? 3 : 150),
                              .skew = as_atomics ? 0 : random_below(&state, 9)});
    }
}

/* An element must not be torn where one message ends and the next begins. */
static void test_long_and_unaligned(const region_t *region)
{
    run(region, &(case_t){YD_XFER_GET_ACC, YD_COMPLEX_DOUBLE, YD_PROD, true, 0, MOST_ELEMENTS, 3});
    run(region, &(case_t){YD_XFER_ACC, YD_DOUBLE, YD_SUM, true, 0, MOST_ELEMENTS, 5});
    run(region, &(case_t){YD_XFER_GET_ACC, YD_UINT8, YD_XOR, false, 0, 100000, 1});
    run(region, &(case_t){YD_XFER_GET_ACC, YD_INT64, YD_MAX, false, YD_AS_ATOMICS, 9001, 0});
}

static void test_kind_of_memory(region_kind_t kind)
{
    region_t region = region_make(kind, ROOM);
    const char operand[WIDEST_ELEMENT] = {0};

    for (yd_type_t type = 0; (int)type < TYPES; type++)
        for (yd_op_t op = 0; (int)op < OPS; op++)
            if (element_takes(type, op))
                test_pair(&region, type, op);
            else
                CHECK_REFUSED(yd_acc(region.at[next], operand, 1, type, op, NULL, NULL), YD_ERR_ARG,
                              "yd_acc");
    test_long_and_unaligned(&region);
    region_free(&region);
}

int main(void)
{
    job_start();
    state = (uint64_t)me;
    test_kind_of_memory(REGION_SYMMETRIC);
    test_kind_of_memory(REGION_EXPOSED);
    return job_end();
}
