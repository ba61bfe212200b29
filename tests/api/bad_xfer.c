/* Descriptors that mean nothing, and shapes that overflow or leave the target's memory: each is
 * refused before any byte is written, however long the part of it that would fit. */
#include "tests/api/support/support.h"

enum { BYTES = 1024 * 1024, BLOCKS = BYTES / 16 };

static region_t region;
static char *near;

static void check_refused(yd_xfer_t xfer, yd_status_t wanted)
{
    xfer.attr = *NOTIFY(YD_REMOTE, 1);
    CHECK_REFUSED(yd_xfer(&xfer, NULL), wanted, "yd_xfer");
}

static void check_every_kind_refuses(const yd_layout_t *layout, yd_status_t wanted)
{
    for (yd_xfer_kind_t kind = YD_XFER_PUT; kind <= YD_XFER_GET_ACC; kind++)
        check_refused((yd_xfer_t){.kind = kind,
                                  .remote = region.at[next],
                                  .remote_layout = layout,
                                  .source = kind == YD_XFER_GET ? NULL : near,
                                  .result = kind % 2 ? near + 2 * BYTES : NULL,
                                  .type = YD_INT64},
                      wanted);
}

static void check_strided(size_t block, size_t rows, ptrdiff_t step, size_t planes, ptrdiff_t leap)
{
    check_every_kind_refuses(&(yd_layout_t){.kind = YD_LAYOUT_STRIDED,
                                            .block_bytes = block,
                                            .dims = 2,
                                            .count = (size_t[]){rows, planes},
                                            .stride = (ptrdiff_t[]){step, leap}},
                             YD_ERR_BOUNDS);
}

/* `outside` is the nearest offset that is sure to be past the target's memory. */
static void test_shapes_out_of_bounds(ptrdiff_t outside)
{
    ptrdiff_t *offset = zeros(BLOCKS * sizeof *offset);
    yd_layout_t list = {
        .kind = YD_LAYOUT_INDEXED, .block_bytes = 8, .blocks = BLOCKS, .offset = offset};
    const ptrdiff_t strays[] = {outside, -((ptrdiff_t)1 << 40), PTRDIFF_MAX - 3, PTRDIFF_MIN};

    for (size_t i = 0; i < BLOCKS; i++)
        offset[i] = (ptrdiff_t)i * 16;
    for (size_t i = 0; i < COUNT(strays); i++) {
        offset[BLOCKS - 1] = strays[i];
        check_every_kind_refuses(&list, YD_ERR_BOUNDS);
        check_strided(8, BLOCKS, 16, 2, strays[i]);
        check_strided(8, 2, 16, 2, strays[i]);
    }
    check_strided(8, 5, (ptrdiff_t)1 << 62, 1, 0);
    check_strided(8, (size_t)1 << 32, 0, (size_t)1 << 32, 0);
    check_strided(SIZE_MAX - 7, 2, 0, 1, 0);
    list.blocks = 2;
    list.bytes = (size_t[]){SIZE_MAX - 7, 16};
    check_every_kind_refuses(&list, YD_ERR_BOUNDS);
    free(offset);
}

/* The short forms have a path of their own for one dimension. */
static void check_rows_refused(size_t block, size_t rows, ptrdiff_t step)
{
    const ptrdiff_t none = 0;
    const yd_strided_t out = {block, 1, &rows, &step, &none}, in = {block, 1, &rows, &none, &step};
    yd_ptr_t at = region.at[next];

    CHECK_STATUS(yd_put_strided(at, near, &out, FLAGS(YD_REMOTE), NULL), YD_ERR_BOUNDS);
    CHECK_STATUS(yd_get_strided(near, at, &in, NULL, NULL), YD_ERR_BOUNDS);
    CHECK_STATUS(yd_acc_strided(at, near, &out, YD_INT64, YD_SUM, FLAGS(YD_REMOTE), NULL),
                 YD_ERR_BOUNDS);
}

static void test_rows_out_of_bounds(void)
{
    for (int power = 28; power < 63; power++) {
        check_rows_refused(8, 2, (ptrdiff_t)1 << power);
        check_rows_refused(8, 2, -((ptrdiff_t)1 << power));
    }
    check_rows_refused(8, 2, PTRDIFF_MIN);
    check_rows_refused(8, ((size_t)1 << 61) + 1, 8);
    check_rows_refused(8, (size_t)1 << 28, (ptrdiff_t)1 << 28);
    check_rows_refused(SIZE_MAX - 7, 2, 8);
}

/* Exposed memory has an exact end, so a transfer can miss it by one element. */
static void test_just_outside(void)
{
    check_every_kind_refuses(&(yd_layout_t){.block_bytes = BYTES + 8}, YD_ERR_BOUNDS);
    check_strided(8, BLOCKS + 1, 16, 1, 0);
    check_strided(8, 2, -8, 1, 0);
    CHECK_STATUS(yd_put(region_at(&region, next, BYTES - 7), near, 8, FLAGS(YD_REMOTE), NULL),
                 YD_ERR_BOUNDS);
}

