/* A stencil whose halos arrive with notices, so that no step needs a barrier.
 *
 *     stencil [SIDE OF EACH RANK'S SQUARE [STEPS]]
 */
#include "stencil.h"

#include <yonder.h>

/* Writes one of this rank's rows into a neighbour's halo, and tells the neighbour. */
static void send_row(band_t band, yd_ptr_t grid, size_t row, int neighbour, size_t halo,
                     size_t step)
{
    size_t bytes = band.width * sizeof(double);
    const double *mine = yd_ptr_local(grid);
    yd_ptr_t theirs = yd_ptr_on(grid, (neighbour + band.ranks) % band.ranks);

    yd_put(yd_ptr_add(theirs, (ptrdiff_t)(halo * bytes)), mine + row * band.width, bytes,
           &(yd_attr_t){.flags = YD_NOTIFY, .tag = step}, NULL);
}

int main(int argc, char **argv)
{
    yd_init();
    band_t band = band_from_arguments(argc, argv, yd_rank(), yd_size());
    yd_ptr_t grid[2];

    yd_alloc(YD_WORLD, 2 * band.cells * sizeof(double), NULL, &grid[0]);
    grid[1] = yd_ptr_add(grid[0], (ptrdiff_t)(band.cells * sizeof(double)));
    band_start(band, yd_ptr_local(grid[0]));
    yd_barrier(YD_WORLD, NULL);

    double start = seconds();
    for (size_t step = 0; step < band.steps; step++) {
        yd_ptr_t next = grid[(step + 1) % 2];
        const double *from = yd_ptr_local(grid[step % 2]);
        double *to = yd_ptr_local(next);

        /* The edges go first, and travel while the inside is computed. A neighbour's last notice
         * also said that it has finished reading the halo that is now overwritten. */
        band_relax(band, to, from, 1, 1);
        band_relax(band, to, from, band.rows, band.rows);
        send_row(band, next, 1, band.rank - 1, band.rows + 1, step);
        send_row(band, next, band.rows, band.rank + 1, 0, step);
        band_relax(band, to, from, 2, band.rows - 1);
        yd_notice_take_many(YD_ANY_RANK, step, 2, NULL, NULL);
    }
    yd_complete(YD_WORLD);
    double elapsed = seconds() - start;

    int64_t errors = band_errors(band, yd_ptr_local(grid[0]));
    yd_allreduce(YD_WORLD, &errors, &errors, 1, YD_INT64, YD_SUM, NULL);
    yd_free(YD_WORLD, grid[0]);
    yd_finalize();
    return report("stencil", band.rank, band.ranks, errors, elapsed);
}
