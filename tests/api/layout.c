/* Strided and indexed transfers of chosen shapes. The model test draws random ones. */
#include "tests/api/support/shape.h"

/* Bytes on each side of the base, which is enough for every shape here. */
static const size_t reach = 800 * KIB;

static region_t region;
static char *model, *source, *seen, *stream;

static yd_ptr_t remote_base(void) { return region_at(&region, next, reach); }

static void check_target(size_t span)
{
    CHECK_OK(
        yd_get(seen + reach - span, region_at(&region, next, reach - span), 2 * span, NULL, NULL));
    CHECK(memcmp(seen + reach - span, model + reach - span, 2 * span) == 0);
}

static yd_layout_t side(const yd_strided_t *shape, const ptrdiff_t *stride)
{
    return (yd_layout_t){.kind = YD_LAYOUT_STRIDED,
                         .block_bytes = shape->block_bytes,
                         .dims = shape->dims,
                         .count = shape->count,
                         .stride = stride};
}

static size_t stream_bytes(const yd_strided_t *shape)
{
    size_t bytes = shape->block_bytes;

    for (int dim = 0; dim < shape->dims; dim++)
        bytes *= shape->count[dim];
    return bytes;
}

/* Puts, doubles by an accumulate, and gets back. Every block lies within `span` of its base. */
static void test_strided(yd_strided_t shape, size_t span)
{
    const yd_layout_t far = side(&shape, shape.dst_stride), near = side(&shape, shape.src_stride);
    size_t bytes = stream_bytes(&shape);

    pattern_fill(source + reach - span, 2 * span, bytes);
    CHECK_OK(yd_put_strided(remote_base(), source + reach, &shape, NULL, NULL));
    layout_gather(stream, &near, source + reach);
    layout_scatter(model + reach, &far, stream);
    check_target(span);

    CHECK_OK(yd_acc_strided(remote_base(), source + reach, &shape, YD_UINT8, YD_SUM, NULL, NULL));
    for (size_t i = 0; i < bytes; i++)
        stream[i] = (char)(2 * (unsigned char)stream[i]);
    layout_scatter(model + reach, &far, stream);
    check_target(span);

    shape.dst_stride = near.stride;
    shape.src_stride = far.stride;
    memcpy(seen + reach - span, source + reach - span, 2 * span);
    CHECK_OK(yd_get_strided(seen + reach, remote_base(), &shape, NULL, NULL));
    layout_scatter(source + reach, &near, stream);
    CHECK(memcmp(seen + reach - span, source + reach - span, 2 * span) == 0);
}

static void test_rows(size_t block, size_t rows, ptrdiff_t dst_stride, ptrdiff_t src_stride)
{
    size_t widest =
        (size_t)(labs(dst_stride) > labs(src_stride) ? labs(dst_stride) : labs(src_stride));

    test_strided((yd_strided_t){block, 1, &rows, &dst_stride, &src_stride}, rows * widest + block);
}

/* Two blocks in each dimension: the target's order is the source's reversed, half of it backward.
 */
static void test_most_dimensions(void)
{
    size_t count[YD_MAX_DIMS];
    ptrdiff_t far[YD_MAX_DIMS], near[YD_MAX_DIMS];

    for (int dim = 0; dim < YD_MAX_DIMS; dim++) {
        count[dim] = 2;
        near[dim] = (ptrdiff_t)4 << dim;
        far[dim] = ((ptrdiff_t)3 << (YD_MAX_DIMS - 1 - dim)) * (dim % 2 ? -1 : 1);
    }
    test_strided((yd_strided_t){3, YD_MAX_DIMS, count, far, near}, (size_t)4 << YD_MAX_DIMS);
}

static void test_shapes(void)
{
    static const size_t blocks[] = {1, 2, 3, 4, 8, 12, 16, 24, 32, 64, 100, 1000};

    for (size_t i = 0; i < COUNT(blocks); i++) {
        test_rows(blocks[i], 37, (ptrdiff_t)(2 * blocks[i] + 1), (ptrdiff_t)blocks[i]);
        test_rows(blocks[i], 5, -(ptrdiff_t)blocks[i], (ptrdiff_t)(3 * blocks[i]));
    }
    test_rows(16, 9, 32, 0);
    test_rows(8, 40000, -16, 8);
    test_rows(200003, 3, 200100, -200003);
    test_strided((yd_strided_t){.block_bytes = 77}, 128);
    test_strided(
        (yd_strided_t){8, 2, (size_t[]){50, 30}, (ptrdiff_t[]){240, 8}, (ptrdiff_t[]){8, 400}},
        12000);
    test_most_dimensions();
}

static void test_empty_shapes(void)
{
    const ptrdiff_t wild[] = {PTRDIFF_MAX, PTRDIFF_MIN};
    const yd_layout_t no_blocks = {.kind = YD_LAYOUT_INDEXED, .block_bytes = 8};

    CHECK_OK(yd_put_strided(remote_base(), source,
                            &(yd_strided_t){8, 2, (size_t[]){3, 0}, wild, wild}, NULL, NULL));
    CHECK_OK(yd_get_strided(NULL, remote_base(),
                            &(yd_strided_t){0, 2, (size_t[]){3, 3}, wild, wild}, NULL, NULL));
    CHECK_OK(yd_xfer(&(yd_xfer_t){.remote = remote_base(), .remote_layout = &no_blocks}, NULL));
    check_target(64);
}

/* A histogram's accumulate names each bin many times, and each time sees the one before. */
static void test_overlapping_blocks_apply_in_order(size_t blocks)
{
    enum { BINS = 7 };
    ptrdiff_t *offset = zeros(blocks * sizeof *offset);
    uint32_t *values = zeros(blocks * sizeof *values), *old = zeros(blocks * sizeof *old);
    uint32_t bins[BINS] = {0}, found[BINS];
    const yd_layout_t layout = {
        .kind = YD_LAYOUT_INDEXED, .block_bytes = 4, .blocks = blocks, .offset = offset};
    yd_xfer_t xfer = {.remote = remote_base(), .remote_layout = &layout, .source = values};

    for (size_t i = 0; i < blocks; i++) {
        offset[i] = (ptrdiff_t)(i * 3 % BINS * 4);
        values[i] = bins[i * 3 % BINS] = (uint32_t)i;
    }
    CHECK_OK(yd_xfer(&xfer, NULL));
    xfer.kind = YD_XFER_GET_ACC;
    xfer.type = YD_UINT32;
    xfer.result = old;
    CHECK_OK(yd_xfer(&xfer, NULL));
    for (size_t i = 0; i < blocks; i++) {
        CHECK_EQ(old[i], bins[i * 3 % BINS]);
        bins[i * 3 % BINS] += values[i];
    }
    CHECK_OK(yd_get(found, remote_base(), sizeof found, NULL, NULL));
    CHECK(memcmp(found, bins, sizeof bins) == 0);
    free(offset);
    free(values);
    free(old);
}

static void test_kind_of_memory(region_kind_t kind)
{
    region = region_make(kind, 2 * reach);
    memset(model, 0, 2 * reach);
    test_shapes();
    test_empty_shapes();
    test_overlapping_blocks_apply_in_order(20);
    test_overlapping_blocks_apply_in_order(50000);
    region_free(&region);
}

int main(void)
{
    char *buffers = zeros(7 * reach);

    model = buffers;
    source = model + 2 * reach;
    seen = source + 2 * reach;
    stream = seen + 2 * reach;
    job_start();
    test_kind_of_memory(REGION_SYMMETRIC);
    test_kind_of_memory(REGION_EXPOSED);
    free(buffers);
    return job_end();
}
