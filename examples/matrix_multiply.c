/* C = A B, in the manner of Global Arrays. Ranks draw tasks from a shared counter. A task gets one
 * tile of A and one of B, and accumulates their product into C, wherever those tiles live.
 *
 *     matrix_multiply [TILES ALONG A SIDE]
 */
#include "example.h"

#include <yonder.h>

enum { TILE = 32 };

static size_t tiles, side; /* along a matrix, in tiles and in elements */

/* The rows of tiles are dealt out to the ranks in turn. */
static yd_ptr_t element(yd_ptr_t matrix, size_t row, size_t column)
{
    size_t ranks = (size_t)yd_size(), tile_row = row / TILE;
    size_t place = (tile_row / ranks * TILE + row % TILE) * side + column;

    return yd_ptr_add(yd_ptr_on(matrix, (int)(tile_row % ranks)),
                      (ptrdiff_t)(place * sizeof(double)));
}

static double *own_element(yd_ptr_t matrix, size_t row, size_t column)
{
    yd_ptr_t ptr = element(matrix, row, column);
    return yd_ptr_rank(ptr) == yd_rank() ? yd_ptr_local(ptr) : NULL;
}

static void run_task(yd_ptr_t c, yd_ptr_t a, yd_ptr_t b, size_t task)
{
    size_t i = task / tiles / tiles * TILE, j = task / tiles % tiles * TILE,
           k = task % tiles * TILE;
    double left[TILE][TILE], right[TILE][TILE], product[TILE][TILE] = {{0}};
    const size_t rows = TILE;
    const ptrdiff_t here = sizeof left[0], there = (ptrdiff_t)(side * sizeof(double));
    const yd_strided_t in = {sizeof left[0], 1, &rows, &here, &there};
    const yd_strided_t out = {sizeof left[0], 1, &rows, &there, &here};
    yd_req_t gets[2];

    yd_get_strided(left, element(a, i, k), &in, NULL, &gets[0]);
    yd_get_strided(right, element(b, k, j), &in, NULL, &gets[1]);
    yd_wait_all(gets, 2, YD_FOREVER);
    for (int row = 0; row < TILE; row++)
        for (int inner = 0; inner < TILE; inner++)
            for (int column = 0; column < TILE; column++)
                product[row][column] += left[row][inner] * right[inner][column];
    yd_acc_strided(element(c, i, j), product, &out, YD_DOUBLE, YD_SUM, NULL, NULL);
}

/* With A[i][k] = i + k and B[k][j] = k - j, the product has a closed form. */
static void fill(yd_ptr_t a, yd_ptr_t b)
{
    for (size_t i = 0; i < side; i++) {
        double *a_row = own_element(a, i, 0), *b_row = own_element(b, i, 0);
        for (size_t j = 0; a_row && b_row && j < side; j++) {
            a_row[j] = (double)i + (double)j;
            b_row[j] = (double)i - (double)j;
        }
    }
}

static int64_t count_errors(yd_ptr_t c)
{
    int64_t n = (int64_t)side, sum = n * (n - 1) / 2, squares = sum * (2 * n - 1) / 3, errors = 0;

    for (int64_t i = 0; i < n; i++) {
        const double *row = own_element(c, (size_t)i, 0);
        for (int64_t j = 0; row && j < n; j++)
            errors += (int64_t)row[j] != squares + (i - j) * sum - i * j * n;
    }
    return errors;
}

int main(int argc, char **argv)
{
    const yd_mem_attr_t zeroed = {.flags = YD_MEM_ZERO};
    yd_ptr_t a, b, c, counter;

    yd_init();
    int rank = yd_rank(), ranks = yd_size();
    tiles = count_argument(argc, argv, 1, 7);
    side = tiles * TILE;
    size_t bytes = ((tiles - 1) / (size_t)ranks + 1) * TILE * side * sizeof(double);
    yd_alloc(YD_WORLD, bytes, NULL, &a);
    yd_alloc(YD_WORLD, bytes, NULL, &b);
    yd_alloc(YD_WORLD, bytes, &zeroed, &c);
    yd_alloc(YD_WORLD, sizeof(uint64_t), &zeroed, &counter);
    fill(a, b);
    yd_barrier(YD_WORLD, NULL);

    double start = seconds();
    for (uint64_t one = 1, task = 0;;) {
        yd_atomic(yd_ptr_on(counter, 0), &one, &task, YD_UINT64, YD_SUM, NULL, NULL);
        if (task >= tiles * tiles * tiles)
            break;
        run_task(c, a, b, task);
    }
    yd_complete(YD_WORLD);
    double elapsed = seconds() - start;

    int64_t errors = count_errors(c);
    yd_allreduce(YD_WORLD, &errors, &errors, 1, YD_INT64, YD_SUM, NULL);
    yd_finalize(); /* which frees the heaps */
    return report("matrix_multiply", rank, ranks, errors, elapsed);
}