static void test_malformed_layouts(void)
{
    const size_t count[YD_MAX_DIMS + 1] = {1};
    const ptrdiff_t stride[YD_MAX_DIMS + 1] = {8};
    const yd_layout_t layouts[] = {
        {.kind = (yd_layout_kind_t)3, .block_bytes = 8},
        {YD_LAYOUT_STRIDED, 8, .dims = YD_MAX_DIMS + 1, .count = count, .stride = stride},
        {YD_LAYOUT_STRIDED, 8, .dims = -1, .count = count, .stride = stride},
        {YD_LAYOUT_STRIDED, 8, .dims = 1, .count = count},
        {YD_LAYOUT_STRIDED, 8, .dims = 1, .stride = stride},
        {YD_LAYOUT_INDEXED, 8, .blocks = 1},
        {.block_bytes = 8, .reserved = {0, 1}}};
    const yd_strided_t halves = {4, 1, &(size_t){2}, stride, stride};

    for (size_t i = 0; i < COUNT(layouts); i++)
        check_every_kind_refuses(&layouts[i], YD_ERR_ARG);
    CHECK_STATUS(yd_put_strided(region.at[next], near, NULL, NULL, NULL), YD_ERR_ARG);
    CHECK_STATUS(yd_acc_strided(region.at[next], near, &halves, YD_DOUBLE, YD_SUM, NULL, NULL),
                 YD_ERR_ARG);
}

static void ignore(yd_call_t *call, const void *args, size_t bytes, void *user)
{
    (void)call, (void)args, (void)bytes, (void)user;
    FAIL("a refused transfer ran its method");
}

static void test_meaningless_pairings(void)
{
    const yd_layout_t word = {.block_bytes = 8}, pair = {.block_bytes = 16};
    const yd_layout_t odd_steps = {YD_LAYOUT_STRIDED, 4, 1, &(size_t){2}, &(ptrdiff_t){6}};
    yd_method_t method = method_define("ignore", ignore, NULL, 0);
    yd_ptr_t there = region.at[next];
    const yd_xfer_t cases[] = {
        {(yd_xfer_kind_t)8, .bytes = 8, .remote = there, .source = near},
        {YD_XFER_PUT, .bytes = 8, .remote = there, .source = near, .result = near},
        {YD_XFER_PUT, .bytes = 8, .remote = there, .source = near, .result_layout = &word},
        {YD_XFER_PUT, .bytes = 8, .remote = there, .source = near, .scale = near},
        {YD_XFER_PUT, .bytes = 8, .remote = there, .source = near, .expected = near},
        {YD_XFER_PUT, .bytes = 8, .remote = there, .source = near, .method = method},
        {YD_XFER_PUT, .bytes = 8, .remote = there, .source = near, .reserved = {0, 0, 0, 1}},
        {YD_XFER_PUT, .bytes = 8, .remote = there, .source = near, .source_layout = &pair},
        {YD_XFER_PUT, .remote = there, .remote_layout = &word, .source = near,
         .source_layout = &pair},
        {YD_XFER_GET, .bytes = 8, .remote = there, .source = near, .result = near},
        {YD_XFER_GET, .bytes = 8, .remote = there},
        {YD_XFER_ACC, .bytes = 8, .remote = there, .source = near, .result = near},
        {YD_XFER_ACC, .bytes = 6, .remote = there, .source = near},
        {YD_XFER_GET_ACC, .bytes = 8, .remote = there, .source = near},
        {YD_XFER_ATOMIC, .bytes = 8, .remote = there, .source = near, .type = YD_INT32},
        {YD_XFER_ATOMIC, .remote = there, .remote_layout = &word, .source = near, .type = YD_INT64},
        {YD_XFER_ATOMIC, .remote = there, .source = near, .scale = near},
        {YD_XFER_CAS, .remote = there, .source = near},
        {YD_XFER_SEND, .bytes = 8, .remote = there, .source = near, .method = method},
        {YD_XFER_SEND, .bytes = 8, .source = near, .result = near, .method = method},
        {YD_XFER_CALL, .remote_layout = &word, .source = near, .method = method}};

    for (size_t i = 0; i < COUNT(cases); i++)
        if (yd_xfer(&cases[i], NULL) != YD_ERR_ARG)
            FAIL("case %zu is not YD_ERR_ARG", i);
    CHECK_STATUS(yd_xfer(&(yd_xfer_t){YD_XFER_ACC, .attr.flags = YD_AS_ATOMICS, .remote = there,
                                      .remote_layout = &odd_steps, .source = near},
                         NULL),
                 YD_ERR_ARG);
    CHECK_STATUS(yd_xfer(NULL, NULL), YD_ERR_ARG);
}

static void test_kind_of_memory(region_kind_t kind)
{
    bool found = true;

    region = region_make(kind, BYTES);
    test_shapes_out_of_bounds(kind == REGION_EXPOSED ? BYTES : (ptrdiff_t)1 << 37);
    test_rows_out_of_bounds();
    if (kind == REGION_EXPOSED)
        test_just_outside();
    test_malformed_layouts();
    test_meaningless_pairings();
    settle();
    CHECK(all_bytes_are(region.mine, BYTES, 0) && all_bytes_are(near, 4 * BYTES, 1));
    CHECK_OK(yd_notice_probe(YD_ANY_RANK, YD_ANY_TAG, NULL, &found));
    CHECK(!found);
    region_free(&region);
}

int main(void)
{
    near = memset(zeros(4 * BYTES), 1, 4 * BYTES);
    job_start();
    for (region_kind_t kind = 0; kind < REGION_KINDS; kind++)
        test_kind_of_memory(kind);
    free(near);
    return job_end();
}
