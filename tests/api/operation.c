/* User-defined accumulate operations: names, element sizes, and a target that lacks one. */
#include "tests/api/support/support.h"

enum { ROOM = 400 * 1024 };

static region_t region;

/* Each element must arrive whole: the operand's first byte is added to all of its bytes. */
static void spread(void *inout, const void *in, size_t count, void *user)
{
    size_t element = *(const size_t *)user;
    unsigned char *to = inout;

    for (size_t i = 0; i < count * element; i++)
        to[i] = (unsigned char)(2 * to[i] + ((const unsigned char *)in)[i - i % element]);
}

static yd_op_t define(const char *name, const size_t *element)
{
    yd_op_t op = YD_SUM;

    CHECK_OK(yd_op_register(name, spread, *element, (void *)element, &op));
    CHECK(op >= YD_USER_OP_FIRST && op <= YD_USER_OP_LAST);
    return op;
}

static void test_element_size(size_t element, size_t count)
{
    size_t bytes = element * count;
    char *source = zeros(bytes), *old = zeros(bytes), *wanted = zeros(bytes);
    yd_op_t op = define("spread", &element);

    settle();
    pattern_fill(source, bytes, element);
    CHECK_OK(yd_put(region_at(&region, next, 5), wanted, bytes, NULL, NULL));
    CHECK_OK(yd_acc(region_at(&region, next, 5), source, count, YD_DOUBLE, op, NULL, NULL));
    spread(wanted, source, count, &element);
    CHECK_OK(yd_xfer(&(yd_xfer_t){.kind = YD_XFER_GET_ACC,
                                  .bytes = bytes,
                                  .remote = region_at(&region, next, 5),
                                  .source = source,
                                  .result = old,
                                  .op = op},
                     NULL));
    CHECK(memcmp(old, wanted, bytes) == 0);
    spread(wanted, source, count, &element);
    settle();
    CHECK(memcmp((char *)region.mine + 5, wanted, bytes) == 0);
    CHECK_OK(yd_op_deregister(op));
    CHECK_REFUSED(yd_acc(region.at[next], source, 1, YD_DOUBLE, op, NULL, NULL), YD_ERR_ARG,
                  "yd_acc");
    CHECK_REFUSED(yd_op_deregister(op), YD_ERR_ARG, "yd_op_deregister");
    free(source);
    free(old);
    free(wanted);
}

static void check_target_refuses(yd_op_t op, const char *name)
{
    const char source[16] = {1};
    yd_status_t status = yd_acc(region.at[next], source, 1, 0, op, NULL, NULL);

    CHECK_REFUSED(status == YD_OK ? yd_flush(next) : status, YD_ERR_ARG, name);
    CHECK_OK(yd_flush(next));
    CHECK_REFUSED(yd_acc(region.at[next], source, 1, 0, op, FLAGS(YD_REMOTE), NULL), YD_ERR_ARG,
                  name);
}

static void test_ranks_differ(void)
{
    static const size_t eight = 8, sixteen = 16;
    yd_op_t only_first = me == 0 ? define("only on rank 0", &eight) : YD_SUM;
    yd_op_t uneven = define("uneven", me == 0 ? &eight : &sixteen), shared = define("all", &eight);

    memset(region.mine, 0, 16);
    settle();
    if (me == 0 && ranks > 1) {
        check_target_refuses(only_first, "only on rank 0");
        check_target_refuses(uneven, "uneven");
    }
    settle();
    CHECK(all_bytes_are(region.mine, 16, 0));
    settle();
    CHECK_OK(yd_acc(region.at[next], (char[8]){3}, 1, 0, shared, NULL, NULL));
    settle();
    CHECK(all_bytes_are(region.mine, 8, 3));
    CHECK_OK(yd_op_deregister(shared));
    CHECK_OK(yd_op_deregister(uneven));
    if (me == 0)
        CHECK_OK(yd_op_deregister(only_first));
}

static void test_misuse(void)
{
    static const size_t eight = 8;
    yd_op_t named = define("named", &eight), nameless = define(NULL, &eight), op;
    const uint64_t word = 1;
    yd_ptr_t there = region.at[next];

    CHECK_STATUS(yd_acc(there, &word, 1, 0, nameless, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_acc(there, &word, 1, 0, named, FLAGS(YD_AS_ATOMICS), NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_atomic(there, &word, NULL, YD_UINT64, named, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_xfer(&(yd_xfer_t){.kind = YD_XFER_ACC,
                                      .bytes = 8,
                                      .remote = there,
                                      .source = &word,
                                      .op = named,
                                      .scale = &word},
                         NULL),
                 YD_ERR_ARG);
    CHECK_REFUSED(yd_op_register("named", spread, 4, NULL, &op), YD_ERR_ARG, "named");
    CHECK_STATUS(yd_op_register("empty", spread, 0, NULL, &op), YD_ERR_ARG);
    CHECK_STATUS(yd_op_register("no function", NULL, 8, NULL, &op), YD_ERR_ARG);
    CHECK_REFUSED(yd_op_register("wide", spread, YD_MAX_NAMED_OP_BYTES + 1, NULL, &op), YD_ERR_ARG,
                  "4096");
    CHECK_STATUS(yd_op_deregister(YD_SUM), YD_ERR_ARG);
    CHECK_OK(yd_op_deregister(named));
    CHECK_OK(yd_op_deregister(nameless));
}

static void test_limit(void)
{
    static const size_t one = 1;
    yd_op_t ops[YD_MAX_NAMED_OPS], extra;
    char name[32];

    for (size_t i = 0; i < COUNT(ops); i++) {
        snprintf(name, sizeof name, "operation %zu", i);
        ops[i] = define(name, &one);
    }
    CHECK_REFUSED(yd_op_register("extra", spread, 1, NULL, &extra), YD_ERR_NOMEM, "256");
    for (size_t i = 0; i < COUNT(ops); i++)
        CHECK_OK(yd_op_deregister(ops[i]));
}

int main(void)
{
    job_start();
    for (region_kind_t kind = REGION_LOCAL; kind < REGION_KINDS; kind++) {
        region = region_make(kind, ROOM);
        test_element_size(1, 10);
        test_element_size(7, 30000);
        test_element_size(YD_MAX_NAMED_OP_BYTES - 1, 70);
        test_element_size(YD_MAX_NAMED_OP_BYTES, 1);
        test_ranks_differ();
        test_misuse();
        region_free(&region);
    }
    test_limit();
    return job_end();
}
